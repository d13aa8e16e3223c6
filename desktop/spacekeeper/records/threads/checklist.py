"""A thread's checklist: the boxes in a Markdown file, edited without touching its other lines."""

from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text import lists
from spacekeeper.base.text.lines import one_line

MARKS = {"todo": " ", "doing": "~", "blocked": "!", "done": "x", "cancelled": "-"}
_STATUS_BY_MARK = {mark: status for status, mark in MARKS.items()} | {"X": "done", "": "todo"}
# Agents' own to-do tools use these words.
_OTHER_WORDS = {"open": "todo", "pending": "todo", "in_progress": "doing", "completed": "done"}


class ChecklistItem(NamedTuple):
    number: int
    text: str
    status: str


class _Box(NamedTuple):
    place: int
    mark: str
    text: str


def items(source: str) -> list[ChecklistItem]:
    boxes = enumerate(_boxes(lists.Outline(source)), 1)
    return [
        ChecklistItem(n, lists.as_typed(box.text), _STATUS_BY_MARK[box.mark]) for n, box in boxes
    ]


def find(source: str, wanted: str) -> ChecklistItem:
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
    return lists.Outline(source).with_lines(f"- [ ] {lists.hiding_nothing(one_line(text))}")


def with_status(source: str, item: ChecklistItem, status: str | None) -> str:
    """None takes the item out."""
    outline = lists.Outline(source)
    place, mark, _ = _boxes(outline)[item.number - 1]
    line = outline.lines[place]
    lines = [] if status is None else [line.replace(f"[{mark}]", f"[{MARKS[status]}]", 1)]
    return outline.edited((place, place + 1, lines))


def _boxes(outline: lists.Outline) -> list[_Box]:
    boxes = (_Box(place, *box) for place, item in outline.all_items() if (box := item.box))
    return [box for box in boxes if box.text and box.mark in _STATUS_BY_MARK]
