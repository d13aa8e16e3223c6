"""`space.runner.tasks`: starting agents on confirmed tasks, and keeping the board in step."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.tasks.board import Board, line_and_details
from spacekeeper.records.tasks.confirmations import Ticket
from spacekeeper.records.tasks.task import DONE, OPEN, PATH, RUNNING, Task, in_state
from spacekeeper.records.threads import table
from spacekeeper.records.threads.record import Message
from spacekeeper.records.threads.threads import Threads
from spacekeeper.services.runner.live_job import UNWATCHED, StartJob
from spacekeeper.services.runner.progress import JobProgress, Watch
from spacekeeper.services.runner.running_task import RunningTask
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.store import Store

# A held job has its action in the Inbox, and goes on once that is approved.
_ENDINGS = {"failed": "failed", "cancelled": "stopped"}


class Start(NamedTuple):
    """A confirmed task that has yet to start."""

    task: str
    thread: str  # Its id.
    ticket: str  # Another for each confirmation.


class TaskRuns:
    def __init__(self, store: Store, start_job: StartJob, pull_record: Callable[[], str]) -> None:
        self._store, self._start_job, self._pull_record = store, start_job, pull_record
        self._board, self._threads = Board(store), Threads(store)

    def waiting(self) -> list[Start]:
        """Those confirmed on this machine. One that has no thread is given its own."""
        if not self._board.confirmations.tickets():
            return []
        with self._store.writing():
            return [Start(task.id, self._thread(task, t), t.id) for task, t in self._ready()]

    def start(self, task_id: str, watch: Watch = UNWATCHED) -> Job:
        """Of all who try, in any process, one succeeds."""
        self._store.actor.require_person("start a job")
        # A teammate may have started or cancelled it. The job repeats any warning.
        self._pull_record()
        with self._store.writing():
            task, ticket = self._confirmed(task_id)
            thread = self._thread(task, ticket)
        return self._start_job(task.agent, thread, lambda: self._take(task, thread), watch)

    def held_in(self, thread: str) -> str:
        """The task of the thread's last job that ended waiting for a person; empty if none."""
        messages = {message.path: message for message in self._threads.messages(thread)}
        held = [message for message in messages.values() if message.ending == "held"]
        return request.about if held and (request := messages.get(held[-1].about)) else ""

    def note_begun(self, progress: JobProgress) -> RunningTask | None:
        # A board that cannot be written is listed as a problem, and must not cost the job.
        with suppress(SpaceError), self._board.changing() as draft:
            if (task := self._task_of(progress)) and not task.is_finished:
                thread = self._threads.get(progress.thread).name
                line = in_state(task.written, RUNNING).having(thread=thread, run="")
                self._board.draft_line(draft, task, line)
                self._board.land(draft, task, "start", "Started the task", by=SUPERVISOR)
                return RunningTask(self._store, task.id, progress.agent)
        return None

    def note_ended(self, progress: JobProgress, job: Job) -> None:
        """A task that was not finished is open again, and starts only if confirmed again."""
        with self._board.changing() as draft:
            if task := self._task_of(progress):
                line = task.written.having(run=job.run)
                if task.state == RUNNING:
                    line = in_state(line, DONE if job.state == "done" else OPEN)
                    line = line.having(ended=_ENDINGS.get(job.state, ""))
                self._board.draft_line(draft, task, line)
                deed, how = "The job of the task", f" is {job.state}"
                self._board.land(draft, task, "end", deed, how, by=SUPERVISOR)

    def _ready(self) -> list[tuple[Task, Ticket]]:
        self._store.catch_up([PATH])
        tasks = {task.seal: task for task in self._board.list(OPEN)}
        tickets = self._board.confirmations.tickets()
        for ticket in tickets:
            # Or an edit that brought the old line back could choose when it starts.
            if ticket.seal not in tasks:
                self._board.confirmations.use_up(ticket.seal)
        return [(tasks[ticket.seal], ticket) for ticket in tickets if ticket.seal in tasks]

    def _confirmed(self, task_id: str) -> tuple[Task, Ticket]:
        for task, ticket in self._ready():
            if task.id == task_id:
                return task, ticket
        raise SpaceError(
            "not_confirmed", "It has started already, or nobody has confirmed it on this machine."
        )

    def _thread(self, task: Task, ticket: Ticket) -> str:
        if not (thread := self._threads.find(ticket.thread)):
            thread = self._threads.get(self._threads.new(task.text or task.id, [task.agent]).id)
            self._board.confirmations.keep(replace(ticket, thread=thread.name))
        return thread.id

    def _take(self, wanted: Task, thread: str) -> Message:
        """Use up the ticket, and answer with the message that asks exactly what was confirmed."""
        with self._store.writing():
            task, _ = self._confirmed(wanted.id)
            if task.seal != wanted.seal:
                raise SpaceError("conflict", "The task was changed as it was about to start.")
            asked = (
                message
                for message in self._threads.messages(thread)
                if message.about == task.id
                and line_and_details(message.text) == (task.text, task.details)
            )
            message = next(asked, None) or self._threads.post(
                thread, task.request, to=[task.agent], about=task.id
            )
            self._board.confirmations.use_up(task.seal)
            return message

    def _task_of(self, progress: JobProgress) -> Task | None:
        requests = table.messages(self._store.cache.db, "WHERE path = ?", progress.about)
        return self._board.find(requests[0].about) if requests and requests[0].about else None
