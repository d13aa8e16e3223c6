"""Reading file names that were saved in another encoding than UTF-8, which no source names."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from spacekeeper.base.text.codec import decode, encode_exactly
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.records.skills.links import is_page
from spacekeeper.records.skills.sources.tree import TreeFile

_WESTERN = ("cp437", "cp1252", "cp850", "cp852", "cp1250")
_OTHERS = ("cp932", "gbk", "big5", "cp949", "euc_jp", "cp866", "cp1251")
_MOST_PAGES, _MOST_READ = 50, 100_000


def respelt(members: Mapping[str, TreeFile]) -> dict[str, TreeFile]:
    """The encoding is the one in which the source's own pages name its files."""
    raw = {path: encode_exactly(path) for path in members if not is_utf8(path)}
    pages = [member for path, member in members.items() if is_page(path)] if raw else []
    text = "\n".join(decode(page.read(_MOST_READ)) for page in pages[:_MOST_PAGES])
    # An accent stands alone among plain letters, and other scripts come in runs.
    has_runs = any(re.search(rb"[\x80-\xff]{3}", name) for name in raw.values())
    readings = []
    for encoding in (*_OTHERS, *_WESTERN) if has_runs else (*_WESTERN, *_OTHERS):
        with suppress(UnicodeError):
            readings.append({path: name.decode(encoding) for path, name in raw.items()})
    best = max(readings, key=lambda names: _likelihood(names, text))
    return {best.get(path, path): member for path, member in members.items()}


def _likelihood(names: Mapping[str, str], text: str) -> tuple[int, float, bool]:
    parts = {part for name in names.values() for part in name.split("/") if not part.isascii()}
    letters = {letter for part in parts for letter in part if not letter.isascii()}
    known = sum(letter.isalpha() and letter in text for letter in letters) / max(len(letters), 1)
    kinds = (unicodedata.name(letter, "") if letter.isalpha() else "" for letter in letters)
    are_usual = all(kind and not kind.startswith(("HALFWIDTH", "GREEK")) for kind in kinds)
    return sum(part in text for part in parts), known, are_usual
