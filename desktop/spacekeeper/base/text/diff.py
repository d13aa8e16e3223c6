"""The differences between two texts, as hunks that can be shown and applied one by one."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest
from typing import Literal, NamedTuple

from spacekeeper.base.text.line_edits import LineEdit, line_edits
from spacekeeper.base.text.lines import split_lines
from spacekeeper.base.text.lists import fenced

Span = tuple[int, int]

_WORD = re.compile(r"\w+|\s+|.")
_HEADING = re.compile(r"\ufeff? {0,3}#{1,6}[ \t]+(\S.*)")
# Matching words is quadratic, so only this many pairs of lines, of this length, get it.
_MATCHED_PAIRS = 300
_MATCHED_WORDS = 200


class DiffLine(NamedTuple):
    """One line, without its `ending`. Numbers start at 1; `words` are changed spans of `text`."""

    kind: Literal["context", "removed", "added"]
    text: str
    old_number: int | None
    new_number: int | None
    words: tuple[Span, ...] = ()
    ending: str = "\n"
    ending_changed: bool = False


class Hunk(NamedTuple):
    """Neighbouring changes with their context, under the nearest Markdown heading (or "")."""

    heading: str
    lines: tuple[DiffLine, ...]


def hunks(before: str, after: str, context: int = 2) -> list[Hunk]:
    """What turns `before` into `after`. Changes whose context would overlap share a hunk."""
    old, new = split_lines(before), split_lines(after)
    headings = dict(_headings(new))
    heading_lines = list(headings)
    result = []
    pairs = 0
    for group in _groups(old, new, context):
        lines: list[DiffLine] = []
        position = max(0, group[0].old.start - context)
        for edit in group:
            lines += _context(old, range(position, edit.old.start), edit.new.start - edit.old.start)
            lines += _changed(old, new, edit, _MATCHED_PAIRS - pairs)
            pairs += min(len(edit.old), len(edit.new))
            position = edit.old.stop
        trailing = range(position, min(len(old), position + context))
        lines += _context(old, trailing, group[-1].new.stop - position)
        first = group[0].new
        nearest = bisect_right(heading_lines, first.start if first else first.start - 1)
        result.append(Hunk(headings[heading_lines[nearest - 1]] if nearest else "", tuple(lines)))
    return result


def apply_hunks(before: str, after: str, accepted: Collection[int], context: int = 2) -> str:
    """`before` with the `accepted` positions of `hunks(before, after, context)` applied."""
    old, new = split_lines(before), split_lines(after)
    wanted = set(accepted)
    result: list[str] = []
    position = 0
    for number, group in enumerate(_groups(old, new, context)):
        if number in wanted:
            result += old[position : group[0].old.start]
            result += new[group[0].new.start : group[-1].new.stop]
            position = group[-1].old.stop
    return "".join(result + old[position:])


def _groups(old: list[str], new: list[str], context: int) -> list[list[LineEdit]]:
    groups: list[list[LineEdit]] = []
    for edit in line_edits(old, new):
        if groups and edit.old.start - groups[-1][-1].old.stop < 2 * context:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return groups


def _headings(lines: list[str]) -> Iterator[tuple[int, str]]:
    for position, (line, is_sample) in enumerate(fenced(lines)):
        if not is_sample and (heading := _HEADING.match(line)):
            yield position, heading[1].strip()


def _split(line: str) -> tuple[str, str]:
    ending = "\r\n" if line.endswith("\r\n") else "\n" if line.endswith("\n") else ""
    return line.removesuffix(ending), ending


def _context(old: list[str], positions: range, shift: int) -> Iterator[DiffLine]:
    for position in positions:
        text, ending = _split(old[position])
        yield DiffLine("context", text, position + 1, position + shift + 1, (), ending)


def _changed(old: list[str], new: list[str], edit: LineEdit, pairs_to_match: int) -> list[DiffLine]:
    removed, added = [], []
    for pair, (left, right) in enumerate(zip_longest(edit.old, edit.new)):
        was, old_ending = ("", "") if left is None else _split(old[left])
        now, new_ending = ("", "") if right is None else _split(new[right])
        paired = left is not None and right is not None
        gone, come = _changed_words(was, now) if paired and pair < pairs_to_match else ((), ())
        differs = paired and old_ending != new_ending
        if left is not None:
            removed.append(DiffLine("removed", was, left + 1, None, gone, old_ending, differs))
        if right is not None:
            added.append(DiffLine("added", now, None, right + 1, come, new_ending, differs))
    return removed + added


def _changed_words(was: str, now: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    old, new = _WORD.findall(was), _WORD.findall(now)
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    offset = sum(map(len, old[:start]))
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    changes = [(0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= _MATCHED_WORDS:
        steps = SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes()
        changes = [step[1:] for step in steps if step[0] != "equal"]
    return (
        _spans(old, [change[:2] for change in changes], offset),
        _spans(new, [change[2:] for change in changes], offset),
    )


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _spans(words: list[str], changes: list[Span], offset: int) -> tuple[Span, ...]:
    starts = list(accumulate(map(len, words), initial=offset))
    spans: list[Span] = []
    for first, last in changes:
        if first == last:
            continue
        if spans and starts[first] - spans[-1][1] <= 1:
            spans[-1] = (spans[-1][0], starts[last])
        else:
            spans.append((starts[first], starts[last]))
    return tuple(spans)
