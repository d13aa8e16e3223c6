"""Cutting a long Markdown text into parts that each render alone, and quickly."""

from collections.abc import Iterator

from spacekeeper.base.text.lists import fence_after

_ENOUGH = 2000
_MOST = 6000
_COST_OF_A_LINE = 40


def chunks(text: str) -> Iterator[str]:
    """The first parts stay the same as the text grows. A fence that is cut or unended is closed."""
    lines: list[str] = []
    size, opening, closing = 0, "", ""
    for line in _lines(text):
        is_break = not closing and lines and not lines[-1].strip() and not line[:1].isspace()
        is_closing = bool(closing) and not fence_after(line, closing)
        if (size > _MOST and not is_closing) or (size > _ENOUGH and is_break):
            yield "\n".join([*lines, closing])
            lines, size = [opening] if closing else [], 0
        if is_closing:
            line, closing = closing, ""
        elif not closing and (closing := fence_after(line, "")):
            opening = line
        lines.append(line)
        size += len(line) + _COST_OF_A_LINE
    if any(map(str.strip, lines)):
        yield "\n".join([*lines, closing])


def _lines(text: str) -> Iterator[str]:
    for line in text.replace("\r\n", "\n").split("\n"):
        start = 0
        while len(line) - start > _MOST:
            end = line.rfind(" ", start + _ENOUGH, start + _MOST) + 1 or start + _MOST
            yield line[start:end]
            start = end
        yield line[start:]
