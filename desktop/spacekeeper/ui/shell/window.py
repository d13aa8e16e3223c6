"""The window: the welcome screen or one open space, and moving between them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSize, QUrl, Signal
from PySide6.QtGui import QCloseEvent, QDesktopServices
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from spacekeeper import desktop_menu
from spacekeeper.base.errors import SpaceError
from spacekeeper.space import Space
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.known_spaces import KnownSpace
from spacekeeper.store.core import actors
from spacekeeper.store.core.recovery import DAMAGED
from spacekeeper.store.secrets import scanner
from spacekeeper.ui import theme
from spacekeeper.ui.editing.conflicts import ask_to_save
from spacekeeper.ui.session.first_reading import Wanted
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.session.status import Status
from spacekeeper.ui.session.tasks import Tasks
from spacekeeper.ui.shell import dialogs
from spacekeeper.ui.shell.drops import DropWindow
from spacekeeper.ui.shell.one_window import OneWindow
from spacekeeper.ui.shell.opener import Opener
from spacekeeper.ui.shell.palette import Palette
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.space_view import SpaceView
from spacekeeper.ui.shell.tray import Tray
from spacekeeper.ui.shell.welcome import Welcome
from spacekeeper.ui.widgets.commands import Choice, Command, bind
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.rows import Row

if TYPE_CHECKING:
    from spacekeeper.ui.shell.setup_screen import SetupScreen

_FIRST_SIZE, _ROOM_FOR_THE_FRAME = QSize(1280, 800), QSize(0, 40)


class Window(DropWindow):
    finished = Signal()  # It has closed, and not only into the tray.

    def __init__(
        self, preferences: Preferences, folder: Path | None = None, one: OneWindow | None = None
    ) -> None:
        super().__init__()
        theme.dress(self)
        self.tasks = Tasks(self)
        self._preferences, self._one = preferences, one
        self._may_close = False
        self._opener, self.tray = Opener(self, self.tasks), Tray(self)
        opener = self._opener
        self._openings = [
            Command("Set up…", partial(self._leave_for, self._show_setup)),
            Command("New space…", partial(self._leave_for, opener.new_space)),
            Command("Open folder…", partial(self._leave_for, opener.choose_folder), "Ctrl+O"),
            Command("Clone a space…", partial(self._leave_for, opener.clone)),
            Command("Restore a backup…", partial(self._leave_for, opener.restore)),
            Command("Try the demo", partial(self._leave_for, opener.demo)),
        ]
        self.welcome = Welcome(self._openings, self._add_to_menu, self.open_folder)
        slow = EmptyState("folder-open", "Opening…", "A large folder takes a while the first time.")
        self._opening = column((slow, 1), column(self._opener.working, margins=(200, 0, 200, 80)))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._opening)
        self._stack.addWidget(self.welcome)
        self._setup = Lazy(self._setup_screen, self._stack)
        self._wanted: Wanted | None = None  # By set-up, once its space is open.
        self._dropped: list[Path] = []  # On the welcome screen. Set-up makes a space for them.
        self.setCentralWidget(self._stack)
        self.setWindowTitle("Spacekeeper")
        self.setMinimumSize(theme.px(960), theme.px(600))
        if not self.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode())):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _ROOM_FOR_THE_FRAME))

        self._switch = Command("Switch space…", self._show_switcher, "Ctrl+Shift+O")
        self._commands = [
            self._switch,
            *self._openings,
            Command("Quit", self.quit, "Ctrl+Q"),
        ]
        bind(self, self._commands)
        opener.began.connect(self._begin_opening)
        opener.opened.connect(self._show_space)
        opener.failed.connect(self._show_error)
        self.tray.page_wanted.connect(self._come_forward)
        self.tray.quit_wanted.connect(self.quit)
        if one:
            one.knocked.connect(self._come_forward)
        self.tasks.failed.connect(self._show_error)
        self.tasks.run("write", self, _first_look, partial(self._start, folder))

    def wait(self) -> None:
        """After closing: let the last writes end, and stopped jobs hand their files back."""
        self.tasks.stop()
        self.tasks.wait()

    def quit(self) -> None:
        self._leave_for(self._close_for_good)

    def close_unasked(self) -> None:
        """Nobody is there to ask, so all that is unsaved is kept for the next start."""
        if self.view:
            self.view.session.drafts.close(given_up=None)
        self._close_for_good()

    def open_folder(self, folder: Path) -> None:
        def go() -> None:
            if self._one is None or self._one.claim(folder):
                self._opener.open_folder(folder)

        self._leave_for(go)

    def take_with_no_space(self, paths: list[Path]) -> None:
        def go_on(is_folder: bool) -> None:
            if is_folder:
                self.open_folder(paths[0])
            else:
                self._show_setup(paths)

        self.tasks.run("read", self, partial(_is_a_folder, paths[0]), go_on)

    def closeEvent(self, event: QCloseEvent) -> None:
        view = self.view
        if (
            view
            and not self._may_close
            and self._preferences.stays_in_tray
            and self.tray.isVisible()
        ):
            event.ignore()
            self.hide()
        elif view and not self._may_close and _has_questions(view):
            event.ignore()
            self.quit()
        else:
            self._close_space()
            geometry = bytes(self.saveGeometry().toBase64().data()).decode()
            self._remember(replace(self._preferences, geometry=geometry))
            self._opener.working.cancel()
            self.tray.hide()
            self.finished.emit()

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
        else:
            # The first scan for secrets on a machine takes seconds, which pass while they read.
            self.tasks.run("job", self, scanner.warm_up)

    def _name_and_open(self, folder: Path, name: str) -> None:
        self.welcome.name.setText(name)
        self.open_folder(folder)

    def _leave_for(self, go: Callable[[], object]) -> None:
        def mind_jobs() -> None:
            if self.view and (jobs := self.view.session.running.own()):
                self._come_forward()
                dialogs.ask_to_stop_jobs(self, jobs, go)
            else:
                go()

        def mind_drafts() -> None:
            if self.view and (error := self.view.session.drafts.obstacle()):
                self._come_forward()
                text = f"No copy could be kept of what you typed and did not save. {error.message}"
                Dialog(self, "Lose what you typed?", [text], [("Leave anyway", mind_jobs)]).open()
            else:
                mind_jobs()

        if self.view and (titles := self.view.unsaved()):
            self._come_forward()
            ask_to_save(self, titles, partial(self.view.save_all, mind_drafts), mind_drafts)
        else:
            mind_drafts()

    def _close_for_good(self) -> None:
        self._may_close = True
        self.close()

    def _come_forward(self, page: str = "") -> None:
        (self.showNormal if self.isMinimized() else self.show)()
        self.raise_()
        self.activateWindow()
        if page and self.view:
            self.view.go_to(page)

    def _begin_opening(self) -> None:
        name = self.welcome.name.text()
        if not self.welcome.naming.isHidden() and name.strip():
            self.welcome.naming.hide()
            self.tasks.run("write", self, partial(actors.name_person, name))
        self._close_space()
        self._stack.setCurrentWidget(self._opening)

    def _show_space(self, space: Space, status: Status) -> None:
        self._close_space()
        if self._one:
            self._one.claim(space.path)
        self._remember(self._preferences.having_opened(space.path))
        session = Session(space, status, self)
        session.own_settings = self._own_settings
        session.setup_wanted.connect(partial(self._leave_for, self._show_setup))
        wanted, self._wanted = self._wanted, None
        left_open = {} if wanted else self._preferences.left_open.get(str(space.path), {})
        if wanted:
            session.first_reading.start(wanted)
        view = self.view = SpaceView(session, self._commands, left_open)
        view.sidebar.space_button.opens(self._space_menu)
        session.status_changed.connect(self._show_count)
        session.notified.connect(self._notify)
        session.restore_wanted.connect(partial(self._leave_for, self._opener.restore))
        session.repair_wanted.connect(partial(self._leave_for, self._opener.repair))
        self._opener.folder = space.path
        self._stack.addWidget(view)
        self._stack.setCurrentWidget(view)
        self.setWindowTitle(f"{status.name} – Spacekeeper")
        self._show_count()
        if wanted and self._dropped:
            view.take_dropped(self._dropped)

    def _close_space(self) -> None:
        if view := self.view:
            self.view = None
            self._remember(self._preferences.having_left(view.session.space.path, view.left_open()))
            view.stop()
            self._stack.removeWidget(view)
            view.setEnabled(False)

            def let_go(_result: object) -> None:
                view.deleteLater()
                view.session.deleteLater()

            self.tasks.run("write", self, view.session.finish, let_go)

    def _show_count(self) -> None:
        self.tray.show_count(len(self.view.session.status.proposals) if self.view else 0)

    def _notify(self, text: str) -> None:
        if self._preferences.notifies:
            self.tray.notify(text)

    def _show_welcome(self) -> None:
        self.welcome.show_recent(self._preferences.recent)
        self.setWindowTitle("Spacekeeper")
        self._stack.setCurrentWidget(self.welcome)
        self.welcome.set_up.setFocus()

    def _show_error(self, error: SpaceError) -> None:
        self._wanted = None
        if self.view:
            self.view.show_error(error)
        else:
            if self._one:
                self._one.release()
            self._show_welcome()
            self.welcome.error.show_message(error.message, "error")
            if error.code == DAMAGED:
                self._opener.repair()

    def _show_switcher(self) -> None:
        def show(spaces: list[KnownSpace]) -> None:
            if not self.view:
                return
            session = self.view.session
            entries = [
                (Row(str(f), name, str(f), "folder"), partial(self.open_folder, f))
                for _, name, f in sorted(spaces, key=lambda s: s.folder == session.space.path)
            ]
            Palette(self, session, "Switch space", "A space’s name", entries).open()

        self.tasks.run("read", self, known_spaces.listed, show)

    def _space_menu(self) -> list[Command | Choice | None]:
        assert self.view
        session = self.view.session
        others = [Path(f) for f in self._preferences.recent if f != str(session.space.path)]
        folder = QUrl.fromLocalFile(session.space.path)
        return [
            *((str(other), partial(self.open_folder, other)) for other in others),
            *(None, self._switch, *self._openings, None),
            *(command for command in self.view.own_commands() if command.name in ("Undo", "Redo")),
            ("Show this space’s folder", partial(QDesktopServices.openUrl, folder)),
        ]

    def _show_setup(self, dropped: Sequence[Path] = ()) -> None:
        self._dropped = [*dropped]
        self._stack.setCurrentWidget(self._setup())
        self._setup().look(self.view.session.space.path if self.view else None, dropped)

    def _setup_screen(self) -> "SetupScreen":
        from spacekeeper.ui.shell.setup_screen import SetupScreen

        screen = SetupScreen(self.tasks)
        screen.confirmed.connect(self._set_up)
        screen.left.connect(self._leave_setup)
        return screen

    def _leave_setup(self) -> None:
        if self.view:
            self._stack.setCurrentWidget(self.view)
        else:
            self._show_welcome()

    def _set_up(self, folder: Path, wanted: Wanted) -> None:
        if self.view and self.view.session.space.path == folder:
            self._stack.setCurrentWidget(self.view)
            self.view.session.first_reading.start(wanted)
            self.view.go_to("Home")
        else:
            self._wanted = wanted
            self._opener.set_up(folder)

    def _own_settings(self) -> QWidget:
        return dialogs.preferences_section(
            self.welcome.name.text(),
            self._preferences,
            rename=self._rename,
            change=self._change_preferences,
            add_to_menu=self._add_to_menu,
        )

    def _rename(self, name: str) -> None:
        def reopen(_result: None) -> None:
            self.welcome.name.setText(name)
            if self.view:
                self.open_folder(self.view.session.space.path)

        self.tasks.run("write", self, partial(actors.name_person, name), reopen)

    def _change_preferences(self, appearance: theme.Mode, notifies: bool, stays: bool) -> None:
        if appearance != self._preferences.appearance:
            theme.install(cast(QApplication, QApplication.instance()), appearance)
        self._remember(
            replace(
                self._preferences, appearance=appearance, notifies=notifies, stays_in_tray=stays
            )
        )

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


def _has_questions(view: SpaceView) -> bool:
    return bool(view.unsaved() or view.session.drafts.obstacle() or view.session.running.own())


def _first_look() -> tuple[str, bool, bool]:
    return actors.this_person().name, actors.is_person_named(), desktop_menu.is_added()


def _is_a_folder(path: Path) -> bool:
    """A file that has no use here is refused, with the reason."""
    from spacekeeper.services.learning.handed_in import kind_of

    if not (is_folder := path.is_dir()):
        kind_of(path)
    return is_folder
