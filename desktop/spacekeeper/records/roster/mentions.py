"""Who a message names with an @, and whom it is said to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from spacekeeper.base.text.lists import fenced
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
        firsts = Counter(member.name.split()[0].casefold() for member in members)
        names = [(member.name, member) for member in members]
        names += [
            (first, member)
            for member in members
            if member.kind != AGENT and firsts[(first := member.name.split()[0]).casefold()] == 1
        ]
        self._names = sorted(names, key=lambda pair: -len(pair[0]))
        choices = "|".join(f"({re.escape(name)})" for name, _ in self._names) or "(?!)"
        # Not in an address or a package's name, such as ana@omar.org or @omar/tools.
        self._mention = re.compile(rf"(?<![\w/.@])@(?:{choices})(?![\w/@]|[.-]\w)", re.IGNORECASE)

    @classmethod
    def of(cls, store: Store) -> "Mentions":
        agents = (Member(AGENT, profile.name) for profile in all_profiles(store))
        return cls([*agents, *roster.people(store)])

    def named_in(self, text: str) -> Iterator[Member]:
        """Code names nobody."""
        for line, is_sample in fenced(text.split("\n")):
            if "@" in line and not is_sample:
                yield from map(self._member, self._mention.finditer(_CODE.sub(" ", line)))

    def addressed(self, text: str) -> tuple[list[Member], str]:
        """Those whom it opens with, or closes with after a comma, and what is said to them."""
        text = text.strip()
        greeting = _GREETING.match(text)
        members, end = self._run(text, greeting.end() if greeting else 0)
        if members:
            return members, text[end:]
        if closing := _CLOSING.search(text):
            members, end = self._run(text, closing.end())
            if members and not text[end:].strip(".!?"):
                return members, text[: closing.start()] + text[end:]
        return [], text

    def _run(self, text: str, place: int) -> tuple[list[Member], int]:
        members = []
        while mention := self._mention.match(text, place):
            members.append(self._member(mention))
            gap = _BETWEEN_NAMES.match(text, mention.end())
            place = gap.end() if gap else mention.end()
        return list(dict.fromkeys(members)), place

    def _member(self, mention: re.Match[str]) -> Member:
        return self._names[(mention.lastindex or 1) - 1][1]
