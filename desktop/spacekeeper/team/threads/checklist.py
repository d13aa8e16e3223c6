"""A thread's checklist: the boxes in a Markdown file, edited without touching its other lines."""

import re
from typing import NamedTuple

from spacekeeper.errors import SpaceError
from spacekeeper.text.lines import one_line, split_lines

MARKS = {"todo": " ", "doing": "~", "blocked": "!", "done": "x", "cancelled": "-"}
_STATUS_BY_MARK = {mark: status for status, mark in MARKS.items()} | {"X": "done", "": "todo"}
# Agents' own to-do tools use these words.
_OTHER_WORDS = {"open": "todo", "pending": "todo", "in_progress": "doing", "completed": "done"}
_BOX = re.compile(r"(\ufeff?\s*(?:[-*+]|\d+[.)])\s+\[)([ xX~!-]?)(\]\s+(\S.*?)\s*)", re.DOTALL)


class Item(NamedTuple):
    number: int
    text: str
    status: str


def items(source: str) -> list[Item]:
    boxes = filter(None, map(_BOX.fullmatch, split_lines(source)))
    return [Item(n, box[4], _STATUS_BY_MARK[box[2]]) for n, box in enumerate(boxes, 1)]


def find(source: str, wanted: str) -> Item:
    """By its number, or by its text."""
    for item in items(source):
        if one_line(wanted).casefold() in (str(item.number), one_line(item.text).casefold()):
            return item
    raise SpaceError("not_found", f"The checklist has no item {wanted!r}.")


def status_named(word: str) -> str:
    word = word.strip().lower()
    if (status := _OTHER_WORDS.get(word, word)) not in MARKS:
        raise SpaceError("invalid", f"A status is one of {', '.join(MARKS)}.")
    return status


def with_item(source: str, text: str) -> str:
    if not one_line(text):
        raise SpaceError("invalid", "An item needs some text.")
    end = "\r\n" if "\r\n" in source else "\n"
    start = source + end if source and not source.endswith("\n") else source
    return f"{start}- [ ] {one_line(text)}{end}"


def with_status(source: str, item: Item, status: str | None) -> str:
    """None takes the item out."""
    lines = split_lines(source)
    boxes = [(n, box) for n, line in enumerate(lines) if (box := _BOX.fullmatch(line))]
    place, box = boxes[item.number - 1]
    lines[place] = "" if status is None else f"{box[1]}{MARKS[status]}{box[3]}"
    return "".join(lines)
