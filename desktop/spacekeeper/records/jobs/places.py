"""Where reading goes on, when a conversation that is stored already is handed in again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from spacekeeper.adapters.transcripts.conversation import Turn

_UNSPOKEN = ("tool", "injected")


class Overlap(NamedTuple):
    read: int  # Characters at the start of the new copy that have been read in the stored one.
    has_news: bool  # The new copy has a turn that the stored one lacks.
    is_shorter: bool  # It ends before the stored one does.


def numbered(turns: Iterable[Turn], before: int = 0) -> Iterator[Turn]:
    """Turns that have no place take one each."""
    for place, turn in enumerate(turns, before + 1):
        yield turn if turn.place else replace(turn, place=place)


def overlap(stored: Iterable[Turn], read: int, new: Iterable[Turn], deleted: int = 0) -> Overlap:
    """`read` counts characters of `stored`, which begins after the place `deleted`."""
    old_places = _by_place(stored, deleted)
    position = carried = 0
    for place, turns in _by_place(new, deleted):
        old: list[Turn] = []
        for old_place, old in old_places:
            if old_place == place:
                break
            position += sum(turn.size for turn in old)  # They have been taken back.
        else:
            return Overlap(carried, has_news=True, is_shorter=False)
        size = sum(turn.size for turn in old)
        alike = _alike(old, turns)
        same = sum(turn.size for turn in turns[:alike])
        if position + size <= read:
            carried += same
        elif old[0].place or old[0].text == turns[0].text:
            carried += max(0, min(same, read - position))
        position += size
        if alike < len(turns):
            return Overlap(carried, has_news=True, is_shorter=False)
        if alike < len(old):
            return Overlap(carried, has_news=False, is_shorter=True)
    return Overlap(carried, has_news=False, is_shorter=next(old_places, None) is not None)


def _by_place(turns: Iterable[Turn], deleted: int) -> Iterator[tuple[int, list[Turn]]]:
    for place, group in groupby(turns, attrgetter("place")):
        if place:
            yield place, list(group)
        else:
            yield from enumerate(([turn] for turn in group), deleted + 1)


def _alike(old: list[Turn], new: list[Turn]) -> int:
    """How many of the new turns at one place the old ones stand for."""
    if not old[0].place:
        return len(new) if _is_retold(old[0], new) else 0
    for count, (ours, theirs) in enumerate(zip(old, new, strict=False)):
        if (ours.text, ours.command) != (theirs.text, theirs.command):
            return count
    return min(len(old), len(new))


def _is_retold(old: Turn, new: list[Turn]) -> bool:
    """A turn that was stored before turns had places may now be told in parts, or unwrapped."""
    if old.speaker in _UNSPOKEN and (len(new) > 1 or new[0].speaker in _UNSPOKEN):
        return True
    return any(turn.text and turn.text in old.text for turn in new)
