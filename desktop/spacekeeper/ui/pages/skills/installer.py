"""Installing and updating, one at a time, with progress and Cancel."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.installer import Installed, OnClash
from spacekeeper.records.skills.survey import FoundSkill, Survey
from spacekeeper.services.sync.progress import ProgressStep
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.pages.skills import install_dialogs
from spacekeeper.ui.pages.skills.report import InstallReport, summary
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import BannerKind, Inset

Result = TypeVar("Result")


class Installer(QWidget):
    installed = Signal(str)  # The first of those that came.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._waiting: deque[Callable[[], object]] = deque()
        self._is_busy = False
        self.report, self._working = InstallReport(), ProgressRow(session)
        self._working.setContentsMargins(20, 10, 20, 10)
        self._is_cancelled = self._working.is_cancelled
        column(self._working, Inset(self.report), on=self)

    def ask(self, address: str = "") -> None:
        install_dialogs.ask_for_source(self, self.look_at, self._look_in_agents, address)

    def look_at(self, sources: Sequence[str]) -> None:
        survey = partial(self._session.space.skills.survey, sources, cancel=self._is_cancelled)
        self._queue("Looking for skills", survey, self._offer)

    def update_skill(self, name: str) -> None:
        update = partial(self._session.space.skills.update, name, cancel=self._is_cancelled)
        self._queue(f"Updating {name}", update, partial(self._report_update, name))

    def _look_in_agents(self) -> None:
        look = self._session.space.skills.skills_in_agent_folders
        self._queue("Looking for skills", look, partial(self._offer, always_ask=True))

    def _queue(
        self, doing: str, work: Callable[[], Result], done: Callable[[Result], object]
    ) -> None:
        self._waiting.append(partial(self._run, doing, work, done))
        if not self._is_busy:
            self.report.hide()
            self._next()

    def _next(self) -> None:
        self._is_busy = bool(self._waiting)
        if self._waiting:
            self._waiting.popleft()()

    def _run(
        self, doing: str, work: Callable[[], Result], done: Callable[[Result], object]
    ) -> None:
        self._working.run(self._session.tasks, lambda _progress: work(), done, self._fail, doing)

    def _note_progress(self, done: int, total: int, name: str) -> None:
        doing = f"Installing {name} ({done + 1:,} of {total:,})" if name else "Finishing"
        self._working.report(ProgressStep(doing, done, total))

    def _offer(self, survey: Survey, *, always_ask: bool = False) -> None:
        found = survey.found
        if self._is_cancelled():
            self._decline(survey)
        elif not found and not survey.refused:
            self.report.show_lines("There are no skills in your agents’ folders", [], "info")
            self._decline(survey)
        elif not found or (len(found) == 1 and not found[0].clash and not always_ask):
            self._install(survey, found, "skip")
        else:
            install = partial(self._install, survey)
            if len(found) == 1 and not always_ask:
                dialog = install_dialogs.ask_about_clash(self, found[0], install)
            else:
                dialog = install_dialogs.ask_which(self, found, install)
            dialog.rejected.connect(partial(self._decline, survey))
            self._session.stopping.connect(dialog.reject)
            dialog.open()

    def _decline(self, survey: Survey) -> None:
        threading.Thread(target=survey.close).start()  # Also once the session has stopped.
        self.report.show_install(Installed(refused=survey.refused))
        self._next()

    def _install(self, survey: Survey, chosen: Sequence[FoundSkill], on_clash: OnClash) -> None:
        skills, progress, cancel = (
            self._session.space.skills,
            self._note_progress,
            self._is_cancelled,
        )

        def install() -> Installed:
            with survey:
                result = skills.install(chosen, on_clash=on_clash, progress=progress, cancel=cancel)
            result.refused += survey.refused
            return result

        self._run("Installing", install, self._report_install)

    def _report_install(self, result: Installed) -> None:
        if result.revision or not result.refused:
            self._session.said.emit(summary(result), result.revision)
        self.report.show_install(result)
        if result.installed:
            self.installed.emit(result.installed[0])
        self._next()

    def _report_update(self, name: str, outcome: Outcome) -> None:
        said = f"Updated {name}" if outcome.revision else f"{name} is up to date"
        self._session.said.emit(said, outcome.revision)
        if outcome.revision:
            kind: BannerKind = "warn" if outcome.warnings else "info"
            self.report.show_lines(said, outcome.warnings, kind, name)
        self._next()

    def _fail(self, error: SpaceError) -> None:
        if error.code == "cancelled":
            self._session.said.emit("Cancelled", None)
        else:
            self.report.show_lines("That could not be done", error.message.splitlines(), "error")
        self._next()
