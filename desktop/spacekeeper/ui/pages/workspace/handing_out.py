"""Getting a file that is being read out of the app: to its own program, a copy, or its folder."""

from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.adapters.documents import formats
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.layout import row

# An agent may have written it, and to open any other kind could be to run it.
_OPENED = (
    *formats.CONVERTED,
    *formats.TABLES,
    *(".md", ".markdown", ".txt", ".json", ".odt", ".ods", ".odp"),
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"),
)


class Original(NamedTuple):
    """The version that is showing, as it was saved."""

    name: str
    data: bytes
    file: Path | None  # Where it is today, if it is anywhere.
    is_current: bool


class HandingOut(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._original: Original | None = None
        self._copies: list[TemporaryDirectory[str]] = []
        self._open = Button("Open", run=self._open_outside)
        self._folder = Button("Show in folder", "quiet", run=self._show_in_folder)
        row(self._folder, Button("Save as…", "quiet", run=self._save), self._open, gap=4, on=self)
        session.stopping.connect(self._clear_copies)

    def show_original(self, original: Original | None) -> None:
        self._original = original
        self.setVisible(original is not None)
        if original:
            self._open.setVisible(formats.suffix_of(original.name) in _OPENED)
            self._folder.setVisible(original.file is not None)

    def _open_outside(self) -> None:
        if (original := self._original) and original.file and original.is_current:
            self._show(original.file)
        elif original:
            self._session.tasks.run("read", self, partial(self._copy_of, original), self._show)

    def _copy_of(self, original: Original) -> Path:
        """Read-only, as an edit to it would go nowhere."""
        self._copies.append(TemporaryDirectory(prefix="spacekeeper-", ignore_cleanup_errors=True))
        copy = Path(self._copies[-1].name, PurePosixPath(original.name).name)
        copy.write_bytes(original.data)
        copy.chmod(0o400)
        return copy

    def _clear_copies(self) -> None:
        while self._copies:
            self._copies.pop().cleanup()

    def _save(self) -> None:
        if (original := self._original) is None:
            return
        suggested = str(Path.home() / PurePosixPath(original.name).name)
        if name := QFileDialog.getSaveFileName(self, "Save as", suggested)[0]:
            save, said = partial(write_atomically, Path(name), original.data), self._session.said
            self._session.tasks.run("read", self, save, lambda _: said.emit(f"Saved {name}", None))

    def _show_in_folder(self) -> None:
        if self._original and self._original.file:
            self._show(self._original.file.parent)

    def _show(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._session.warned.emit(f"No program on this computer opens {path.name}.")
