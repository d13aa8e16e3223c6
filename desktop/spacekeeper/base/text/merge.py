"""Three-way merging. It never writes conflict markers: it takes a side, and says that it had to."""

from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.line_edits import line_edits
from spacekeeper.base.text.lines import split_lines


class Merged(NamedTuple):
    text: str
    conflict: bool  # Where both changed the same lines, `text` has the wanted side.


class _Splice(NamedTuple):
    """Lines that stand in place of `base[start:end]`."""

    start: int
    end: int
    lines: list[str]


def merge_text(base: str, current: str, wanted: str) -> Merged:
    """Make in `current` the changes that lead from `base` to `wanted`."""
    if current in (base, wanted):
        return Merged(wanted, conflict=False)
    lines = split_lines(base)
    splices = [(splice, False) for splice in _splices(lines, current)]
    splices += [(splice, True) for splice in _splices(lines, wanted)]
    merged: list[str] = []
    done, conflict = 0, False
    for group in _overlapping(sorted(splices)):
        start, end = group[0][0].start, max(splice.end for splice, _ in group)
        sides = {
            side: _spliced(lines, start, end, [s for s, is_wanted in group if is_wanted == side])
            for side in {is_wanted for _, is_wanted in group}
        }
        conflict |= len(sides) == 2 and sides[True] != sides[False]
        merged += lines[done:start] + sides[max(sides)]
        done = end
    merged += lines[done:]
    ended = [line if line.endswith("\n") else f"{line}\n" for line in merged[:-1]]
    return Merged("".join(ended + merged[-1:]), conflict)


def merge_markdown(base: str, current: str, wanted: str) -> Merged:
    """Like `merge_text`, but keys of the front matter that were added side by side both stay."""
    by_lines = merge_text(base, current, wanted)
    if not by_lines.conflict:
        return by_lines
    old, merged, new = map(Document.parse, (base, current, wanted))
    body = merge_text(old.body, merged.body, new.body)
    conflict = body.conflict
    for key in dict.fromkeys(entry.key for entry in (*old.entries, *new.entries) if entry.key):
        if (entry := new.entry(key)) != old.entry(key):
            conflict |= merged.entry(key) not in (old.entry(key), entry)
            merged = merged.with_entry(entry) if entry else merged.without(key)
    return Merged(str(replace(merged, body=body.text)), conflict)


def _splices(old: list[str], after: str) -> list[_Splice]:
    new = split_lines(after)
    return [
        _Splice(edit.old.start, edit.old.stop, new[edit.new.start : edit.new.stop])
        for edit in line_edits(old, new)
    ]


def _overlapping(splices: list[tuple[_Splice, bool]]) -> list[list[tuple[_Splice, bool]]]:
    groups: list[list[tuple[_Splice, bool]]] = []
    reach = 0
    for splice, side in splices:
        same_gap = groups and groups[-1][-1][0].start == splice.end
        if groups and (splice.start < reach or same_gap):
            groups[-1].append((splice, side))
        else:
            groups.append([(splice, side)])
        reach = max(reach, splice.end)
    return groups


def _spliced(lines: list[str], start: int, end: int, splices: list[_Splice]) -> list[str]:
    result: list[str] = []
    for splice in splices:
        result += lines[start : splice.start] + splice.lines
        start = splice.end
    return result + lines[start:end]
