"""One line of `roster.md`: a name, a role, and an id."""

import re
import unicodedata
from typing import NamedTuple

from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.list_fields import escaped, split_fields, unescaped, with_fields
from spacekeeper.base.text.lists import item_on, without_comments

_ROLE_SIGN = re.compile(r" [—–-] | -- | \(|(?<!\\): ")
_LOOSE_ROLE_SIGN = re.compile(r"(?<!\\), | (?=<\S+@)")
_NAME_SIGNS = re.compile(r"[(:*`@]|(?<= )-(?=-? )")
_LINK = re.compile(r"^\[([^\[\]]+)\]\([^()]*\)")
_ACCENTED = re.compile("[\u00c0-\u024f\u1e00-\u1eff]")
_PLAIN_SIGNS = str.maketrans("øØłŁđĐı’–—", "oOlLdDi'--")
_KIND = re.compile(r"(?ai)^[*`]*(agent|person):(?=\S)")


class MemberLine(NamedTuple):
    kind: str  # Empty unless the line itself says "agent:" or "person:".
    name: str
    role: str
    id: str

    def __str__(self) -> str:
        name = _NAME_SIGNS.sub(r"\\\g<0>", escaped(_plain_dashes(self.name)))
        text = f"{name} — {escaped(self.role)}" if self.role else name.replace(",", r"\,")
        return with_fields(f"{self.kind}:{text}" if self.kind else text, {"id": self.id})


def parse(written: str) -> MemberLine | None:
    """`written` is an item's text. One that is struck out names nobody."""
    marked, fields = split_fields(one_line(without_comments(written)[0]))
    if marked.startswith("~~"):
        return None
    marked = _LINK.sub(r"\1", marked)
    # Before a role or an id, a comma is part of the name.
    sign = _ROLE_SIGN if fields or _ROLE_SIGN.search(marked) else _LOOSE_ROLE_SIGN
    name, *role = sign.split(marked, maxsplit=1)
    if role and marked[len(name) :].startswith(" ("):
        role = [role[0].replace(")", "", 1)]
    name = unescaped(re.sub(r"(?<!\\)(?:[*`]|^@)", "", _KIND.sub("", name))).strip()
    if not name:
        return None
    return MemberLine(
        stated_kind(marked), name, unescaped("".join(role)).strip(), fields.get("id", "")
    )


def stated_kind(written: str) -> str:
    return found[1].lower() if (found := _KIND.match(written)) else ""


def name_in(entry: str) -> str:
    """Whose entry it is, for merging."""
    item = item_on(entry.partition("\n")[0])
    line = item and parse(item.text)
    return folded(line.name) if line else entry.strip()


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", _plain_dashes(name)).casefold()


def unaccented(text: str) -> str:
    """As a keyboard without accents gives it. Each character keeps its place."""
    return _ACCENTED.sub(lambda found: unicodedata.normalize("NFD", found[0])[0], text).translate(
        _PLAIN_SIGNS
    )


def _plain_dashes(name: str) -> str:
    return name.replace("—", "-").replace("–", "-")
