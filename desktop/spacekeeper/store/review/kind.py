"""What sets one kind of proposal apart. `catalog.py` lists the kinds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal


@dataclass(frozen=True)
class Questions:
    """Proposals that are this machine's and no file. Each must be seen to be allowed."""

    waiting: Callable[[Store], Sequence[Proposal]]
    answer: Callable[[Store, str, bool], Outcome]  # Given its id, and whether it is allowed.


@dataclass(frozen=True)
class ProposalKind:
    """A kind of proposal. One that only writes the files that it holds needs only a name."""

    name: str
    headline: str = ""  # In place of one such as "New memory".
    yes: str = "Apply"
    no: str = "Reject"  # Empty for what is only to be seen.
    goes_into: str = ""  # The file that gains its words, where it holds no files.
    # Of the Change that applies one alone. `reason` is formatted with `proposal`.
    action: str = "proposal.apply"
    reason: str = ""
    keeps_reason: bool = False  # Its history is read for reasons, so the proposer's goes along.
    # Told whether it is applied, just before that lands. It may add to the draft, or refuse.
    settle: Callable[[Store, Proposal, bool, Draft], None] | None = None
    # Told of the files that a proposal of any kind has changed, to add what none may hold.
    finish: Callable[[Store, Proposal, Sequence[FileChange], Draft], None] | None = None
    # Checks a person's own words for one that holds no files. Without it they cannot be edited.
    reword: Callable[[Store, str], str] | None = None
    questions: Questions | None = None
    # Whether it is in this person's Inbox. Without this, it is in everyone's.
    is_for: Callable[[Store, Proposal], bool] | None = None
    news: str = ""  # The desktop's notification of a new one. Without it there is none.
