"""Markdown as plain words, for a title or a line of a list."""

import re

from spacekeeper.base.text.lists import MARK

_MARKS = re.compile(rf"^[ \t]*(?:#{{1,6}} |{MARK} |> |```.*|---+$)|`|(?<= )##+ ", re.MULTILINE)
# Not the stars of a glob, such as `test/**/*.ts`.
_BOLD = re.compile(r"(?<![\w/*])\*\*(?=[^\s/*.])([^\n]*?[^\s/*])\*\*(?![/*])")
_LINK = re.compile(r"\[([^\[\]\n]+)\]\([^\s()\[\]]+\)")


def without_marks(text: str) -> str:
    return _MARKS.sub("", _BOLD.sub(r"\1", _LINK.sub(r"\1", text)))
