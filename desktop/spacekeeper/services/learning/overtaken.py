"""Telling the proposals that a later change has made pointless."""

from collections.abc import Sequence
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.memory import table
from spacekeeper.services.learning.similarity import already_says
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import Inbox
from spacekeeper.store.review.proposal import Proposal

SAID, DONE, CHANGED = "a memory says this now", "it has been done", "its lines have changed since"
_MOST_LOOKED_AT, _NEAREST = 200, 3


def overtaken(store: Store, inbox: Inbox, proposals: Sequence[Proposal]) -> dict[str, str]:
    """Why, by id. One that can still be merged onto today's text is not overtaken."""
    found = {}
    (newest,) = store.cache.db.execute(
        "SELECT max(updated) FROM memories WHERE archived = 0 AND pinned IN (0, 1)"
    ).fetchone()
    for proposal in proposals[:_MOST_LOOKED_AT]:
        if proposal.action.startswith("sync."):  # Its conflict is the very thing to decide.
            continue
        if inbox.is_stale(proposal):
            with suppress(SpaceError):
                changes = inbox.changes(proposal.id)
                if any(change.conflict for change in changes):
                    found[proposal.id] = CHANGED
                elif all(c.before == c.after and c.source == c.path for c in changes):
                    found[proposal.id] = DONE
        elif proposal.action == "memory.add" and proposal.text and (newest or "") > proposal.time:
            nearest = table.nearest(store.cache.db, proposal.text, proposal.project, _NEAREST)
            if any(
                m.updated > proposal.time and already_says(m.text, proposal.text) for m in nearest
            ):
                found[proposal.id] = SAID
    return found
