"""Taking what is dropped anywhere on the window."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.shell.space_view import SpaceView

_CHAT_LINK = re.compile(r"https://(chatgpt\.com|chat\.openai\.com|claude\.ai|gemini\.google\.com)/")
_PASTE_IT = "That is only a link to a chat. Copy the chat itself, and use Paste a chat or memories…"


class DropWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: SpaceView | None = None
        self.setAcceptDrops(True)

    def take_with_no_space(self, paths: list[Path]) -> None:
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
        event.setAccepted(is_copy and bool(paths or ((address or _text(event)) and self.view)))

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
        elif self.view and address and not _CHAT_LINK.match(address):
            self.view.go_to("Skills", address)
        elif self.view and address:
            self.view.show_error(SpaceError("not_a_transcript", _PASTE_IT))
        elif self.view:
            self.view.handing_in.take_text(_text(event))
        elif paths:
            self.take_with_no_space(paths)


def _dragged(event: QDropEvent) -> tuple[list[Path], str]:
    """The files, and a web address, which may be that of a repository of skills."""
    urls = event.mimeData().urls()
    address = next((url.toString() for url in urls if url.scheme() in ("http", "https")), "")
    return [Path(url.toLocalFile()) for url in urls if url.isLocalFile()], address


def _text(event: QDropEvent) -> str:
    """What was selected in another program."""
    return "" if event.source() else event.mimeData().text().strip()
