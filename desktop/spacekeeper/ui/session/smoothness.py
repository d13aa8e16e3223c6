"""Keeping Python's own housekeeping from stalling or crashing the window."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

# Painting calls into Python hundreds of times, and each call may wait this long for a worker.
_SWITCH_INTERVAL = 0.00002
_YOUNG_OBJECTS, _BULK = 5000, 100_000


class Collector(QObject):
    """Collects garbage on the window's thread only: Qt objects must not die on another."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        sys.setswitchinterval(_SWITCH_INTERVAL)
        gc.disable()
        # What the imports made lives for good, and walking it would take tens of milliseconds.
        gc.freeze()
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        young, _, middle_rounds = gc.get_count()
        if young > _BULK:
            gc.freeze()  # A large change or list is in hand, and walking that would be a stall.
        elif young > _YOUNG_OBJECTS:
            gc.collect(1 if middle_rounds < 100 else 2)
