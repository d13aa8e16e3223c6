"""Telling a Markdown file's own lines from the samples that it fences off."""

import re
from collections.abc import Iterable, Iterator

_FENCE = re.compile(r"[ \t\ufeff]*(`{3,}(?=[^`]*$)|~{3,})")


def unfenced(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each with its index, and without its line end."""
    fence = ""
    for index, line in enumerate(lines):
        was_open, fence = fence, _after(fence, line)
        if not (was_open or fence):
            yield index, line.rstrip("\r\n").removeprefix("\ufeff")


def open_fence(lines: Iterable[str]) -> str:
    """What would close the fence that these lines leave open; empty if there is none."""
    fence = ""
    for line in lines:
        fence = _after(fence, line)
    return fence


def _after(fence: str, line: str) -> str:
    if not (found := _FENCE.match(line)):
        return fence
    return ("" if found[1].startswith(fence) else fence) if fence else found[1]
