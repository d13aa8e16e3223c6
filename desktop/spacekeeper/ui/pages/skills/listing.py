"""What the gallery shows for a search, a filter and an order. Call it off the window's thread."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.records.skills.past import RemovedSkill
from spacekeeper.services.skills.library import LibrarySkill, cost_of, grouped
from spacekeeper.space import Space
from spacekeeper.ui.pages.skills.card import marks_of
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.rows import Row, RowIndex

REMOVED = 2
Line = tuple[str, LibrarySkill]  # With its group.


class Shelf(NamedTuple):
    skills: list[LibrarySkill]
    removed: list[RemovedSkill]

    @classmethod
    def of(cls, space: Space) -> "Shelf":
        return cls(space.library.list(), space.skills.removed() if space.actor.is_person else [])


class Asked(NamedTuple):
    tab: int
    query: str
    only: str
    sort: str
    group: str


class Listing(NamedTuple):
    items: Sequence[LibrarySkill | RemovedSkill]
    lines: list[Line]
    lookup: RowIndex
    counts: list[int]  # For the tabs.
    cost: str


def listed(space: Space, shelf: Shelf, asked: Asked) -> Listing:
    every, removed = shelf
    counts = [len(every), sum(not skill.reviewed for skill in every), len(removed)]
    cost = cost_of(every) if every else ""
    if asked.tab == REMOVED:
        words = asked.query.casefold().split()
        gone = [skill for skill in removed if all(word in skill.name for word in words)]
        return Listing(gone, [], RowIndex.of([]), counts, cost)
    in_tab = [skill for skill in every if not asked.tab or not skill.reviewed]
    found = space.library.narrowed(in_tab, asked.query, only=asked.only, sort=asked.sort)
    lines = grouped(found, asked.group) if asked.group else [("", skill) for skill in found]
    sizes, groups = Counter(group for group, _ in lines), {}
    for position, (group, _) in enumerate(lines):
        if group and (not position or lines[position - 1][0] != group):
            groups[position] = f"{reveal(group)} · {sizes[group]:,}"
    return Listing(found, lines, RowIndex.of([*map(key_of, lines)], groups), counts, cost)


def key_of(line: Line) -> str:
    """A skill is listed under each of its tags."""
    return f"{line[1].name}/{line[0]}"


def row_of(line: Line) -> Row:
    group, skill = line
    facts = [
        *(mark.text for mark in marks_of(skill) if mark.text not in ("Written here", "Imported")),
        f"Used by {counted(skill.uses, 'job')}" if skill.uses else "Never used",
        counted(skill.tokens, "token"),
        *([f"Overlaps with {', '.join(skill.overlaps)}"] if skill.overlaps else []),
        one_line(reveal(skill.description[:300])),
    ]
    icon, time = "sparkles" if skill.enabled else "minus", wording.seconds(skill.updated)
    return Row(key_of(line), reveal(skill.name), " · ".join(facts), icon, time, group)
