"""Taking what is dropped anywhere on the window."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from spacekeeper.ui.shell.space_view import SpaceView


class DropWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: SpaceView | None = None
        self.setAcceptDrops(True)

    def open_folder(self, folder: Path) -> None:
        raise NotImplementedError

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
            self.open_folder(paths[0])


def _dragged(event: QDropEvent) -> tuple[list[Path], str]:
    """The files, and a web address, which may be that of a repository of skills."""
    urls = event.mimeData().urls()
    address = next((url.toString() for url in urls if url.scheme() in ("http", "https")), "")
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()], address
