"""The list of two-line rows beside a detail pane."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.commands import Menu, show_menu
from spacekeeper.ui.widgets.row_model import GROUP_HEIGHT, ROW_HEIGHT, RowDelegate, RowModel
from spacekeeper.ui.widgets.rows import Item, Row, RowIndex, index_rows

_Select = QItemSelectionModel.SelectionFlag
_MOVES = {
    int(Qt.Key.Key_J): Qt.Key.Key_Down,
    int(Qt.Key.Key_K): Qt.Key.Key_Up,
}


class RowList(QTableView):
    """Rows by key. A table, because Qt's list view lays out every row and this does not."""

    current_key_changed = Signal(object)
    selection_changed = Signal()
    key_activated = Signal(str)

    def __init__(self, name: str = "", *, single: bool = False) -> None:
        super().__init__()
        self._rows = RowModel(self)
        self._announced: str | None = None
        self._replacing = False
        self.menu: Menu = list
        self.wanted = ""  # The key to choose once `show_rows` brings it.
        self.taken_by_all: int | None = None  # “Select all” stops after so many rows.
        if single:
            self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setAccessibleName(name)
        self.setModel(self._rows)
        self.setItemDelegate(RowDelegate(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(px(ROW_HEIGHT))
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            # A header that shares the selection asks the model about every selected row.
            header.setSelectionModel(QItemSelectionModel(self._rows, self))
        self.verticalScrollBar().setSingleStep(px(20))
        self.selectionModel().currentChanged.connect(self._announce_current)
        self.selectionModel().selectionChanged.connect(self._announce_selection)

    def set_rows(
        self, items: Sequence[Item], to_row: Callable[[Item], Row], index: RowIndex | None = None
    ) -> None:
        """Show `items`, keeping the current row, selection and scroll position by key.

        If the current row is gone, the one now in its place becomes current. Pass an `index`,
        made off the UI thread, for more than a few thousand items.
        """
        old, new = self._rows.lookup, index or index_rows(items, to_row)
        current, position = self.current_key(), self.currentIndex().row()
        selected = [old.keys[run.start : run.stop] for run in self._selected_runs()]
        scrolled, top = self.verticalScrollBar().value(), self.rowAt(0)
        offset = self.rowViewportPosition(top)
        self._replacing = True
        for start in old.groups:
            self.setRowHeight(start, px(ROW_HEIGHT))
        self._rows.replace(items, to_row, new)
        for start in new.groups:
            self.setRowHeight(start, px(ROW_HEIGHT) + px(GROUP_HEIGHT))
        runs = [run for keys in selected for run in new.runs(keys)]
        lost = sum(map(len, runs)) != sum(map(len, selected))
        if current is not None and new.keys:
            position = new.positions.get(current, min(position, len(new.keys) - 1))
            self.setAutoScroll(False)
            self.selectionModel().setCurrentIndex(self._rows.index(position, 0), _Select.NoUpdate)
            self.setAutoScroll(True)
            if lost and not runs:
                runs = [range(position, position + 1)]
        self._select(runs)
        self.updateGeometries()
        if scrolled and top >= 0 and old.keys[top] in new.positions:
            scrolled = self.verticalHeader().sectionPosition(new.positions[old.keys[top]]) - offset
        self.verticalScrollBar().setValue(scrolled)
        self._replacing = False
        self._announce_current()
        if lost:
            self.selection_changed.emit()

    def show_rows(
        self, items: Sequence[Item], to_row: Callable[[Item], Row], index: RowIndex | None = None
    ) -> None:
        """As `set_rows`, beside a detail pane: some row is always the current one."""
        self.set_rows(items, to_row, index)
        if self.wanted in self._rows.lookup.positions:
            self.set_current_key(self.wanted)
            self.wanted = ""
        elif items and self.current_key() is None:
            self.set_current_key(self.keys()[0])

    def current_item(self) -> Any:
        index = self.currentIndex()
        return self._rows.items[index.row()] if index.isValid() else None

    def keys(self) -> Sequence[str]:
        return self._rows.lookup.keys

    def current_key(self) -> str | None:
        index = self.currentIndex()
        return self.keys()[index.row()] if index.isValid() else None

    def set_current_key(self, key: str | None) -> None:
        """Select only `key` and scroll to it. None, or an unknown key, selects nothing."""
        position = -1 if key is None else self._rows.lookup.positions.get(key, -1)
        self.selectionModel().setCurrentIndex(self._rows.index(position, 0), _Select.ClearAndSelect)

    def selected_keys(self) -> list[str]:
        keys: list[str] = []
        for run in self._selected_runs():
            keys += self.keys()[run.start : run.stop]
        return keys

    def selected_count(self) -> int:
        return sum(map(len, self._selected_runs()))

    def selectAll(self) -> None:
        if self.taken_by_all:
            self._select([range(self.taken_by_all)])
        else:
            super().selectAll()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, not type-ahead."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = event.key(), event.modifiers()
        shift = Qt.KeyboardModifier.ShiftModifier
        if key in _MOVES and not modifiers & ~shift:
            super().keyPressEvent(QKeyEvent(event.type(), _MOVES[key], modifiers))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End) and not modifiers:
            if self.keys():
                self.set_current_key(self.keys()[0 if key == Qt.Key.Key_Home else -1])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._activate()
        elif key == Qt.Key.Key_F10 and modifiers == shift:
            self._request_menu_at_current()
        elif event.text().isprintable() and event.text() and not modifiers & ~shift:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        # Qt would make the first row current without selecting it.
        clicked = event.reason() == Qt.FocusReason.MouseFocusReason
        if not clicked and self.keys() and self.current_key() is None:
            self.set_current_key(self.keys()[0])
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._is_on_row(event.position().toPoint()):
            super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragging = self.state() == QTableView.State.DragSelectingState
        if dragging or self._is_on_row(event.position().toPoint()):
            super().mouseReleaseEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() or self._is_on_row(event.position().toPoint()):
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_on_row(
            event.position().toPoint()
        ):
            self._activate()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self._request_menu_at_current()
        elif self._is_on_row(event.pos()):
            show_menu(self, self.menu, event.globalPos())

    def _is_on_row(self, point: QPoint) -> bool:
        position = self.rowAt(point.y())
        label = px(GROUP_HEIGHT) if position in self._rows.lookup.groups else 0
        return position >= 0 and point.y() >= self.rowViewportPosition(position) + label

    def _activate(self) -> None:
        if (key := self.current_key()) is not None:
            self.key_activated.emit(key)

    def _request_menu_at_current(self) -> None:
        if self.currentIndex().isValid():
            corner = self.visualRect(self.currentIndex()).bottomLeft() + QPoint(px(40), -8)
            show_menu(self, self.menu, self.viewport().mapToGlobal(corner))

    def _selected_runs(self) -> list[range]:
        selection = self.selectionModel().selection()
        parts = (selection.at(number) for number in range(selection.count()))
        runs = (range(part.top(), part.bottom() + 1) for part in parts)
        return sorted(runs, key=lambda run: run.start)

    def _select(self, runs: list[range]) -> None:
        selection = QItemSelection()
        for run in runs:
            selection.select(self._rows.index(run.start, 0), self._rows.index(run[-1], 0))
        self.selectionModel().select(selection, _Select.ClearAndSelect)

    def _announce_current(self) -> None:
        if not self._replacing and self.current_key() != self._announced:
            self._announced = self.current_key()
            self.current_key_changed.emit(self._announced)

    def _announce_selection(self) -> None:
        if not self._replacing:
            self.selection_changed.emit()
