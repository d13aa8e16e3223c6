"""Who a message names with an @, and whom it is said to."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from spacekeeper.base.text.lists import fenced
from spacekeeper.base.text.member_line import unaccented
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import all_profiles
from spacekeeper.records.roster.roster import AGENT, Member
from spacekeeper.store.core.store import Store

_CODE = re.compile(r"`[^`\n]+`")
_GREETING = re.compile(r"\s*(?:(?:hi|hey|hello|dear|ok(?:ay)?|thanks|thank you)\b[\s,!]*)?", re.I)
_BETWEEN_NAMES = re.compile(r"(?:[\s,:&]|and\b(?=\s+@))*")
_CLOSING = re.compile(r",\s+(?=@[^@\n]{1,90}\Z)")


class Mentions:
    """The names of a team. A first name stands for a person who shares it with nobody."""

    def __init__(self, members: Sequence[Member]) -> None:
        # Of an agent and a person with one name, the first is meant.
        self._members = list({m.key[1]: m for m in reversed(members)}.values())[::-1]
        names = {unaccented(normalize("NFC", n)) for m in members for n in roster.names_of(m)}
        choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        # Not in an address or a package's name, such as ana@omar.org or @omar/tools.
        self._mention = re.compile(rf"(?<![\w/.@])@({choices})(?![\w/@]|[.-]\w)", re.IGNORECASE)

    @classmethod
    def of(cls, store: Store) -> "Mentions":
        agents = (Member(AGENT, profile.name) for profile in all_profiles(store))
        return cls([*agents, *roster.people(store)])

    def named_in(self, text: str) -> Iterator[Member]:
        """Code names nobody."""
        for line, is_sample in fenced(normalize("NFC", text).split("\n")):
            if "@" in line and not is_sample:
                prose = _CODE.sub(" ", line)
                found = self._mention.finditer(unaccented(prose))
                yield from self._meant([prose[slice(*mention.span(1))] for mention in found])

    def addressed(self, text: str) -> tuple[list[Member], str]:
        """Those whom it opens with, or closes with after a comma, and what is said to them."""
        names, said = self._addressed(text)
        return self._meant(names), said

    def require_clear(self, text: str) -> None:
        """Raise if it is said to a name that several share."""
        for name in self._addressed(text)[0]:
            if found := roster.called(self._members, name):
                roster.only(found, name)

    def _addressed(self, text: str) -> tuple[list[str], str]:
        text = normalize("NFC", text.strip())
        greeting = _GREETING.match(text)
        names, end = self._run(text, greeting.end() if greeting else 0)
        if names:
            return names, text[end:]
        if closing := _CLOSING.search(text):
            names, end = self._run(text, closing.end())
            if names and not text[end:].strip(".!?"):
                return names, text[: closing.start()] + text[end:]
        return [], text

    def _run(self, text: str, place: int) -> tuple[list[str], int]:
        names, plain = [], unaccented(text)
        while mention := self._mention.match(plain, place):
            names.append(text[slice(*mention.span(1))])
            gap = _BETWEEN_NAMES.match(text, mention.end())
            place = gap.end() if gap else mention.end()
        return names, place

    def _meant(self, names: Sequence[str]) -> list[Member]:
        fits = (roster.called(self._members, name) for name in names)
        return list(dict.fromkeys(found[0] for found in fits if len(found) == 1))
