"""Starting the routines that are due."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.supervisor.duty import DueJob, DutyTurn, Order

if TYPE_CHECKING:
    from spacekeeper.records.jobs.jobs import Job
    from spacekeeper.services.runner.progress import Watch

_PATIENCE = 60


def start_due(turn: DutyTurn) -> Iterator[Order]:
    runs = turn.space.runner.routines
    for name in (status.routine.name for status in runs.due()):
        try:
            yield DueJob(name, runs.thread(name).id, partial(_run, turn, name))
        except SpaceError as error:
            yield SpaceError(error.code, f"{name}: {error.message}")


def _run(turn: DutyTurn, name: str, watch: "Watch") -> "Job | str":
    if turn.host == "window":
        # Nobody may be there to approve, and a held action waits in the Inbox either way.
        watch = replace(watch, patience=_PATIENCE)
    return turn.space.runner.routines.run(name, only_if_due=True, watch=watch)
