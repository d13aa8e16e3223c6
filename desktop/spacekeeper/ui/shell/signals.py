"""Hearing inside Qt's loop that the system wants the app to end."""

import signal
import socket

from PySide6.QtCore import QObject, QSocketNotifier, Signal


class EndSignals(QObject):
    """SIGTERM, SIGINT and SIGHUP. A second one ends the app at once."""

    heard = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Python runs a handler only when it next runs code, which a byte on this socket causes.
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        self._notifier = QSocketNotifier(self._reader.fileno(), QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._hear)
        signal.set_wakeup_fd(self._writer.fileno())
        ends = (end for end in signal.Signals if end.name in ("SIGTERM", "SIGINT", "SIGHUP"))
        self._ends = [end for end in ends if signal.getsignal(end) != signal.SIG_IGN]
        for end in self._ends:
            signal.signal(end, lambda _number, _frame: None)

    def close(self) -> None:
        for end in self._ends:
            signal.signal(end, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        self._notifier.setEnabled(False)
        self._reader.close()
        self._writer.close()

    def _hear(self) -> None:
        self.close()
        self.heard.emit()
