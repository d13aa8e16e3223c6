"""One connection: what it last did, what it waits for, and what went wrong."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QWidget

from spacekeeper.adapters.agents.connector import Approval
from spacekeeper.services.connect.health import ConnectionHealth, Trouble
from spacekeeper.ui.parts.job_wording import HEALTH
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import IconButton, LinkButton
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel, Icon, label
from spacekeeper.ui.widgets.layout import column, horizontal, replace_contents, row, vertical
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.wording import ago, sentence_case


class ConnectionCard(QFrame):
    def __init__(self, session: Session, choices: Sequence[Choice]) -> None:
        """The first of `choices` connects again."""
        super().__init__()
        self.setProperty("card", True)
        self._session, self._connect_again = session, choices[0]
        self._shown: ConnectionHealth | None = None
        self._title, self._project = label("", "card"), ElidedLabel("", "meta")
        self._state = horizontal()
        self.more = IconButton("ellipsis", "More")
        self.more.opens(lambda: choices)
        words = column(row(self._title, self._state, None, gap=8), self._project, gap=3)
        self._brief, self._capture, self._skills = label(), label(), label()
        self._job = LinkButton("Open the job", run=self._open_job)
        self._used = label()
        facts = (
            _fact("Memory last given", self._brief),
            _fact("Last job captured", row(self._capture, self._job, None, gap=8)),
            _fact("Skills", self._skills),
        )
        self._notes = vertical(gap=10)
        head = row((words, 1), self.more, margins=(16, 12, 12, 12), gap=8)
        self._of_jobs = row(*((fact, 1) for fact in facts), margins=(16, 12, 16, 14), gap=16)
        self._of_chats = row(_fact("Last used", self._used), margins=(16, 12, 16, 14))
        column(head, hairline(), self._of_jobs, self._of_chats, self._notes, on=self)

    def show_health(self, health: ConnectionHealth) -> None:
        old, self._shown = self._shown, health
        self._title.setText(health.title)
        self._project.setText("All its chats" if health.per_user else health.project)
        self._of_jobs.setVisible(not health.per_user)
        self._of_chats.setVisible(health.per_user)
        self._used.setText(_when(health.last_used))
        self.more.setAccessibleName(f"More for {health.title} in {health.project}")
        self._brief.setText(_when(health.last_brief))
        self._capture.setText(_when(health.last_capture))
        self._job.setVisible(bool(health.last_job))
        self._skills.setText(f"{len(health.skills):,} copied" if health.skills else "None yet")
        # Built anew only when they differ, so that the focus stays where it is.
        if old is None or _notable(old) != _notable(health):
            notes = [*map(_step, _open_steps(health)), *map(self._error, health.errors)]
            if health.skipped_skills:
                names = ", ".join(health.skipped_skills)
                text = f"Not copied, as the project has its own by the same name: {names}."
                notes.append(label(text, "meta", wrap=True))
            if health.left_skills:
                names = ", ".join(health.left_skills)
                text = f"No longer given, but their folders hold files of yours: {names}."
                notes.append(label(text, "meta", wrap=True))
            badges = [Badge(*HEALTH[health.state])]
            if health.per_user and health.state == "ready":
                badges = [Badge("Not used yet", "neutral")]
                text = f"Restart {health.title}, then ask it to get your memory from Spacekeeper."
                notes.append(label(text, "meta", wrap=True))
            badges += [Badge("Untested", "neutral")] if health.untested else []
            replace_contents(self._state, badges)
            replace_contents(self._notes, notes)
            self._notes.setContentsMargins(16, 0, 16, 14 if notes else 0)

    def _error(self, error: Trouble) -> QWidget:
        banner = Banner(f"{error.message} {error.fix}", "warn")
        if error.code in ("config_changed", "no_program", "bad_config"):
            banner.add_action(*self._connect_again)
        return banner

    def _open_job(self) -> None:
        if self._shown and self._shown.last_job:
            self._session.page_wanted.emit("Jobs", self._shown.last_job)


def _notable(health: ConnectionHealth) -> object:
    errors = [error.message for error in health.errors]
    return health.state, health.approvals, errors, health.skipped_skills, health.left_skills


def _open_steps(health: ConnectionHealth) -> Sequence[Approval]:
    """Steps that are done are shown until the connection has been seen to work."""
    return () if health.last_brief and health.state != "needs_approval" else health.approvals


def _step(step: Approval) -> QWidget:
    icon = Icon("circle-check", "accent") if step.done else Icon("circle-alert", "warn")
    how = label("Done" if step.done else step.how, "meta", wrap=True)
    return row(icon, (column(label(step.title, "strong"), how, gap=2), 1), gap=10)


def _fact(title: str, value: QWidget) -> QWidget:
    return column(label(title, "meta"), value, None, gap=3)


def _when(time: str | None) -> str:
    return sentence_case(ago(time)) if time else "None yet"
