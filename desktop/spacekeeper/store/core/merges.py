"""Joining two versions of a file, as its kind has it. It never writes conflict markers."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.line_merge import Kind, merge_entries, take_wanted
from spacekeeper.base.text.lists import item_on
from spacekeeper.base.text.member_line import name_in
from spacekeeper.base.text.merge import Merged, merge_markdown, merge_text
from spacekeeper.base.text.task_merge import merge_tasks
from spacekeeper.store.core import settings, skill_switches
from spacekeeper.store.core.kinds import Merge, kind_of

_STRUCK = re.compile(r"~~(.*)~~", re.DOTALL)


def merge_contents(
    path: str, base: bytes | None, current: bytes | None, wanted: bytes | None
) -> tuple[bytes | None, bool]:
    """Make in `current` what leads from `base` to `wanted`, and say whether that conflicts.

    In a conflict the content has `wanted`'s side.
    """
    if current in (base, wanted):
        return wanted, False
    if wanted == base:
        return current, False
    how, sides = kind_of(path).merge, [side or b"" for side in (base, current, wanted)]
    # A roster without its deleted lines would shut the rest of the team out.
    lacks_a_side = None in (current, wanted) and (how not in _BY_ENTRY or how is Merge.MEMBERS)
    if lacks_a_side or (base is None and how not in _BY_ENTRY) or b"\0" in b"".join(sides):
        return wanted, True
    is_markdown = how is Merge.DOCUMENTS or path.lower().endswith(".md")
    by_lines = _merge_thread if how is Merge.THREAD else merge_markdown
    merge = _BY_ENTRY.get(how, by_lines if is_markdown else merge_text)
    try:
        text, conflict = merge(*map(decode_exactly, sides))
    except (SpaceError, UnicodeError):  # One side cannot be read as what it should be.
        return wanted, True
    return encode_exactly(text), conflict


def is_list(path: str) -> bool:
    """Whether it is one of the lists that everyone writes in."""
    return kind_of(path).merge in (Merge.LINES, Merge.STRUCK_LINES, Merge.MEMBERS, Merge.TASKS)


def _merge_thread(base: str, current: str, wanted: str) -> Merged:
    """Whoever first posts in a thread joins it, so two who do that at once both have."""
    if not (by_lines := merge_markdown(base, current, wanted)).conflict:
        return by_lines
    sides = [Document.parse(text) for text in (base, current, wanted)]
    old, now, new = (side.values("participants") for side in sides)
    everyone = dict.fromkeys(p for p in (*now, *new) if p not in old or (p in now and p in new))
    return merge_markdown(*(str(side.with_value("participants", (*everyone,))) for side in sides))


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
    content, conflict = skill_switches.merged(
        *(t.encode() or None for t in (base, current, wanted))
    )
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


# Two of these that were each made under one name merge as if both began empty.
_BY_ENTRY: dict[Merge, Callable[[str, str, str], Merged]] = {
    Merge.LINES: partial(merge_entries, Kind(str.strip, take_wanted)),
    Merge.STRUCK_LINES: partial(merge_entries, Kind(_unstruck, _struck_wins)),
    Merge.MEMBERS: partial(merge_entries, Kind(name_in, _in_conflict)),
    Merge.TASKS: merge_tasks,
    Merge.SETTINGS: _merge_settings,
    Merge.SWITCHES: _merge_switches,
}
