"""Memories that are given in the middle of a job: which have triggers, and how they are worded."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacekeeper.base.text.lines import cut
from spacekeeper.context.brief.brief import as_ours
from spacekeeper.context.brief.parts import memory_holders, piece
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.store import Store

_LONGEST_TEXT = 1500


def triggers_for(store: Store, recipient: Recipient) -> list[dict[str, Any]]:
    """As plain data, which a hook reads without opening the space."""
    clause = f"{table.WITH_TRIGGER} AND {table.IN_PROJECT} ORDER BY path"
    return [
        {
            "path": prefix + memory.path,
            **{
                key: getattr(memory, key)
                for key in ("when", "guard", "paths", "requires", "failure")
            },
        }
        for prefix, holder in memory_holders(store).items()
        for memory in table.select(holder.cache.db, clause, recipient.project.casefold())
        if memory.guard or memory.requires or memory.failure or not recipient.loads(memory)
    ]


def memories_at(store: Store, paths: Sequence[str]) -> dict[str, Memory]:
    """Those that a job may still be given, by their paths from the space."""
    return {
        path: memory
        for path in paths
        for prefix, holder in memory_holders(store).items()
        if path.startswith(f"{prefix}memory/")
        for memory in table.select(holder.cache.db, "WHERE path = ?", path.removeprefix(prefix))
    }


def worded(store: Store, recipient: Recipient, heading: str, memories: Mapping[str, Memory]) -> str:
    pieces = []
    for path, memory in memories.items():
        # Masked first, as a cut could leave a part of a secret.
        text = store.own_secrets.mask(memory.text)
        end = cut(text, 0, _LONGEST_TEXT)
        text = text[:end] + ("\n[The rest is in its file.]" if text[end:] else "")
        pieces.append(piece(path, recipient.cautioned(memory, text), memory.name).text)
    return as_ours(store.own_secrets.mask(f"# {heading}\n{''.join(pieces)}")) if pieces else ""
