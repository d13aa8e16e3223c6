"""The window: the welcome screen or one open space, and moving between them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from spacekeeper import desktop_menu
from spacekeeper.errors import SpaceError
from spacekeeper.space import Space
from spacekeeper.store import actors
from spacekeeper.ui import theme
from spacekeeper.ui.commands import Command, bind
from spacekeeper.ui.editing import ask_to_save
from spacekeeper.ui.session import Session
from spacekeeper.ui.shell import dialogs
from spacekeeper.ui.shell.opener import Opener
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.space_view import SpaceView
from spacekeeper.ui.shell.welcome import Welcome
from spacekeeper.ui.status import Status
from spacekeeper.ui.tasks import Tasks
from spacekeeper.ui.widgets.dialogs import Choice, below, show_menu
from spacekeeper.ui.widgets.notices import EmptyState


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, folder: Path | None = None) -> None:
        super().__init__()
        self.view: SpaceView | None = None
        self.tasks = Tasks(self)
        self._preferences = preferences
        self._may_close = False
        self._opener = Opener(self, self.tasks)
        self.welcome = Welcome()
        self._opening = EmptyState(
            "folder-open", "Opening…", "A large folder takes a while the first time."
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self._opening)
        self._stack.addWidget(self.welcome)
        self.setCentralWidget(self._stack)
        self.setWindowTitle("Spacekeeper")
        self.setAcceptDrops(True)
        self.setMinimumSize(theme.px(960), theme.px(600))
        self.resize(1280, 800)

        self._commands = [
            Command("New space…", partial(self._leave_for, self._opener.new_space)),
            Command("Open folder…", partial(self._leave_for, self._opener.choose_folder), "Ctrl+O"),
            Command("Try the demo", partial(self._leave_for, self._opener.demo)),
            Command("Preferences…", self._show_preferences, "Ctrl+,"),
            Command("Quit", self.close, "Ctrl+Q"),
        ]
        bind(self, self._commands)
        welcome = self.welcome
        for button, command in zip(
            (welcome.new, welcome.open, welcome.demo), self._commands, strict=False
        ):
            button.clicked.connect(lambda _checked=False, run=command.run: run())
        welcome.recent_chosen.connect(self._open_folder)
        welcome.add_to_menu.clicked.connect(self._add_to_menu)
        self._opener.began.connect(self._begin_opening)
        self._opener.opened.connect(self._show_space)
        self._opener.failed.connect(self._show_error)
        self.tasks.failed.connect(self._show_error)
        self.tasks.run("write", self, _first_look, partial(self._start, folder))

    def wait(self) -> None:
        """After closing: let the last writes end, and stopped jobs hand their files back."""
        self.tasks.stop()
        self.tasks.wait()

    def closeEvent(self, event: QCloseEvent) -> None:
        view = self.view
        if view and (view.unsaved() or view.session.running.own()) and not self._may_close:
            event.ignore()
            self._leave_for(self._close_anyway)
        else:
            self._close_space()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)
        if self.view:
            self.view.page.show_drag(event.isAccepted())

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        paths, address = _dragged(event)
        # The source is only ever read, whatever the file manager proposes.
        event.setDropAction(Qt.DropAction.CopyAction)
        is_copy = event.dropAction() == Qt.DropAction.CopyAction
        event.setAccepted(is_copy and bool(paths or (address and self.view)))

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        if self.view:
            self.view.page.show_drag(False)

    def dropEvent(self, event: QDropEvent) -> None:
        paths, address = _dragged(event)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.dragLeaveEvent(QDragLeaveEvent())
        if self.view and paths:
            self.view.take_dropped(paths)
        elif self.view:
            self.view.go_to("Skills", address)
        elif paths:
            self._open_folder(paths[0])

    def _start(self, folder: Path | None, found: tuple[str, bool, bool]) -> None:
        name, is_named, is_in_menu = found
        self.welcome.name.setText(name)
        self.welcome.naming.setVisible(not is_named)
        self.welcome.menu_row.setVisible(not is_in_menu)
        recent = self._preferences.recent
        self._show_welcome()
        if folder and not is_named:
            dialogs.ask_for_name(self, name, partial(self._name_and_open, folder))
        elif folder or recent:
            self._opener.open_folder(folder or Path(recent[0]))

    def _name_and_open(self, folder: Path, name: str) -> None:
        self.welcome.name.setText(name)
        self._open_folder(folder)

    def _open_folder(self, folder: Path) -> None:
        self._leave_for(partial(self._opener.open_folder, folder))

    def _leave_for(self, go: Callable[[], object]) -> None:
        def mind_jobs() -> None:
            if self.view and (jobs := self.view.session.running.own()):
                dialogs.ask_to_stop_jobs(self, jobs, go)
            else:
                go()

        if self.view and (titles := self.view.unsaved()):
            ask_to_save(self, titles, partial(self.view.save_all, mind_jobs), mind_jobs)
        else:
            mind_jobs()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def _begin_opening(self) -> None:
        name = self.welcome.name.text()
        if not self.welcome.naming.isHidden() and name.strip():
            self.welcome.naming.hide()
            self.tasks.run("write", self, partial(actors.name_person, name))
        self._close_space()
        self._stack.setCurrentWidget(self._opening)

    def _show_space(self, space: Space, status: Status) -> None:
        self._close_space()
        self._remember(self._preferences.having_opened(space.path))
        view = self.view = SpaceView(Session(space, status, self), self._commands)
        view.sidebar.space_button.clicked.connect(self._show_space_menu)
        view.sidebar.preferences.clicked.connect(self._show_preferences)
        self._stack.addWidget(view)
        self._stack.setCurrentWidget(view)
        self.setWindowTitle(f"{status.name} – Spacekeeper")

    def _close_space(self) -> None:
        if view := self.view:
            self.view = None
            view.stop()
            self._stack.removeWidget(view)
            view.setEnabled(False)

            def let_go(_result: object) -> None:
                view.deleteLater()
                view.session.deleteLater()

            self.tasks.run("write", self, view.session.finish, let_go)

    def _show_welcome(self) -> None:
        self.welcome.show_recent(self._preferences.recent)
        self.setWindowTitle("Spacekeeper")
        self._stack.setCurrentWidget(self.welcome)

    def _show_error(self, error: SpaceError) -> None:
        if self.view:
            self.view.show_error(error)
        else:
            self._show_welcome()
            self.welcome.error.show_message(error.message, "error")

    def _show_space_menu(self) -> None:
        assert self.view
        session = self.view.session
        others = [Path(f) for f in self._preferences.recent if f != str(session.space.path)]
        entries: list[Choice | None] = [(str(f), partial(self._open_folder, f)) for f in others]
        entries += [None, *(command.menu_entry for command in self._commands[:3]), None]
        entries += [c.menu_entry for c in self.view.own_commands() if c.name in ("Undo", "Redo")]
        folder = QUrl.fromLocalFile(session.space.path)
        entries.append(("Show this space’s folder", partial(QDesktopServices.openUrl, folder)))
        show_menu(self, below(self.view.sidebar.space_button), entries)

    def _show_preferences(self) -> None:
        dialogs.show_preferences(
            self,
            self.welcome.name.text(),
            self._preferences.appearance,
            rename=self._rename,
            set_appearance=self._set_appearance,
            add_to_menu=self._add_to_menu,
        )

    def _rename(self, name: str) -> None:
        def reopen(_result: None) -> None:
            self.welcome.name.setText(name)
            if self.view:
                self._open_folder(self.view.session.space.path)

        self.tasks.run("write", self, partial(actors.name_person, name), reopen)

    def _set_appearance(self, mode: theme.Mode) -> None:
        self._remember(replace(self._preferences, appearance=mode))
        theme.install(cast(QApplication, QApplication.instance()), mode)

    def _add_to_menu(self) -> None:
        def say(_entry: Path) -> None:
            self.welcome.menu_row.set_description("It is in your desktop’s menu now.")
            self.welcome.add_to_menu.hide()
            if self.view:
                self.view.session.said.emit("Added to your desktop’s menu", None)

        self.tasks.run("write", self, desktop_menu.add, say)

    def _remember(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.tasks.run("write", self, preferences.save)


def _dragged(event: QDropEvent) -> tuple[list[Path], str]:
    """The files, and a web address, which may be that of a repository of skills."""
    urls = event.mimeData().urls()
    address = next((url.toString() for url in urls if url.scheme() in ("http", "https")), "")
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()], address


def _first_look() -> tuple[str, bool, bool]:
    return actors.this_person().name, actors.is_person_named(), desktop_menu.is_added()
