"""What a duty is, what it is given, and what it can ask of the process that runs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.store import Store

if TYPE_CHECKING:
    from spacekeeper.records.jobs.jobs import Job, Jobs
    from spacekeeper.records.team.pending import Pending
    from spacekeeper.services.connect.connections import Connections
    from spacekeeper.services.learning.background_model import BackgroundModel
    from spacekeeper.services.learning.learning import Learning
    from spacekeeper.services.learning.past_jobs import PastJobs
    from spacekeeper.services.runner.progress import Watch
    from spacekeeper.services.runner.runner import Runner
    from spacekeeper.services.sync.sync import Sync
    from spacekeeper.services.tidy.tidy import Tidy
    from spacekeeper.store.review.inbox import Inbox

# The command line is `routine due`, and the worker is the one that hooks start.
Host = Literal["window", "command line", "worker", "mcp"]


class Areas(Protocol):
    """The parts of a `Space` that duties use."""

    @property
    def connections(self) -> Connections: ...
    @property
    def inbox(self) -> Inbox: ...
    @property
    def jobs(self) -> Jobs: ...
    @property
    def learning(self) -> Learning: ...
    @property
    def model(self) -> BackgroundModel: ...
    @property
    def past_jobs(self) -> PastJobs: ...
    @property
    def pending(self) -> Pending: ...
    @property
    def runner(self) -> Runner: ...
    @property
    def sync(self) -> Sync: ...
    @property
    def tidying(self) -> Tidy: ...
    def tend(self) -> None: ...
    def repack(self) -> bool: ...


@dataclass(frozen=True)
class DutyTurn:
    """What a duty works with."""

    host: Host
    space: Areas
    store: Store
    tried: set[object]  # Its own notes. They last until its next regular time, or a `try_again`.
    is_closing: Callable[[], bool] = bool  # Long work looks at this, and gives up.


@dataclass(frozen=True)
class DueJob:
    """An agent's job for the host to run and follow."""

    name: str
    thread: str  # Its id.
    run: Callable[[Watch], Job | str]


@dataclass(frozen=True)
class ModelWork:
    """Work that loads a model, which the window leaves to a command in a child process."""

    run: Callable[[Areas], Sequence[str]]  # Answers with warnings.
    command: tuple[str, ...]
    summary: Callable[[dict[str, Any]], str]  # Of the command's JSON.
    # Puts the command's failure where it is shown, or raises it.
    record_failure: Callable[[Areas, SpaceError], None] | None = None


@dataclass(frozen=True)
class Notice:
    """A line for the desktop's notifications."""

    text: str


# An error among them is one part's failure, which stops no other part.
Order = DueJob | ModelWork | Notice | SpaceError


@dataclass(frozen=True)
class Duty:
    """A row of the table. The times are seconds, and hold in the window, which stays open."""

    name: str
    run: Callable[[DutyTurn], Iterable[Order] | None]  # It does nothing unless there is cause.
    hosts: Collection[Host]
    first: float = math.inf
    every: float = math.inf
    after_change: float = math.inf  # Each further change puts it off again.
    needs_person: bool = False
    is_slow: bool = False  # No save may wait behind it.
