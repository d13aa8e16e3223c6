"""Copying what is typed and not saved to the disk, a moment after each edit."""

import uuid
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, SignalInstance

from spacekeeper.space import Space
from spacekeeper.ui.tasks import Tasks
from spacekeeper.workspace.unsaved import UnsavedText

_AFTER = 1000
Look = Callable[[], UnsavedText | None]


class Drafts(QObject):
    def __init__(self, space: Space, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._space, self._tasks = space, tasks
        self._editors: dict[str, Look] = {}
        self._kept: dict[str, UnsavedText] = {}
        self._timer = QTimer(self, singleShot=True, interval=_AFTER)
        self._timer.timeout.connect(self._write)

    def watch(self, editor: QObject, look: Look, *signals: SignalInstance) -> None:
        self._editors[key := uuid.uuid4().hex] = look
        editor.destroyed.connect(partial(self._editors.pop, key))
        for signal in (*signals, editor.destroyed):
            signal.connect(self._write_soon)

    def forget_all(self) -> None:
        """The person has been asked, and is leaving."""
        self._timer.stop()
        self._keep({})

    def _write_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        self._keep({key: text for key, look in self._editors.items() if (text := look())})

    def _keep(self, texts: dict[str, UnsavedText]) -> None:
        for key in texts.keys() | self._kept.keys():
            if texts.get(key) != self._kept.get(key):
                self._tasks.run(
                    "write", self, partial(self._space.unsaved.keep, key, texts.get(key))
                )
        self._kept = texts
