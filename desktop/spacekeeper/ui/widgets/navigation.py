"""Ways to choose what is showing: segments, a page's header and tabs, and sidebar items."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QSizePolicy, QWidget

from spacekeeper.ui.theme import color, paint_icon, px
from spacekeeper.ui.widgets.buttons import Action, PaintedButton
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.paint import (
    CENTRE,
    RIGHT,
    draw_text,
    fill,
    focus_ring,
    outline,
    slot,
    text_width,
)

_STEPS = {int(Qt.Key.Key_Left): -1, int(Qt.Key.Key_Right): 1}


class _Choice(PaintedButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            choices = self.group().buttons()
            neighbour = choices[(choices.index(self) + _STEPS[event.key()]) % len(choices)]
            neighbour.setFocus(Qt.FocusReason.TabFocusReason)
            neighbour.click()
        else:
            super().keyPressEvent(event)

    def ink(self) -> str:
        return "text" if self.isChecked() or self.is_hot() else "text3"


class _Segment(_Choice):
    def sizeHint(self) -> QSize:
        return QSize(text_width(self.text(), "meta_strong") + 22, px(24))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        if self.isChecked():
            lightest = max("bg", "hover", key=lambda token: color(token).lightness())
            fill(painter, rect, lightest, 5)
            outline(painter, rect, "line", 5)
        draw_text(painter, rect, self.text(), "meta_strong", self.ink(), CENTRE)


class _Tab(_Choice):
    count = ""

    def sizeHint(self) -> QSize:
        count = text_width(self.count, "meta") + 7 if self.count else 0
        return QSize(text_width(self.text(), "strong") + count + 16, px(52) - 1)

    def paint(self, painter: QPainter, rect: QRect) -> None:
        inner = rect.adjusted(8, 0, -8, 0)
        draw_text(painter, inner, self.text(), "strong", self.ink())
        draw_text(painter, inner, self.count, "meta", "text3", RIGHT)
        if self.isChecked():
            painter.fillRect(inner.adjusted(0, inner.height() - 2, 0, 0), color("accent"))

    def paint_ring(self, painter: QPainter, rect: QRect) -> None:
        focus_ring(painter, slot(rect, 0, rect.width(), px(30)))


class _Chooser(QWidget):
    changed = Signal(int)

    def __init__(self, choices: Sequence[_Choice]) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self._row = QHBoxLayout(self)
        for position, choice in enumerate(choices):
            choice.setCheckable(True)
            choice.setChecked(position == 0)
            self._group.addButton(choice, position)
            self._row.addWidget(choice)
        self._group.idToggled.connect(self._announce)

    def current(self) -> int:
        return self._group.checkedId()

    def set_current(self, position: int) -> None:
        self._group.button(position).setChecked(True)

    def _announce(self, position: int, checked: bool) -> None:
        if checked:
            self.changed.emit(position)


class SegmentedControl(_Chooser):
    """One of a few views. `changed(position)` follows a click and `set_current` alike."""

    def __init__(self, titles: Sequence[str]) -> None:
        super().__init__([_Segment(title) for title in titles])
        self._row.setContentsMargins(2, 2, 2, 2)
        self._row.setSpacing(0)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            fill(painter, self.rect(), "side", 7)


class PageHeader(_Chooser):
    """A page's `title`, its tabs (`changed`, `current`, `set_current`) and its actions."""

    def __init__(self, title: str, tabs: Sequence[str] = ()) -> None:
        buttons = [_Tab(name) for name in tabs]
        super().__init__(buttons)
        self._tabs = buttons
        self.title = ElidedLabel(title, "page")
        self.setFixedHeight(px(52))
        self._row.setContentsMargins(20, 0, 20, 1)
        self._row.setSpacing(4)
        self._row.insertWidget(0, self.title)
        self._row.insertSpacing(1, 16)
        self._row.addStretch(1)

    def set_count(self, position: int, count: int | None) -> None:
        tab = self._tabs[position]
        tab.count = "" if count is None else f"{count:,}"
        tab.setAccessibleDescription(tab.count)
        tab.updateGeometry()
        tab.update()

    def add_leading(self, widget: QWidget) -> None:
        """Add a control before the title."""
        self._row.setContentsMargins(12, 0, 20, 1)
        self._row.insertWidget(0, widget)

    def add_action(self, *widgets: QWidget) -> None:
        """Add controls at the right, after those added before."""
        for widget in widgets:
            self._row.addSpacing(4)
            self._row.addWidget(widget)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, color("line"))


class SidebarItem(PaintedButton):
    """A page in the sidebar. Items with the same parent uncheck one another."""

    def __init__(self, icon: str, text: str, run: Action = None) -> None:
        super().__init__(text, run)
        self._icon, self._token, self._trailing, self._is_count = icon, "", "", False
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set_icon(self, icon: str, token: str = "") -> None:
        self._icon, self._token = icon, token
        self.update()

    def set_count(self, count: int) -> None:
        """Show a pill with `count`, or nothing for 0."""
        self.set_trailing(f"{count:,}" if count else "")
        self._is_count = bool(count)

    def set_trailing(self, text: str) -> None:
        """Show quiet text at the right, such as "2 running"."""
        self._trailing, self._is_count = text, False
        self.setAccessibleDescription(text)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(px(120), px(30))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        here = self.isChecked()
        if here or self.is_hot():
            fill(painter, rect, "hover")
        token = self._token or ("accent" if here else "text3")
        paint_icon(painter, slot(rect, 10, px(16)), self._icon, token)
        width = max(px(22), text_width(self._trailing, "meta") + 12) if self._trailing else 0
        end = slot(rect, rect.width() - 8 - width, width, px(18))
        if self._is_count:
            fill(painter, end, "accent_fill", end.height() / 2)
            draw_text(painter, end, self._trailing, "small", "on_accent", CENTRE)
        else:
            draw_text(painter, end, self._trailing, "meta", "text3", RIGHT)
        style, ink = ("strong", "text") if here else ("body", "text2")
        draw_text(painter, rect.adjusted(20 + px(16), 0, -width - 10, 0), self.text(), style, ink)
