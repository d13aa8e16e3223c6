"""Asking before a job, its transcript or its project is kept out. Undo does not reach these."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from spacekeeper.records.jobs.jobs import Job
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog


class Removal:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session = session
        self._parent = parent

    def delete_transcript(self, job: Job) -> None:
        if not job.size:
            self._session.said.emit("This job has no transcript", None)
            return
        self._ask(
            f"Delete the transcript of “{job.title}”?",
            "It can no longer be read, searched or learned from, and this cannot be undone. "
            "The summary, the list of what it got and the agent’s own copy stay.",
            ("Delete", "Deleted the transcript"),
            lambda: self._session.space.past_jobs.delete_transcript(job.id),
        )

    def exclude(self, job: Job) -> None:
        self._ask(
            f"Exclude “{job.title}”?",
            "The job, its transcript and its run file are removed, and it is not captured again. "
            "Its proposals stay, and this machine’s history keeps the run file’s earlier text.",
            ("Exclude", "Excluded the job"),
            lambda: self._session.space.past_jobs.exclude(job.id),
        )

    def exclude_project(self, job: Job) -> None:
        if not job.project:
            self._session.said.emit("This job’s transcript names no project", None)
            return
        self._ask(
            "Exclude this project?",
            f"No more jobs are captured in or below {job.project}. Those that are here stay.",
            ("Exclude", "Excluded the project"),
            lambda: self._session.space.past_jobs.exclude_project(job.project),
        )

    def _ask(
        self, title: str, text: str, words: tuple[str, str], work: Callable[[], object]
    ) -> None:
        action, deed = words
        choice = (action, lambda: self._session.settle(work, deed))
        dialog = Dialog(self._parent, title, [text], [choice])
        dialog.open()
        dialog.buttons[0].setFocus()
