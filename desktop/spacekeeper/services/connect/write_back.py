"""A connected agent's own edits, handed to the rules."""

from collections.abc import Sequence

from spacekeeper.context.writeback.agent_edits import describe
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submit import propose


def file_if_it_waits(
    store: Store, agent: str, edits: Sequence[Edit], *, job: str = "", wait: bool = False
) -> Change | None:
    """The Change, if it may land at once; else it is filed as a proposal. It raises if refused."""
    change, summary, waits = describe(store, Actor.agent(agent), edits, job)
    if waits or wait:
        propose(store, [(change, summary)])
        return None
    store.check_contents(change)
    return change
