"""Finding what looks like a file and its lines in prose, whether or not that file exists."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_RANGE = r"L?(\d{1,9})(?:(?: ?[-–] ?| to )L?(\d{1,9}))?"
_AFTER = re.compile(rf"[`\"”']?(?:[:#]|,? \(?(?:at |on )?lines? ){_RANGE}", re.IGNORECASE)
_BEFORE = re.compile(rf"\blines? {_RANGE} (?:of|in) [`\"“']?\Z", re.IGNORECASE)
_LETTERS = r"[\w./\\~+@-]"
# Only between quotes can a path have spaces.
_QUOTED = re.compile(r"(?<=[`\"“])[^`\"“”\n#]{1,400}?\.\w{1,8}(?=[`\"”:#])")
_LOOK_BACK = 40


class Mention(NamedTuple):
    start: int
    end: int
    path: str
    first: int = 0  # 0 where no line is named.
    last: int = 0


def mentions(text: str, folder: str = "") -> Iterator[Mention]:
    """Quoted ones first; they may overlap. `folder` is a start of paths that may have spaces."""
    for found in _QUOTED.finditer(text):
        if " " in found[0]:
            yield _with_lines(text, found.start(), found[0])
    for found in _bare(folder).finditer(text):
        path = found[0].rstrip(".-")
        if "." in path[1:] or "/" in path:
            yield _with_lines(text, found.start(), path)


@lru_cache(maxsize=8)
def _bare(folder: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!{_LETTERS})(?:{re.escape(folder)}|[A-Za-z]:(?=[/\\]))?{_LETTERS}+")


def _with_lines(text: str, start: int, path: str) -> Mention:
    end = start + len(path)
    if lines := _AFTER.match(text, end):
        end = lines.end()
    elif not (lines := _BEFORE.search(text, max(0, start - _LOOK_BACK), start)):
        return Mention(start, end, path)
    first = int(lines[1])
    return Mention(start, end, path, first, max(first, int(lines[2] or 0)))
