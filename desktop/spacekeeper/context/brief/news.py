"""What has changed in that which a running job was given."""

import zlib
from collections.abc import Collection, Iterator
from typing import TypedDict

from spacekeeper.base.text.lines import split_lines
from spacekeeper.context.brief.brief import as_ours
from spacekeeper.context.brief.moments import memories_at
from spacekeeper.context.brief.parts import (
    PARTS,
    RECORD_AGE,
    Piece,
    memory_holders,
    piece,
    pinned_memories,
)
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.store.core.contact import last_contact
from spacekeeper.store.core.store import Store

_HEADING = "# What you were given has changed\n"
_ROOM, _MOST_NAMED = 4000, 20


class Known(TypedDict):
    """What a job knows, without any of the text."""

    at: dict[str, str]  # The latest Change of each store, by what its paths begin with.
    pieces: dict[str, list[int]]  # The checksums of each one's lines, by its path or its title.
    is_failing: bool  # It has been told that sync is.


def known_now(store: Store, recipient: Recipient) -> Known:
    contact = last_contact(store.root)
    return Known(
        at=_latest_changes(store),
        pieces={name: _sums(whole) for name, whole in _pieces(store, recipient).items()},
        is_failing=bool(contact and contact.is_failing),
    )


def news(
    store: Store, recipient: Recipient, known: Known, paths: Collection[str]
) -> tuple[str, Known]:
    """The text to add to a prompt, and what the job then knows. It has been given `paths`."""
    contact = last_contact(store.root)
    is_failing = bool(contact and contact.is_failing)
    text = contact.warning if contact and is_failing and not known["is_failing"] else ""
    if known["at"] == _latest_changes(store):
        return text and as_ours(text), known | {"is_failing": is_failing}
    now = _pieces(store, recipient)
    touched = sorted(set(_changed_memories(store, known)).intersection(paths) - now.keys())
    memories = {p: m for p, m in memories_at(store, touched).items() if not m.archived}
    updates = [*_updates(known, now)]
    updates += (piece(path, m.text, "In place of what you had") for path, m in memories.items())
    gone = sorted({*known["pieces"], *touched} - now.keys() - memories.keys())
    if updates or gone:
        text = "\n".join(filter(None, (_HEADING + _worded(updates, gone), text)))
    return text and as_ours(store.own_secrets.mask(text)), known_now(store, recipient)


def _pieces(store: Store, recipient: Recipient) -> dict[str, Piece]:
    found = [each for part, provide in PARTS if part != RECORD_AGE for each in provide(store)]
    return {each.path or each.title: each for each in (*found, *pinned_memories(store, recipient))}


def _updates(known: Known, now: dict[str, Piece]) -> Iterator[Piece]:
    for name, whole in now.items():
        old, lines = set(known["pieces"].get(name, ())), _lines(whole)
        if not old:
            yield piece(name, "\n".join(lines), "New")
        elif not old.issubset(sums := _sums(whole)):
            yield piece(name, "\n".join(lines), "In place of what you had")
        elif added := [line for line, mark in zip(lines, sums, strict=True) if mark not in old]:
            yield piece(name, "\n".join(added), "Added")


def _worded(updates: list[Piece], gone: list[str]) -> str:
    text, unread = "", []
    for update in updates:
        if len(text) + len(update.text) <= _ROOM:
            text += update.text
        else:
            unread.append(update.path)
    lists = {"These no longer hold. Do not rely on them": gone, "Read these anew": unread}
    for heading, names in lists.items():
        more = f"- and {len(names) - _MOST_NAMED:,} more\n" * (len(names) > _MOST_NAMED)
        listed = "".join(f"- {name}\n" for name in names[:_MOST_NAMED])
        text += listed and f"\n## {heading}\n\n{listed}{more}"
    return text


def _changed_memories(store: Store, known: Known) -> Iterator[str]:
    for prefix, holder in memory_holders(store).items():
        if number := holder.timeline.number_of(known["at"].get(prefix, "")):
            paths = holder.timeline.paths_since(number)
            yield from (prefix + path for path in paths if path.startswith("memory/"))


def _latest_changes(store: Store) -> dict[str, str]:
    stores = {"": store} | {f"{name}/": root for name, root in store.roots.for_jobs().items()}
    return {key: r.change for key, each in stores.items() for r in each.timeline.newest_first(1)}


def _lines(whole: Piece) -> list[str]:
    """Without its heading."""
    return [line.rstrip() for line in split_lines(whole.text.partition("\n\n")[2])]


def _sums(whole: Piece) -> list[int]:
    return [zlib.crc32(line.encode(errors="replace")) for line in _lines(whole)]
