"""The brief for a hook, from a store that is not opened: only what has passed the gate."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.context.brief import brief
from spacekeeper.context.brief.parts import memory_holders, piece
from spacekeeper.context.brief.selection import clear_matches
from spacekeeper.records.jobs import receipts
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.own import in_environment

_MOST_MATCHES, _LONGEST_MATCH = 3, 1200


def build(store: Store, longest: int) -> dict[str, Any]:
    stores = [store, *store.roots.existing().values()]
    is_current = all([_follow(each) for each in stores])  # noqa: C419
    if not store.cache.heads():
        raise SpaceError("busy", "The space's index is still being built.")
    made = brief.build(store, longest=longest)
    # Agents count in UTF-16, where an emoji is two.
    while (excess := len(made.text.encode("utf-16-le", "replace")) // 2 - longest) > 0:
        made = brief.build(store, longest=max(len(made.text) - excess, longest // 2))
    return {
        "text": store.own_secrets.mask(made.text) if in_environment() else made.text,
        "given": made.given,
        "at": store.timeline.newest_first(1)[0].change,
        "is_current": is_current and not store.roots.withheld(),
    }


def _follow(store: Store) -> bool:
    """Bring the cache up to history, unless someone is writing; they will."""
    if store.cache.heads() != store.history.heads():
        import filelock

        with suppress(OSError), filelock.FileLock(store.private / "lock", timeout=0):
            store.cache.follow(store.history)
    return store.cache.heads() == store.history.heads()


def matches(
    store: Store, session: str, prompt: str, told: Collection[str]
) -> tuple[str, list[str]]:
    """What to add to a prompt, and the paths in it. A path in `told` is not given again."""
    pieces: dict[str, str] = {}
    for prefix, holder in memory_holders(store).items():
        for memory in clear_matches(holder, prompt) if _follow(holder) else ():
            if (path := prefix + memory.path) not in told and len(pieces) < _MOST_MATCHES:
                pieces[path] = piece(path, shorten(memory.text, _LONGEST_MATCH), memory.name).text
    if not pieces:
        return "", []
    receipts.note(store, store.actor.name, session, receipts.FETCHED, pieces)
    text = "# Memories that match this request\n" + "".join(pieces.values())
    return brief.as_ours(store.own_secrets.mask(text)), [*pieces]
