"""Sharing a brief's room. When something must go, the excess goes, and never a whole kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spacekeeper.base.text.lines import cut, split_lines

KEPT_FOR_EACH = 0.06  # Of the room, whatever is pinned.
_LONGEST_LINE = 400


class Line(NamedTuple):
    text: str
    path: str = ""  # Of the memory that it stands for.
    is_whole: bool = False  # It holds all of that memory's text.


@dataclass(eq=False)
class Section:
    part: str
    path: str
    title: str
    heading: str
    lines: Sequence[Line]
    excess: str = "end"  # As a `Piece` has it.
    ending: str = ""  # Said when lines are missing.
    is_first: bool = False  # It has its room before anything is shared out.
    is_last: bool = False  # It has only what the others leave.
    room: int = 0

    @cached_property
    def size(self) -> int:
        return len(self.heading) + sum(len(line.text) for line in self.lines)

    @property
    def kept(self) -> Sequence[Line]:
        if self.size <= self.room:
            return self.lines
        room, kept = self.room - len(self.heading + self.ending), []
        in_order = {"end": self.lines, "start": self.lines[::-1]}.get(self.excess, ())
        for line in in_order:
            if len(line.text) <= room:
                kept.append(line)
                room -= len(line.text)
            elif not line.path:  # Prose must not skip a line; a list of memories may.
                break
        return kept[::-1] if self.excess == "start" else kept

    @property
    def text(self) -> str:
        body = "".join(line.text for line in self.kept)
        return body and self.heading + body + ("" if self.size <= self.room else self.ending)


def lines_of(text: str) -> list[Line]:
    """A long line comes in parts, so that some of it can be kept."""
    found = []
    for line in split_lines(text):
        start = 0
        while start < len(line):
            end = cut(line, start, _LONGEST_LINE)
            found.append(Line(line[start:end]))
            start = end
    return found


def share(sections: Sequence[Section], room: int) -> None:
    """Set the room of each."""
    for section in sections:
        section.room = 0
    divisible = [section for section in sections if section.excess != "all"]
    least = int(room * min(KEPT_FOR_EACH, 0.5 / max(len(divisible), 1)))
    for section in divisible:
        section.room = min(section.size, least)
    spare = _spare(sections, room)
    for section in (each for each in sections if each.is_first or each.excess == "all"):
        if (wanted := section.size - section.room) <= spare:
            section.room, spare = section.size, spare - wanted
    # The smallest first, so that what it does not need goes to the larger ones.
    wanting = sorted((each for each in divisible if not each.is_last), key=lambda each: each.size)
    for done, section in enumerate(wanting):
        fair = _spare(sections, room) // (len(wanting) - done)
        section.room = min(section.size, section.room + fair)
    for section in divisible:
        section.room = min(section.size, section.room + _spare(sections, room))
        section.room = len(section.text)


def _spare(sections: Sequence[Section], room: int) -> int:
    return max(0, room - sum(section.room for section in sections))
