"""The Problems page: what `check` reports, each with what can be done about it."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import log
from spacekeeper.base.system.state_files import DAMAGED_STATE
from spacekeeper.services.learning.stoppage import STOPPED
from spacekeeper.store.care.health import Report
from spacekeeper.store.core.change import Outcome, Problem
from spacekeeper.store.core.copies import CONFLICT_COPY
from spacekeeper.store.core.losses import VANISHED
from spacekeeper.store.core.recovery import UNREADABLE
from spacekeeper.store.secrets.own import MISSING
from spacekeeper.ui.parts.settings import secrets
from spacekeeper.ui.session.page import Page, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Choice, Command
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, horizontal, replace_contents, row
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Banner, EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.text_editor import TextEditor

_ALL_WELL = "Files that cannot be read, tampered logs and quarantined secrets are listed here."


class ProblemsPage(Page):
    title = "Problems"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Problem | None = None
        self._damage: list[Problem] = []  # Only a full check finds these.
        self._reads = session.latest(self)
        header = PageHeader(self.title)
        self.check = Button("Check everything", icon="refresh-cw", run=self._check)
        copy = Button("Copy diagnostics", icon="copy", run=self._copy_diagnostics)
        header.add_action(copy, self.check)
        self.list = RowList("Problems")
        self.list.current_key_changed.connect(self._show_current)
        self._path, self.message = ElidedLabel("", "title"), Banner()
        self._remedies = horizontal(gap=8)
        self.cleaned = TextEditor("The file with its secrets masked", read_only=True)
        self._preview = column(label("As it would come back cleaned", "group"), self.cleaned, gap=8)
        remedies = row(self._remedies, None)
        parts = (self._path, self.message, remedies, (column(self._preview), 1))
        detail = column(*parts, margins=(32, 24, 32, 0), gap=16)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState("circle-check", "No problems", _ALL_WELL))
        self._body.addWidget(list_and_detail(column(8, self.list), detail))
        column(header, (self._body, 1), on=self)
        session.status_changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("Check everything", self._check),
            Command("Copy diagnostics", self._copy_diagnostics),
        ]

    def panes(self) -> list[QWidget]:
        return [self.list, self.check]

    def reload(self) -> None:
        report = self.session.status.report
        problems = [*report.problems, *report.warnings, *self._damage]
        self._body.setCurrentIndex(bool(problems))
        self.list.show_rows(list({_key(problem): problem for problem in problems}.values()), _row)
        self._show_current()

    def _copy_diagnostics(self) -> None:
        copy = partial(self.session.copy, said="Copied the log, which holds none of your text")
        self.session.tasks.run("read", self, log.diagnostics, copy)

    def _show_current(self) -> None:
        problem = self.list.current_item()
        if problem is None or problem == self._shown:
            return
        self._shown = problem
        self._path.setText(problem.path)
        self.message.show_message(problem.message, "warn")
        replace_contents(self._remedies, [Button(t, run=run) for t, run in self._choices(problem)])
        self.cleaned.set_text("")
        self._preview.setVisible(problem.code == "quarantined")
        if problem.code == "quarantined":
            cleaned = partial(self.session.space.secrets.cleaned_text, problem.id)
            self._reads.run(cleaned, self.cleaned.set_text)

    def _choices(self, problem: Problem) -> list[Choice]:
        session, space = self.session, self.session.space
        if problem.code == "quarantined":
            back = partial(space.secrets.bring_back, problem.id)
            return [
                ("Bring it back cleaned", partial(session.change, back)),
                (
                    "False alarm: bring it back whole",
                    partial(session.change, partial(back, false_alarm=True)),
                ),
                ("Delete…", partial(self._ask_to_delete, problem)),
            ]
        if problem.code == STOPPED:
            return [
                ("Try again", self._writing(space.model.try_again)),
                ("Open settings", partial(session.page_wanted.emit, "Settings", "")),
            ]
        if problem.code == MISSING:
            return secrets.remedies(self, session, problem.path)
        if problem.code == VANISHED:
            put_back = partial(space.health.put_back_loss, problem.id)
            confirm = partial(session.change, partial(space.health.confirm_loss, problem.id))
            return [("Put them back", self._writing(put_back)), ("Confirm the deletion", confirm)]
        folder = QUrl.fromLocalFile((space.path / problem.path).parent)
        choices: list[Choice] = [("Show its folder", partial(QDesktopServices.openUrl, folder))]
        if problem.code == CONFLICT_COPY:
            merge = partial(space.documents.merge_copy, problem.path)
            choices.insert(0, ("Merge it…", partial(session.write, self, merge, self._show_merged)))
        elif problem.code in UNREADABLE:
            choices.insert(0, ("Start a new history…", session.repair_wanted.emit))
        elif problem.code == DAMAGED_STATE and not problem.id:
            choices.insert(0, ("Set it aside", self._writing(space.health.set_damaged_state_aside)))
        elif problem.id:
            choices.append(("Dismiss", self._writing(partial(space.health.dismiss, problem.id))))
        elif problem.code == "secret" and problem not in self._damage:
            allow = partial(space.secrets.allow_file, problem.path)
            choices.append(("False alarm", self._writing(allow)))
        return choices

    def _show_merged(self, outcome: Outcome) -> None:
        if outcome.status == "proposed":
            self.session.refresh_status(partial(self.session.page_wanted.emit, "Inbox", outcome.id))
        else:
            self.session.said.emit("It held nothing new, and was moved to .space/kept", None)

    def _writing(self, work: Callable[[], object]) -> Callable[[], None]:
        return partial(self.session.settle, work)

    def _ask_to_delete(self, problem: Problem) -> None:
        delete = self._writing(partial(self.session.space.secrets.discard, problem.id))
        text = "The quarantine holds the only copy of this text, and this cannot be undone."
        Dialog(self, f"Delete {problem.path}?", [text], [("Delete", delete)]).open()

    def _check(self) -> None:
        self.check.setEnabled(False)
        self.session.write(self, self.session.space.health.check, self._checked, self._failed)

    def _checked(self, report: Report) -> None:
        self.check.setEnabled(True)
        self._damage = list(report.found_by_check)
        self.session.said.emit("Checked every file, the log and history", None)
        self.session.refresh_status()

    def _failed(self, error: SpaceError) -> None:
        self.check.setEnabled(True)
        self.session.tasks.failed.emit(error)


def _key(problem: Problem) -> str:
    return f"{problem.code} {problem.id} {problem.path}"


def _row(problem: Problem) -> Row:
    icon = (
        "shield-alert" if problem.code in ("quarantined", "secret", MISSING) else "triangle-alert"
    )
    title = PurePath(problem.path).name if problem.code == DAMAGED_STATE else problem.path
    return Row(_key(problem), title, problem.message, icon)
