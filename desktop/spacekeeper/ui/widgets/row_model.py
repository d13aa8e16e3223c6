"""The model and the painting behind the row list."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    Qt,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from spacekeeper.base.system import clock
from spacekeeper.ui.theme import has_keyboard_focus, paint_icon, px
from spacekeeper.ui.widgets.paint import RIGHT, draw_text, fill, focus_ring, slot, text_width
from spacekeeper.ui.widgets.rows import Row, RowIndex, short_age

AnyIndex = QModelIndex | QPersistentModelIndex
ROW_HEIGHT = 56
GROUP_HEIGHT = 32
_ROOT = QModelIndex()


class RowModel(QAbstractTableModel):
    """Converts an item only when its row is asked for."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lookup = RowIndex.of([])
        self.items: Sequence[Any] = ()
        self._to_row: Callable[[Any], Row] = Row._make

    def replace(self, items: Sequence[Any], to_row: Callable[[Any], Row], lookup: RowIndex) -> None:
        self.beginResetModel()
        self.items, self._to_row, self.lookup = items, to_row, lookup
        self.endResetModel()

    def row_at(self, position: int) -> Row:
        return self._to_row(self.items[position])

    def rowCount(self, parent: AnyIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lookup.keys)

    def columnCount(self, parent: AnyIndex = _ROOT) -> int:
        return 1

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if index.isValid() and role == Qt.ItemDataRole.DisplayRole:
            return self.row_at(index.row()).title
        if index.isValid() and role == Qt.ItemDataRole.AccessibleTextRole:
            row = self.row_at(index.row())
            return ", ".join(
                filter(None, [row.title, row.warn or row.detail, row.group, _age(row)])
            )
        return None


class RowDelegate(QStyledItemDelegate):
    """Paints a row, under its group's label if it is the group's first."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        model = index.model()
        assert isinstance(model, RowModel)
        row = model.row_at(index.row())
        box = option.rect.adjusted(8, 1, 0, -1)
        # The scroll bar sits in the right margin, so rows keep their width when it comes.
        box.setRight(min(box.right(), option.widget.width() - 9))
        painter.save()
        if group := model.lookup.groups.get(index.row()):
            heading = QRect(box.left() + 12, box.top() + px(8), box.width() - 24, px(20))
            draw_text(painter, heading, group, "small", "text3")
            box.setTop(box.top() + px(GROUP_HEIGHT))
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            fill(painter, box, "tint" if selected else "side")
        if option.state & QStyle.StateFlag.State_HasFocus and has_keyboard_focus(option.widget):
            focus_ring(painter, box)
        _paint_content(painter, box, row, selected)
        painter.restore()


def _age(row: Row) -> str:
    return "" if row.time is None else short_age(clock.seconds() - row.time)


def _paint_content(painter: QPainter, box: QRect, row: Row, selected: bool) -> None:
    line = QRect(box.left() + 12, box.top() + px(9), box.width() - 24, px(18))
    if row.icon or row.warn:
        icon = (
            ("triangle-alert", "warn")
            if row.warn
            else (row.icon, "accent" if selected else "text3")
        )
        paint_icon(painter, slot(line, line.left(), px(16)), *icon)
        line.setLeft(line.left() + px(16) + 8)
    age = _age(row)
    draw_text(painter, line, age, "age", "text3", RIGHT)
    draw_text(
        painter, line.adjusted(0, 0, -text_width(age, "age") - 8, 0), row.title, "strong", "text"
    )
    ink = "warn" if row.warn else "text2" if selected else "text3"
    draw_text(painter, line.translated(0, px(19)), row.warn or row.detail, "meta", ink)
