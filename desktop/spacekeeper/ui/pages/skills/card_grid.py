"""The cards, in as many columns as fit. Only those that show are made and painted."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QCursor,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPixmapCache,
    QResizeEvent,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from spacekeeper.records.skills.past import RemovedSkill
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.services.skills.library import LibrarySkill
from spacekeeper.store.core.actors import Actor
from spacekeeper.ui.pages.skills.card import HEIGHT, SkillCard, card_picture, part_at
from spacekeeper.ui.theme import has_keyboard_focus, px
from spacekeeper.ui.widgets.paint import focus_ring
from spacekeeper.ui.widgets.row_model import AnyIndex

Item = LibrarySkill | RemovedSkill
_SHIFT = Qt.KeyboardModifier.ShiftModifier
_GAP = 16
_LEAST_WIDTH = 300
_PICTURE_KILOBYTES = 64 * 1024  # Qt's own limit is less than a screenful on a dense display.


class _Cards(QStringListModel):
    """Qt counts the rows once for each card that it places, which is slow in Python."""

    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if index.isValid() and role == Qt.ItemDataRole.AccessibleTextRole:
            return self._grid.card(index).spoken
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, grid: "CardGrid") -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        grid = self._grid
        card, box = grid.card(index), grid.box(index)
        mouse = grid.viewport().mapFromGlobal(QCursor.pos())
        is_hot = option.state & QStyle.StateFlag.State_MouseOver and box.contains(mouse)
        hot = part_at(card, box, mouse) if is_hot else None
        painter.drawPixmap(
            box.topLeft(), card_picture(card, box.size(), hot, grid.devicePixelRatio())
        )
        if option.state & QStyle.StateFlag.State_HasFocus and has_keyboard_focus(grid):
            painter.save()
            focus_ring(painter, box, 10)
            painter.restore()


class CardGrid(QListView):
    chosen = Signal(object, str)  # The item, and the part of its card: see `part_at`.
    menu_requested = Signal(object, QPoint)
    selection_changed = Signal()

    def __init__(self, me: Actor) -> None:
        super().__init__()
        self.items: Sequence[Item] = ()
        self.selected: set[str] = set()
        self._me = me
        self._pressed: tuple[str, str] | None = None
        self._cards = _Cards(self)
        self.setAccessibleName("Skills")
        self.setModel(self._cards)
        self.setItemDelegate(_Painter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        QPixmapCache.setCacheLimit(_PICTURE_KILOBYTES)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)

    def set_items(self, items: Sequence[Item]) -> None:
        """The current card and the scroll position stay."""
        current, position = self.current(), max(0, self.currentIndex().row())
        scrolled = self.verticalScrollBar().value()
        self.items = items
        self.select(self.selected & {item.name for item in items})
        self._cards.setStringList([""] * len(items))
        self.executeDelayedItemsLayout()
        if not (current and self.set_current(current.name)):
            self.setCurrentIndex(self._cards.index(min(position, len(items) - 1)))
        self.verticalScrollBar().setValue(scrolled)

    def current(self) -> Item | None:
        return self.items[index.row()] if (index := self.currentIndex()).isValid() else None

    def set_current(self, name: str) -> bool:
        position = next((n for n, item in enumerate(self.items) if item.name == name), None)
        if position is not None:
            self.setCurrentIndex(self._cards.index(position))
        return position is not None

    def card(self, index: AnyIndex) -> SkillCard:
        card = SkillCard.of(self.items[index.row()], self._me)
        return card._replace(is_selected=card.name in self.selected)

    def select(self, names: set[str]) -> None:
        if names != self.selected:
            self.selected = names
            self.viewport().update()
            self.selection_changed.emit()

    def box(self, index: AnyIndex) -> QRect:
        return self.visualRect(index).adjusted(0, 0, -_GAP, -_GAP)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Qt keeps a scroll bar's room free whether or not it shows.
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2
        columns = max(1, room // (px(_LEAST_WIDTH) + _GAP))
        self.setGridSize(QSize(room // columns, px(HEIGHT) + _GAP))
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(px(32))

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, not type-ahead."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item, key = self.current(), event.key()
        if item and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(item, "")
        elif item and key == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.chosen.emit(item, "switch" if isinstance(item, Skill) else "restore")
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select({item.name for item in self.items})
        elif key == Qt.Key.Key_Escape and self.selected:
            self.select(set())
        elif key == Qt.Key.Key_F10 and event.modifiers() == Qt.KeyboardModifier.ShiftModifier:
            self._request_menu(self.box(self.currentIndex()).center())
        else:
            start = self.currentIndex().row()
            super().keyPressEvent(event)
            if event.modifiers() & _SHIFT and start != self.currentIndex().row():
                self._select_from(start)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            part = (self._hit(event.pos()) or ("", ""))[1]
            self.viewport().setToolTip("Whether agents get this skill" * (part == "on"))
            return False
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.update(self.indexAt(event.position().toPoint()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._hit(event.position().toPoint())
        if not self._pressed:
            return
        name, start = self._pressed[0], self.currentIndex().row()
        self.setAutoScroll(False)  # The card must stay under the mouse.
        self.set_current(name)
        self.setAutoScroll(True)
        if event.modifiers() & _SHIFT:
            self._pressed = None
            self._select_from(start)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._pressed = None
            self.select(self.selected ^ {name})

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        hit = self._hit(point)
        if hit and hit == self._pressed and event.button() == Qt.MouseButton.LeftButton:
            if hit[1] == "menu":
                self._request_menu(point)
            else:
                self.chosen.emit(self.current(), hit[1])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self._request_menu(self.box(self.currentIndex()).center())
        elif self._hit(event.pos()):
            self._request_menu(event.pos())

    def _select_from(self, start: int) -> None:
        first, last = sorted((max(0, start), self.currentIndex().row()))
        self.select(self.selected | {item.name for item in self.items[first : last + 1]})

    def _request_menu(self, point: QPoint) -> None:
        if item := self.current():
            self.menu_requested.emit(item, self.viewport().mapToGlobal(point))

    def _hit(self, point: QPoint) -> tuple[str, str] | None:
        index = self.indexAt(point)
        if not index.isValid() or not self.box(index).contains(point):
            return None
        card = self.card(index)
        return card.name, part_at(card, self.box(index), point)
