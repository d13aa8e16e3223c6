"""One column of the board: cards that can be dragged out of it."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QLabel,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from spacekeeper.records.tasks.task import Task
from spacekeeper.store.core.actors import Actor
from spacekeeper.ui.parts import task_wording
from spacekeeper.ui.theme import has_keyboard_focus, paint_icon, px
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, Icon, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.paint import draw_text, fill, focus_ring, outline, slot, two_lines
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.row_model import AnyIndex, RowModel
from spacekeeper.ui.widgets.rows import Row, RowIndex

_CARD_HEIGHT = 104
_MOST_SHOWN = 200


class _Cards(QStyledItemDelegate):
    def __init__(self, parent: QWidget, me: Actor) -> None:
        super().__init__(parent)
        self._me = me

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        model = index.model()
        assert isinstance(model, RowModel)
        task, box = model.items[index.row()], option.rect.adjusted(6, 3, 0, -3)
        box.setRight(min(box.right(), option.widget.width() - 7))
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        is_hot = bool(option.state & QStyle.StateFlag.State_MouseOver)
        painter.save()
        fill(painter, box, "tint" if is_selected else "bg", 8)
        outline(painter, box, "accent" if is_selected else "handle" if is_hot else "line", 8)
        if is_selected and has_keyboard_focus(option.widget):
            focus_ring(painter, box, 8)
        self._paint_task(painter, box.adjusted(10, px(9), -10, -px(8)), task)
        painter.restore()

    def _paint_task(self, painter: QPainter, inside: QRect, task: Task) -> None:
        line = QRect(inside.left(), inside.top(), inside.width(), px(18))
        for text in two_lines(reveal(task.text[:_MOST_SHOWN]), line.width(), "strong"):
            draw_text(painter, line, text, "strong", "text3" if task.is_finished else "text")
            line.translate(0, px(18))
        line.moveBottom(inside.bottom())
        draw_text(
            painter,
            line,
            _note(task, self._me),
            "age",
            "warn" if task_wording.alarm(task) else "text3",
        )
        line.translate(0, -px(18))
        icon = "bot" if task.is_for_agents else "user"
        paint_icon(painter, slot(line, line.left(), px(12)), icon)
        if task.run:
            paint_icon(painter, slot(line, line.right() - px(12), px(12)), "file-text", "accent")
        name = line.adjusted(px(12) + 5, 0, -px(16) * bool(task.run), 0)
        draw_text(painter, name, task_wording.assignee(task), "meta", "text2")


def _note(task: Task, me: Actor) -> str:
    return task_wording.alarm(task) or task_wording.due(task) or task_wording.raised_by(task, me)


class TaskList(RowList):
    dragged = Signal(object)  # Where the pointer is on the screen; None once the drag is over.
    dropped = Signal(str, QPoint)

    def __init__(self, name: str, me: Actor) -> None:
        super().__init__(name, single=True)
        self._me = me
        self._held: tuple[str, QPoint, QPoint] | None = None  # Its key, the press, its corner.
        self._ghost: QLabel | None = None
        self.setItemDelegate(_Cards(self, me))
        self.verticalHeader().setDefaultSectionSize(px(_CARD_HEIGHT))
        self.setMinimumWidth(px(120))

    def show_tasks(self, tasks: list[Task], index: RowIndex) -> None:
        self.set_rows(tasks, self._row, index)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and (index := self.indexAt(point)).isValid():
            self._held = (self.keys()[index.row()], point, self.visualRect(index).topLeft())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._held and event.buttons()):
            super().mouseMoveEvent(event)
            return
        _, pressed, corner = self._held
        moved = event.position().toPoint() - pressed
        if not self._ghost and moved.manhattanLength() >= QApplication.startDragDistance():
            self._ghost = self._lift(self.visualRect(self.currentIndex()))
        if self._ghost:
            self._ghost.move(self.viewport().mapTo(self.window(), corner + moved))
            self._ghost.show()
            self.dragged.emit(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        key = self._held[0] if self._held and self._ghost else ""
        self._let_go()
        if key:
            self.dropped.emit(key, event.globalPosition().toPoint())
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._ghost and event.key() == Qt.Key.Key_Escape:
            self._let_go()
        else:
            super().keyPressEvent(event)

    def _lift(self, card: QRect) -> QLabel:
        ghost = QLabel(self.window())
        ghost.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        ghost.setPixmap(self.viewport().grab(card))
        ghost.resize(card.size())
        return ghost

    def _let_go(self) -> None:
        if self._ghost:
            self._ghost.hide()
            self._ghost.deleteLater()
            self.dragged.emit(None)
        self._held = self._ghost = None

    def _row(self, task: Task) -> Row:
        facts = (
            task.state,
            f"for {task_wording.assignee(task)}",
            _note(task, self._me),
        )
        return Row(task.id, task.text, ", ".join(filter(None, facts)))


class Column(QWidget):
    def __init__(self, state: str, me: Actor) -> None:
        super().__init__()
        self._is_target = False
        self.list, self.count = TaskList(state.capitalize(), me), label("", "meta")
        title = ElidedLabel(state.capitalize(), "strong")
        head = row(Icon(task_wording.ICONS[state], size=14), title, self.count, None, gap=6)
        column(column(head, margins=(12, 10, 8, 6)), (self.list, 1), 4, on=self)

    def set_target(self, is_target: bool) -> None:
        if is_target != self._is_target:
            self._is_target = is_target
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            fill(painter, self.rect(), "tint" if self._is_target else "side", 10)
            if self._is_target:
                outline(painter, self.rect(), "accent", 10)
