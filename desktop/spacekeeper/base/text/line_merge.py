"""Merging a Markdown list entry by entry, so that two people adding to it never conflict."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from spacekeeper.base.text.codec import BYTE_ORDER_MARK
from spacekeeper.base.text.lists import HEADING, ITEM, Outline
from spacekeeper.base.text.merge import Merged


class ListBlock(NamedTuple):
    """A list item with all that is nested in it, a whole sample or comment, or any other line."""

    section: str  # The heading above it.
    text: str  # Without the last line's end.


class Kind(NamedTuple):
    """How the entries of one file are told apart, and how two versions of one are joined."""

    identity: Callable[[str], str]
    # Called with the base, the current and the wanted text, where the last two both changed.
    join: Callable[[str | None, str, str], Merged]
    deletion_wins: bool = True


def take_wanted(_base: str | None, _current: str, wanted: str) -> Merged:
    return Merged(wanted, conflict=False)


def merge_entries(kind: Kind, base: str, current: str, wanted: str) -> Merged:
    """What `wanted` added goes after what `current` added in the same place."""
    old, now, new = (entries_of(text, kind) for text in (base, current, wanted))
    merged: dict[Hashable, ListBlock] = {}
    conflict = False
    for key in {**now, **new}:
        entry, clashes = _merge_one(kind, old.get(key), now.get(key), new.get(key))
        conflict |= clashes
        if entry:
            merged[key] = entry
    staying = [key for key in now if key in merged and merged[key].section == now[key].section]
    order = _placed(staying, {key: new[key] for key in new if key in merged}, merged)
    end = "\r\n" if "\r\n" in (current or wanted) else "\n"
    text = "".join(f"{merged[key].text}\n" for key in order).replace("\n", end)
    mark = BYTE_ORDER_MARK if current.startswith(BYTE_ORDER_MARK) else ""
    return Merged(mark + text, conflict)


def entries_of(text: str, kind: Kind) -> dict[Hashable, ListBlock]:
    entries: list[tuple[ListBlock, bool]] = []
    outline = Outline(text)
    blocks = {block.start: block for block in outline.blocks}
    section, index = "", 0
    while index < len(outline.lines):
        block = blocks.get(index)
        stop = block.stop if block else index + 1
        if block and block.kind == HEADING:
            section = block.text.casefold()
        entry = ListBlock(section, "\n".join(outline.lines[index:stop]))
        entries.append((entry, bool(block and block.kind == ITEM)))
        index = stop
    counts: Counter[Hashable] = Counter()
    keyed: dict[Hashable, ListBlock] = {}
    for entry, is_item in entries:
        name = kind.identity(entry.text) if is_item else (entry.section, entry.text.strip())
        counts[name] += 1
        keyed[name, counts[name]] = entry
    return keyed


def _merge_one(
    kind: Kind, old: ListBlock | None, now: ListBlock | None, new: ListBlock | None
) -> tuple[ListBlock | None, bool]:
    if now in (old, new):
        return new, False
    if new == old:
        return now, False
    if now is None or new is None:
        return (None, False) if kind.deletion_wins else (new, True)
    section = now.section if old and old.section == new.section else new.section
    moved_apart = old is not None and len({old.section, now.section, new.section}) == 3
    was = old.text if old else None
    if was in (now.text, new.text) or now.text == new.text:
        return ListBlock(section, now.text if was == new.text else new.text), moved_apart
    text, conflict = kind.join(was, now.text, new.text)
    return ListBlock(section, text), conflict or moved_apart


def _placed(
    staying: list[Hashable], new: dict[Hashable, ListBlock], merged: dict[Hashable, ListBlock]
) -> list[Hashable]:
    """Each newcomer follows the entry that it follows in `new`, and the others' newcomers there."""
    anchors = {key for key in staying if key in new and new[key].section == merged[key].section}
    following: dict[Hashable, list[Hashable]] = {}
    anchor: Hashable = None
    is_staying = set(staying)
    for key in new:
        if key in anchors:
            anchor = key
        elif key not in is_staying:
            following.setdefault(anchor, []).append(key)
    order: list[Hashable] = []
    waiting = following.get(None, [])
    for key in staying:
        leaves_section = order and merged[key].section != merged[order[-1]].section
        if key in anchors or leaves_section:
            # The blank line before a heading stays before it.
            gap = [order.pop()] if key not in anchors and not merged[order[-1]].text.strip() else []
            order += [*waiting, *gap]
            waiting = following.get(key, [])
        order.append(key)
    return order + waiting
