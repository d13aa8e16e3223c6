"""Starting confirmed tasks, and resuming threads whose approval came after their job ended."""

from collections.abc import Iterator
from functools import partial

from spacekeeper.services.supervisor.duty import DueJob, DutyTurn


def start_allowed(turn: DutyTurn) -> Iterator[DueJob]:
    """Each is tried once, as a refusal would only be repeated."""
    runner = turn.space.runner
    jobs = {
        held.id: DueJob(held.title, held.thread, partial(runner.resume, held))
        for held in runner.resumable()
    }
    for start in runner.tasks.waiting():
        run = partial(runner.tasks.start, start.task)
        jobs[start.ticket] = DueJob(start.task, start.thread, run)
    yield from (job for key, job in jobs.items() if key not in turn.tried)
    turn.tried.update(jobs)
