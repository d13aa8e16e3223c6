"""Tidying from the window: when asked, and weekly if that is switched on."""

from typing import Any

from PySide6.QtCore import QObject, QTimer

from spacekeeper.base.text.lines import counted
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.session import Session

_FIRST_LOOK, _LOOK_EVERY = 30_000, 3_600_000


class Tidier(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._command = ChildCommand(self, session.space.path, "memory", "tidy")
        self._command.answered.connect(self._tell)
        self._command.failed.connect(session.tasks.failed)
        self._clock = QTimer(self, interval=_FIRST_LOOK)
        self._clock.timeout.connect(self._look)
        self._clock.start()

    def start(self) -> None:
        self._session.said.emit("Looking for duplicates and outdated memories…", None)
        self._command.start()

    def stop(self) -> None:
        self._clock.stop()
        self._command.stop()

    def _look(self) -> None:
        space = self._session.space
        self._clock.setInterval(_LOOK_EVERY)
        if self._session.status.settings["memory.tidy_weekly"] and space.actor.is_person:
            self._session.tasks.run("read", self, lambda: space.tidying.is_due(), self._start_if)

    def _start_if(self, is_due: bool) -> None:
        if is_due:
            self._command.start()

    def _tell(self, answer: dict[str, Any]) -> None:
        found = len(answer["proposals"])
        result = f"{counted(found, 'proposal')} for the Inbox" if found else "nothing to change"
        self._session.said.emit(f"Finished tidying: {result}", None)
        if answer["warnings"]:
            self._session.warned.emit(" ".join(answer["warnings"]))
