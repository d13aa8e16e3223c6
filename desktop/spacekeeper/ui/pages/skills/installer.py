"""Installing and updating, one at a time, with progress and Cancel."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.installer import Installed, OnClash
from spacekeeper.records.skills.names import called
from spacekeeper.records.skills.personal import Original
from spacekeeper.records.skills.survey import FoundSkill, Survey
from spacekeeper.records.skills.updates import PendingUpdate, UpdateCheck
from spacekeeper.services.sync.progress import ProgressStep
from spacekeeper.ui.pages.skills import install_dialogs
from spacekeeper.ui.pages.skills.library_dialogs import ask_to_move_aside
from spacekeeper.ui.pages.skills.report import InstallReport, summary
from spacekeeper.ui.pages.skills.updates import ShownUpdate, ask_which_updates, shown_updates
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import Inset

Result = TypeVar("Result")
_Checked = tuple[UpdateCheck, list[ShownUpdate]]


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

    def check_updates(self, name: str = "") -> None:
        """Of one skill, or of all."""
        skills, report, cancel = (
            self._session.space.skills,
            self._working.report,
            self._is_cancelled,
        )

        def note(done: int, total: int, at: str) -> None:
            report(ProgressStep(f"Checking the source of {at}", done, total))

        def check() -> _Checked:
            found = skills.check_updates([name] if name else [], progress=note, cancel=cancel)
            return found, shown_updates(skills, found)

        self._queue("Checking for updates", check, self._offer_updates)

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
        elif len(found) == 1 and not always_ask:
            self._run("Comparing", partial(self._compare, found), partial(self._offer_over, survey))
        else:
            dialog = install_dialogs.ask_which(self, found, partial(self._install_many, survey))
            self._ask(dialog, partial(self._decline, survey))

    def _offer_over(self, survey: Survey, checked: _Checked) -> None:
        install = partial(self._install, survey)
        dialog = install_dialogs.ask_about_clash(self, survey.found[0], install, checked[1])
        self._ask(dialog, partial(self._decline, survey))

    def _offer_updates(self, checked: _Checked) -> None:
        check, updates = checked
        if check.failed:
            title = f"{counted(len(check.failed), 'skill')} could not be checked"
            self.report.show_lines(title, check.failed, "warn")
        if updates:
            self._ask(ask_which_updates(self, updates, self._take_updates), self._next)
            return
        if check.current:
            verb = "is" if len(check.current) == 1 else "are"
            self._session.said.emit(f"{called(check.current)} {verb} up to date", None)
        elif not check.failed:
            self._session.said.emit("No skill has a source to check", None)
        self._next()

    def _ask(self, dialog: Dialog, declined: Callable[[], object]) -> None:
        dialog.rejected.connect(declined)
        self._session.stopping.connect(dialog.reject)
        dialog.open()

    def _compare(self, found: Sequence[FoundSkill]) -> _Checked:
        skills = self._session.space.skills
        check = skills.compare_found(found)
        return check, shown_updates(skills, check)

    def _take_updates(self, chosen: Sequence[PendingUpdate]) -> None:
        skills, cancel, note = self._session.space.skills, self._is_cancelled, self._note_progress

        def take() -> Installed:
            return skills.take_updates(chosen, progress=note, cancel=cancel)

        self._run("Updating", take, self._report_install)

    def _install_many(self, survey: Survey, chosen: Sequence[FoundSkill], answer: OnClash) -> None:
        """Those that would update a skill are shown first."""
        over = [found for found in chosen if found.clash and answer == "update"]

        def go_on(checked: _Checked) -> None:
            self._waiting.appendleft(partial(self._offer_updates, checked))
            self._install(survey, [found for found in chosen if not found.clash], "skip")

        if over:
            self._run("Comparing", partial(self._compare, over), go_on)
        else:
            self._install(survey, chosen, answer)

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
        if result.revision or not (result.refused or self._waiting):
            # Each update is a change of its own, so one Undo would not take back several.
            is_one = result.installed != result.updated or len(result.updated) < 2
            self._session.said.emit(summary(result), result.revision if is_one else None)
        self.report.show_install(result)
        if result.installed:
            self.installed.emit(result.installed[0])
        new = [name for name in result.installed if name not in result.updated]
        find = partial(self._session.space.skills.originals, new) if new else list
        self._session.tasks.run("read", self, find, self._offer_to_move, self._fail)

    def _offer_to_move(self, originals: list[Original]) -> None:
        if clashing := [original for original in originals if not original.backup]:
            dialog = ask_to_move_aside(self, self._session, clashing)
            dialog.accepted.connect(self._next)
            self._ask(dialog, self._next)
        else:
            self._next()

    def _fail(self, error: SpaceError) -> None:
        if error.code == "cancelled":
            self._session.said.emit("Cancelled", None)
        else:
            self.report.show_lines("That could not be done", error.message.splitlines(), "error")
        self._next()
