"""Where each file that a job changed went, and why any was rejected."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from spacekeeper.records.jobs.jobs import Job, RejectedFile, WrittenFile
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.parts.links import open_file, open_link
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, Icon, label
from spacekeeper.ui.widgets.layout import column, row, vertical

_OWNERS = {
    "agent": "the Agent root",
    "space": "the space",
    "user": "your User root",
    "thread_notes": "the thread’s notes",
}
_AT_FIRST, _AT_A_TIME = 6, 20


class WriteBack(QFrame):
    """Rejections come first, as they are the ones that need a person."""

    def __init__(self, session: Session, job: Job) -> None:
        super().__init__()
        self._session, self._job = session, job
        self._left: list[RejectedFile | WrittenFile] = [*job.rejected, *job.written]
        self.setProperty("card", True)
        proposed = sum(file.status == "proposed" for file in job.written)
        counts = {
            "saved": len(job.written) - proposed,
            "proposed": proposed,
            "rejected": len(job.rejected),
        }
        summary = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        self._rows, self._more = vertical(gap=2), LinkButton(run=partial(self._add, _AT_A_TIME))
        heading = label(f"Files: {summary}", "group")
        column(heading, self._rows, self._more, margins=(14, 10, 10, 8), gap=4, on=self)
        self._add(_AT_FIRST)

    def _add(self, count: int) -> None:
        shown, self._left = self._left[:count], self._left[count:]
        for file in shown:
            line = self._rejected(file) if isinstance(file, RejectedFile) else self._written(file)
            self._rows.addWidget(line)
        self._more.setText(f"Show more of the other {len(self._left):,}")
        self._more.setVisible(bool(self._left))

    def _written(self, file: WrittenFile) -> QWidget:
        session, job, is_proposed = self._session, self._job, file.status == "proposed"
        owner = _OWNERS.get(file.owner, file.owner)
        link = LinkButton(f"Proposed for {owner}" if is_proposed else f"Saved to {owner}")
        link.setAccessibleDescription(file.path)

        def follow() -> None:
            if not is_proposed:
                open_link(session, file.path, "", job.thread)
            elif any(proposal.id == file.proposal for proposal in session.status.proposals):
                session.page_wanted.emit("Inbox", file.proposal)
            else:
                session.said.emit("That proposal has been decided", None)

        link.clicked.connect(follow)
        mark = Icon("inbox", "accent", 14) if is_proposed else Icon("check", "added", 14)
        return row(mark, (ElidedLabel(reveal(file.path), "path"), 1), link, gap=8)

    def _rejected(self, file: RejectedFile) -> QWidget:
        parts = [Icon("circle-slash", "warn", 14), (ElidedLabel(reveal(file.path), "path"), 1)]
        keep = LinkButton("Keep as artifact", run=lambda: self._session.change(work, show_kept))
        opener = LinkButton("Kept: open it")
        keep.setAccessibleDescription(file.path)
        top = row(*parts, keep, opener, gap=8)  # type: ignore[arg-type]
        keep.setVisible(file.can_keep)
        opener.hide()

        def show_kept(outcome: Outcome) -> None:
            if isValid(keep):
                keep.hide()
                opener.show()
                opener.clicked.connect(lambda: open_file(self._session, outcome.id))

        work = partial(self._session.space.runner.keep, self._job.id, file.path)
        reason = column(label(file.reason, "warn", wrap=True), margins=(22, 0, 0, 4))
        return column(top, reason)
