"""A list in which each row is ticked or not."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Item, Row, RowIndex

_BOX_WIDTH = 44


class TickList(RowList):
    """All begin ticked. A row that warns has no box."""

    ticks_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.unticked: set[str] = set()
        self.all_or_none = Button("Tick none", run=lambda: self.toggle(self.keys()))
        self.ticks_changed.connect(self._name_button)

    def offer(
        self, items: Sequence[Item], to_row: Callable[[Item], Row], index: RowIndex | None = None
    ) -> None:
        def with_box(item: Item) -> Row:
            if (row := to_row(item)).key in self.unticked:
                return row._replace(detail="Left out", icon="box-empty")
            return row._replace(icon="box-ticked")

        self.unticked = set()
        self.show_rows(items, with_box, index)
        self.ticks_changed.emit()

    def toggle(self, keys: Iterable[str]) -> None:
        """They are all ticked, unless they all are."""
        if self.unticked.isdisjoint(keys := set(keys)):
            self.unticked |= keys
        else:
            self.unticked -= keys
        self.viewport().update()
        self.ticks_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggle(self.selected_keys())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()  # It is for the dialog.
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if point.x() < px(_BOX_WIDTH) and self._is_on_row(point):
            self.toggle([self.keys()[self.rowAt(point.y())]])

    def _name_button(self) -> None:
        self.all_or_none.set_content("Tick all" if self.unticked else "Tick none")
