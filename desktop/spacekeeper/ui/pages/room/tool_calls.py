"""A run of an agent's tool calls, folded to one line until it is opened."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.services.runner.progress import JobStep
from spacekeeper.ui.theme import paint_icon, px
from spacekeeper.ui.widgets.buttons import PaintedButton
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.layout import column, vertical
from spacekeeper.ui.widgets.paint import draw_text, fill, slot
from spacekeeper.ui.widgets.plain_text import PlainText

_MARKS = {"running": ("circle-dashed", "accent"), "failed": ("circle-alert", "removed")}
_MOST_LISTED = 50


class _Fold(PaintedButton):
    def __init__(self) -> None:
        super().__init__()
        self._state = ""
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_line(self, text: str, state: str) -> None:
        self._state = state
        self.setText(reveal(text))
        self.setAccessibleDescription(state)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(px(120), px(26))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        fill(painter, rect, "hover" if self.is_hot() else "side")
        chevron = "chevron-down" if self.isChecked() else "chevron-right"
        paint_icon(painter, slot(rect, 6, px(14)), chevron)
        paint_icon(painter, slot(rect, px(14) + 10, px(13)), *_MARKS.get(self._state, ("wrench",)))
        draw_text(painter, rect.adjusted(px(27) + 17, 0, -8, 0), self.text(), "meta", "text2")


class ToolCallList(QWidget):
    """One call opens to its output. Several open to a line for each."""

    def __init__(self) -> None:
        super().__init__()
        self._steps: tuple[JobStep, ...] = ()
        self._list = vertical(margins=(px(20), 0, 0, 0), gap=3)
        self._fold, self._inside = _Fold(), column(self._list)
        self._output: PlainText | None = None
        self._each: list[ToolCallList] = []
        column(self._fold, self._inside, gap=3, on=self)
        self._inside.hide()
        self._fold.toggled.connect(self._fill)

    def show_steps(self, steps: tuple[JobStep, ...]) -> None:
        if steps == self._steps:
            return
        self._steps, last = steps, steps[-1]
        failed = sum(step.state == "failed" for step in steps)
        facts = [counted(len(steps), "tool call"), failed and f"{failed} failed", last.title]
        single = last.title + (" (failed)" if failed else "")
        text = "  ·  ".join(str(fact) for fact in facts if fact) if steps[1:] else single
        self._fold.show_line(text, last.state)
        self._fill()

    def _fill(self) -> None:
        self._inside.setVisible(self._fold.isChecked())
        if not self._fold.isChecked():
            return
        if self._steps[1:]:
            self._list_each(self._steps[-_MOST_LISTED:])
            return
        if self._output is None:
            self._output = PlainText("Tool output")
            self._list.addWidget(self._output)
        self._output.show_text(self._steps[0].text.strip() or "(No output)")

    def _list_each(self, steps: tuple[JobStep, ...]) -> None:
        if self._output:
            self._output.hide()
        while len(self._each) < len(steps):
            self._each.append(ToolCallList())
            self._list.addWidget(self._each[-1])
        for line, step in zip(self._each, steps, strict=False):
            line.show_steps((step,))
