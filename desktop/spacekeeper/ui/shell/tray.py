"""The tray icon with the Inbox's count, and the desktop's notifications."""

import shutil

from PySide6.QtCore import QProcess, QRect, Qt, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from spacekeeper.ui.theme import app_icon, color, font

_SIDE, _BADGE = 64, 40


class Tray(QSystemTrayIcon):
    page_wanted = Signal(str)  # Empty for the window as it is.
    quit_wanted = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(app_icon(), window)
        self._window, self._count = window, 0
        menu = QMenu(window)
        menu.addAction("Open Spacekeeper", lambda: self.page_wanted.emit(""))
        self.inbox = menu.addAction("Inbox", lambda: self.page_wanted.emit("Inbox"))
        menu.addSeparator()
        menu.addAction("Quit", self.quit_wanted.emit)
        self.setContextMenu(menu)
        self.setToolTip("Spacekeeper")
        self.activated.connect(self._activate)
        self.messageClicked.connect(self.inbox.trigger)
        self.setVisible(self.isSystemTrayAvailable())

    def show_count(self, count: int) -> None:
        if count != self._count:
            self._count = count
            self.setIcon(_with_badge(count) if count else app_icon())
            self.setToolTip("Spacekeeper" + (f": {count:,} in the Inbox" if count else ""))
            self.inbox.setText("Inbox" + (f" ({count:,})" if count else ""))

    def notify(self, text: str) -> None:
        """`text` is in our own words, as notifications are read as markup, and over shoulders."""
        QApplication.alert(self._window)
        if self.isVisible():
            self.showMessage("Spacekeeper", text, app_icon())
        elif program := shutil.which("notify-send"):
            QProcess.startDetached(program, ["--app-name=Spacekeeper", "--", "Spacekeeper", text])

    def _activate(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self.page_wanted.emit("")


def _with_badge(count: int) -> QIcon:
    picture = app_icon().pixmap(_SIDE, _SIDE)
    box, digits = QRect(_SIDE - _BADGE, 0, _BADGE, _BADGE), font("strong")
    digits.setPixelSize(_BADGE * 3 // (4 if count < 10 else 6))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color("text"))
        painter.drawEllipse(box)
        painter.setPen(color("bg"))
        painter.setFont(digits)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(count) if count < 100 else "99+")
    return QIcon(picture)
