"""Where the sentences of a text start and end."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacekeeper.base.text.lists import MARK, fence_after

_LINE = re.compile(r"[^\r\n]+")
_MARKER = re.compile(rf"\s*(?:(?:{MARK}|#{{1,6}})\s+)?")
_ABBREVIATIONS = "".join(
    rf"(?<!\b{re.escape(short)})"
    for short in ("e.g", "i.e", "vs", "cf", "approx", "incl", "Dr", "Mr", "Mrs", "Ms", "St", "Prof")
)
_STOP = rf"{_ABBREVIATIONS}(?<!\s[A-Z])\.[\"”’')*]{{0,3}}(?=\s)|[!?][\"”’')*]{{0,3}}(?=\s)|[。！？]"
_SENTENCE_END = re.compile(_STOP)
_STATEMENT_END = re.compile(rf"{_STOP}|;(?=\s)|；")
_WRAPPED_WIDTH = 50


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def sentences(text: str) -> list[Span]:
    """The sentences, without list and heading marks."""
    return list(_split(text, _SENTENCE_END))


def statements(text: str) -> list[Span]:
    """The sentences, also cut at semicolons: the parts that can go out of date separately."""
    return list(_split(text, _STATEMENT_END))


def _split(text: str, ends: re.Pattern[str]) -> Iterator[Span]:
    for start, stop in _unwrapped_lines(text):
        marker = _MARKER.match(text, start, stop)
        start = marker.end() if marker else start
        for end in [*(found.end() for found in ends.finditer(text, start, stop)), stop]:
            piece = text[start:end]
            if stripped := piece.strip():
                first = end - len(piece.lstrip())
                yield Span(first, first + len(stripped))
            start = end


def _unwrapped_lines(text: str) -> list[Span]:
    lines: list[Span] = []
    runs_on, fence = False, ""
    for found in _LINE.finditer(text):
        line = found[0].strip()
        fence = fence_after(found[0], fence)
        if runs_on and line[:1].islower() and text[lines[-1].end : found.start()] in ("\n", "\r\n"):
            lines[-1] = Span(lines[-1].start, found.end())
        else:
            lines.append(Span(*found.span()))
        runs_on = not fence and len(line) >= _WRAPPED_WIDTH and not line.startswith("#")
    return lines
