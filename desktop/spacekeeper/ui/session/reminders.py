"""Raising what has waited for 48 hours, while the window is open."""

from PySide6.QtCore import QObject, QTimer

from spacekeeper.base.text.lines import counted
from spacekeeper.records.team.pending import PendingItem
from spacekeeper.ui.session.session import Session

_FIRST_LOOK, _LOOK_EVERY = 2000, 60_000


class Reminders(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._clock = QTimer(self, interval=_FIRST_LOOK)
        self._clock.timeout.connect(self.look)
        self._clock.start()

    def look(self) -> None:
        pending = self._session.space.pending

        def overdue() -> list[PendingItem]:
            pending.raise_overdue()
            return pending.take_announcements()

        self._clock.setInterval(_LOOK_EVERY)
        # Whatever keeps the space from being written is shown where that is tried.
        self._session.write(self, overdue, self._announce, lambda _error: None)

    def _announce(self, items: list[PendingItem]) -> None:
        if items:
            what = items[0].headline if len(items) == 1 else counted(len(items), "item")
            self._session.notified.emit(f"Still waiting for you after 48 hours: {what}")
