"""One window for each space: a second launch knocks, and the first comes forward."""

import hashlib
import os
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from spacekeeper.base.system import home

_PATIENCE = 200


class OneWindow(QObject):
    knocked = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._name = ""
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._answer)

    def claim(self, folder: Path) -> bool:
        """False if another window has it, which has then been raised."""
        place = os.path.normcase(os.path.realpath(folder.expanduser()))
        digest = hashlib.sha256(os.fsencode(f"{home.data_folder()}\0{place}")).hexdigest()
        if (name := f"spacekeeper-{digest[:16]}") == self._name:
            return True
        other = QLocalSocket()
        other.connectToServer(name)
        if other.waitForConnected(_PATIENCE):
            other.close()
            return False
        self.release()
        QLocalServer.removeServer(name)  # One that was killed leaves its socket behind.
        self._name = name if self._server.listen(name) else ""
        return True

    def release(self) -> None:
        self._server.close()
        self._name = ""

    def _answer(self) -> None:
        while self._server.hasPendingConnections():
            self._server.nextPendingConnection().deleteLater()
        self.knocked.emit()
