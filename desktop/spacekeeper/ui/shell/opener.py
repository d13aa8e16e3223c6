"""Opening, making and closing spaces, off the window's thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.text.names import slug
from spacekeeper.space import Space
from spacekeeper.store.core import foundation
from spacekeeper.store.core.foundation import Adoption
from spacekeeper.ui.editing.short_dialogs import ask_for_values
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.session.status import Status
from spacekeeper.ui.session.tasks import Tasks
from spacekeeper.ui.shell import dialogs
from spacekeeper.ui.widgets.dialogs import Dialog

_REPAIR = (
    "This space’s history is damaged, and its files are unharmed. A new history starts from them, "
    "and the damaged one is kept in .space/. If you have a backup or a remote, restoring or "
    "cloning that brings back the earlier versions too."
)
_WHERE = "Without a folder, it goes among your other spaces."


class Opener(QObject):
    began = Signal()
    opened = Signal(object, object)  # The Space and its Status.
    failed = Signal(object)

    def __init__(self, window: QWidget, tasks: Tasks) -> None:
        super().__init__(window)
        self._window = window
        self._tasks = tasks
        self.working, self.folder = ProgressRow(), Path()
        self.opened.connect(self.working.end)
        self.failed.connect(self.working.end)

    def choose_folder(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(
            self._window, "Open a folder", str(Path.home())
        ):
            self.open_folder(Path(chosen))

    def new_space(self) -> None:
        dialogs.ask_for_new_space(self._window, partial(self.open_folder, is_new=True))

    def set_up(self, folder: Path) -> None:
        from spacekeeper.services.setup.setup import SPACE_NAME

        self._create(SPACE_NAME, folder)

    def demo(self) -> None:
        from spacekeeper.demo import create_demo

        self._open(create_demo)

    def clone(self) -> None:
        def go(address: str, folder: str) -> None:
            name = slug(PurePosixPath(address.replace(":", "/")).stem, "space")
            self._open(partial(Space.clone, address, _place(folder, name), self.working.begin()))

        fields = {"Git address": "", "A new or empty folder": ""}
        ask_for_values(self._window, "Clone a space", fields, "Clone", go, _WHERE)

    def restore(self) -> None:
        def go(folder: str) -> None:
            place = _place(folder, slug(Path(archive).stem, "space"))
            self._open(partial(Space.restore, archive, place, self.working.begin()))

        title, fields = "Restore a backup", {"A new or empty folder": ""}
        archive, _ = QFileDialog.getOpenFileName(self._window, title, str(Path.home()), "*.zip")
        if archive:
            ask_for_values(self._window, title, fields, "Restore", go, _WHERE)

    def repair(self) -> None:
        """The space that was last opened, or that failed to open."""
        go = partial(self._open, partial(Space.repair, self.folder))
        Dialog(self._window, "Start a new history?", [_REPAIR], [("Start a new one", go)]).open()

    def open_folder(self, folder: Path, name: str = "", *, is_new: bool = False) -> None:
        """A folder that is no space yet is made one, once the person has seen what that adopts."""

        def look() -> Adoption | None:
            if foundation.is_space(folder):
                return None
            if not (is_new or folder.exists()):
                raise SpaceError("no_space", f"{folder} is not there. It may have been moved.")
            return foundation.adoption(folder.resolve())

        def go_on(plan: Adoption | None) -> None:
            if plan is None:
                self._open(partial(Space.open, folder))
            elif is_new and plan.is_empty:
                self._create(name, folder)
            else:
                dialogs.ask_to_adopt(self._window, plan, partial(self._create, name))

        self.folder = folder
        self._tasks.run("write", self, look, go_on, self.failed.emit)

    def _create(self, name: str, folder: Path) -> None:
        self._open(partial(Space.open_or_create, folder, name))

    def _open(self, make: Callable[[], Space]) -> None:
        def work() -> tuple[Space, Status]:
            space = make()
            try:
                return space, Status.of(space)
            except BaseException:
                space.close()
                raise

        self.began.emit()
        self._tasks.run("write", self, work, lambda made: self.opened.emit(*made), self.failed.emit)


def _place(typed: str, name: str) -> Path:
    return Path.home() / Path(typed).expanduser() if typed else home.spaces_folder() / name
