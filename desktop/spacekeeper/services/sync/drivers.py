"""How each kind of file is merged: the one table, by path."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.line_merge import Kind, merge_entries, take_wanted
from spacekeeper.base.text.lists import item_on
from spacekeeper.base.text.merge import Merged, merge_markdown, merge_text
from spacekeeper.base.text.task_merge import merge_tasks
from spacekeeper.records.roster.roster_file import name_in
from spacekeeper.store.core import settings, skill_switches

_STRUCK = re.compile(r"~~(.*)~~", re.DOTALL)


class Twins(Enum):
    """What becomes of two different files that were each made under one name."""

    CONFLICT = auto()
    KEEP_BOTH = auto()
    MERGE = auto()  # As if both had started from an empty file.


@dataclass(frozen=True)
class Driver:
    pattern: str
    # Makes in the second text what leads from the first to the third, which wins a conflict.
    merge: Callable[[str, str, str], Merged]
    twins: Twins = Twins.CONFLICT
    # Everyone writes in it, so a secret is masked there. Refusing it would hold up all the rest.
    is_list: bool = False


def _merge_settings(base: str, current: str, wanted: str) -> Merged:
    old, now, new = (settings.Settings.parse(t.encode()).values for t in (base, current, wanted))
    changed = {key: value for key, value in new.items() if value != old[key]}
    by_lines = merge_text(base, current, wanted)
    with suppress(SpaceError):  # Both may have added the same section.
        values = settings.Settings.parse(by_lines.text.encode()).values
        if not by_lines.conflict and values == {**now, **changed}:
            return by_lines
    conflict = any(now[key] not in (old[key], value) for key, value in changed.items())
    return Merged(settings.with_values(current.encode(), changed).decode(), conflict)


def _merge_switches(base: str, current: str, wanted: str) -> Merged:
    content, conflict = skill_switches.merged(base.encode(), current.encode(), wanted.encode())
    return Merged(content.decode(), conflict)


def _said(entry: str) -> str:
    first, gap, notes = entry.partition("\n")
    return (item.text if (item := item_on(first)) else first) + gap + notes


def _unstruck(entry: str) -> str:
    said = _said(entry)
    return (found[1] if (found := _STRUCK.match(said)) else said).strip()


def _struck_wins(_base: str | None, current: str, wanted: str) -> Merged:
    return Merged(current if _STRUCK.match(_said(current)) else wanted, conflict=False)


def _in_conflict(_base: str | None, _current: str, wanted: str) -> Merged:
    return Merged(wanted, conflict=True)


def _list(pattern: str, merge: Callable[[str, str, str], Merged]) -> Driver:
    return Driver(pattern, merge, Twins.MERGE, is_list=True)


# The first match decides. Generated files are in no commit: each machine rebuilds its own.
DRIVERS = (
    _list(
        r"knowledge/(?:events|context)\.md", partial(merge_entries, Kind(str.strip, take_wanted))
    ),
    _list(r"decisions/log\.md|smriti\.md", partial(merge_entries, Kind(_unstruck, _struck_wins))),
    _list(r"roster\.md", partial(merge_entries, Kind(name_in, _in_conflict))),
    _list(r"tasks\.md", merge_tasks),
    Driver(r"space\.toml", _merge_settings, Twins.MERGE),
    Driver(r"skills/skills\.toml", _merge_switches, Twins.MERGE),
    Driver(r"(?:memory|runs|threads/[^/]+/messages)/.+", merge_markdown, Twins.KEEP_BOTH),
    Driver(r"(?i:.*\.md)", merge_markdown),
    Driver(r".*", merge_text),
)


def driver_for(path: str) -> Driver:
    return next(driver for driver in DRIVERS if re.fullmatch(driver.pattern, path, re.DOTALL))


def merge(
    path: str, base: bytes | None, current: bytes | None, wanted: bytes | None
) -> tuple[bytes | None, bool]:
    """The merged content, with `wanted`'s side of any conflict, and whether there is one."""
    if current in (base, wanted):
        return wanted, False
    if wanted == base:
        return current, False
    driver = driver_for(path)
    lacks_a_side = (current is None or wanted is None) and not driver.is_list
    sides = [side or b"" for side in (base, current, wanted)]
    lacks_a_base = base is None and driver.twins is not Twins.MERGE
    if lacks_a_side or lacks_a_base or any(b"\0" in side for side in sides):
        return wanted, True
    try:
        text, conflict = driver.merge(*map(decode_exactly, sides))
    except (SpaceError, UnicodeError):  # One side cannot be read as what it should be.
        return wanted, True
    return encode_exactly(text), conflict
