"""Buttons of every kind, and the switch."""

from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import Literal
from weakref import WeakMethod

from PySide6.QtCore import QObject, QPoint, QRect, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QSizePolicy

from spacekeeper.ui.theme import has_keyboard_focus, paint_icon, px
from spacekeeper.ui.widgets.commands import Menu, show_menu
from spacekeeper.ui.widgets.labels import key_text, set_tooltip
from spacekeeper.ui.widgets.paint import (
    chip_width,
    draw_chip,
    draw_text,
    fill,
    focus_ring,
    outline,
    slot,
    text_width,
)

ButtonKind = Literal["primary", "normal", "quiet"]
Action = Callable[[], object] | None


class PaintedButton(QPushButton):
    """The base of the kit's buttons: subclasses supply `sizeHint` and `paint`."""

    def __init__(self, text: str = "", run: Action = None) -> None:
        super().__init__()
        self.setText(text)
        # Weakly, or its owner would be left to the cycle collector.
        is_of_a_widget = isinstance(run, MethodType) and isinstance(run.__self__, QObject)
        self._action: Callable[[], Action] = (
            WeakMethod(run) if run and is_of_a_widget else lambda: run
        )
        self.clicked.connect(self._run)
        self.setAutoDefault(False)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        # A click leaves the focus in the list or editor that the button acts on.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(text)
        # An ampersand in a person's text is no mnemonic.
        self.setShortcut(QKeySequence())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def opens(self, menu: Menu) -> None:
        self._action = lambda: partial(show_menu, self, menu)

    def _run(self) -> None:
        if action := self._action():
            action()

    def is_hot(self) -> bool:
        return self.isEnabled() and (self.underMouse() or self.isDown())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():  # Held down, it would confirm whatever comes next.
            self.click()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(0.45 if not self.isEnabled() else 0.8 if self.isDown() else 1)
            self.paint(painter, self.rect())
            if has_keyboard_focus(self):
                self.paint_ring(painter, self.rect())

    def paint(self, painter: QPainter, rect: QRect) -> None:
        raise NotImplementedError

    def paint_ring(self, painter: QPainter, rect: QRect) -> None:
        focus_ring(painter, rect)


class Button(PaintedButton):
    """A button with an optional icon and key hint. `keys` is only shown, not bound."""

    def __init__(
        self,
        text: str,
        kind: ButtonKind = "normal",
        *,
        icon: str = "",
        keys: str = "",
        run: Action = None,
    ) -> None:
        super().__init__(text, run)
        self._kind, self._icon, self._keys = kind, icon, key_text(keys)
        self._text_left = 10 + px(14) + 7 if icon else 12

    def set_content(self, text: str, keys: str = "") -> None:
        self._keys = key_text(keys)
        self.setText(text)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        end = chip_width(self._keys) + 14 if self._keys else 12
        return QSize(self._text_left + text_width(self.text(), "strong") + end, px(30))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        primary, hot = self._kind == "primary", self.is_hot()
        ink = {"primary": "on_accent", "normal": "text", "quiet": "text2"}[self._kind]
        if primary:
            fill(painter, rect, "accent_deep" if hot else "accent_fill")
        elif self._kind == "normal":
            fill(painter, rect, "side" if hot else "bg")
            outline(painter, rect, "handle" if hot else "line")
        elif hot:
            fill(painter, rect, "hover")
        if self._icon:
            paint_icon(painter, slot(rect, 10, px(14)), self._icon, ink)
        draw_text(painter, rect.adjusted(self._text_left, 0, 0, 0), self.text(), "strong", ink)
        if self._keys:
            colours = ("accent_deep", "on_accent") if primary else ("hover", "text3")
            draw_chip(painter, rect.adjusted(0, 0, -6, 0), self._keys, *colours)

    def paint_ring(self, painter: QPainter, rect: QRect) -> None:
        focus_ring(painter, rect)
        if self._kind == "primary":
            outline(painter, rect.adjusted(2, 2, -2, -2), "bg", 4)


class IconButton(PaintedButton):
    """An icon to click. `name` is its tooltip and what a screen reader says."""

    def __init__(
        self, icon: str, name: str, *, checkable: bool = False, size: int = 30, run: Action = None
    ) -> None:
        super().__init__(run=run)
        self._side = px(size)
        self.setCheckable(checkable)
        self.set_icon(icon, name)

    def set_icon(self, icon: str, name: str) -> None:
        self._icon = icon
        self.setAccessibleName(name)
        set_tooltip(self, name)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._side, self._side)

    def paint(self, painter: QPainter, rect: QRect) -> None:
        if self.is_hot() or self.isChecked():
            fill(painter, rect, "hover" if self.is_hot() else "tint")
        side = min(px(16), self._side - px(10))
        ink = "accent" if self.isChecked() else "text2"
        paint_icon(painter, slot(rect, (rect.width() - side) // 2, side), self._icon, ink)


class LinkButton(PaintedButton):
    """A link in a line of metadata. It elides when short of room."""

    def __init__(
        self,
        text: str = "",
        style: str = "meta_strong",
        tone: str = "accent",
        *,
        run: Action = None,
    ) -> None:
        super().__init__(text, run)
        self._style, self._tone = style, tone
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(text_width(self.text(), self._style) + 8, px(24))

    def minimumSizeHint(self) -> QSize:
        return QSize(px(24), px(24))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        draw_text(painter, rect.adjusted(4, 0, -4, 0), self.text(), self._style, self._tone)
        if self.is_hot():
            y = rect.center().y() + px(8)
            painter.drawLine(4, y, rect.right() - 4, y)

    def paint_ring(self, painter: QPainter, rect: QRect) -> None:
        outline(painter, rect, self._tone, 6, 2)


class Switch(QCheckBox):
    """An on/off switch, with optional text after it."""

    def __init__(self, text: str = "", *, checked: bool = False) -> None:
        super().__init__(text)
        self.setChecked(checked)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._slide = QVariantAnimation(self, duration=110, startValue=0.0, endValue=1.0)
        self._slide.valueChanged.connect(self._repaint)
        self.clicked.connect(self._start_sliding)

    def _repaint(self) -> None:
        self.update()

    def _start_sliding(self) -> None:
        self._slide.start()

    def sizeHint(self) -> QSize:
        text = text_width(self.text(), "meta") + 6 if self.text() else 0
        return QSize(px(28) + 8 + text, px(16) + 8)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def hitButton(self, pos: QPoint) -> bool:
        return self.rect().contains(pos)

    def paintEvent(self, event: QPaintEvent) -> None:
        on = self.isChecked()
        sliding = self._slide.state() == QVariantAnimation.State.Running
        progress = self._slide.currentValue() if sliding else 1.0
        track = slot(self.rect(), 4, px(28), px(16))
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            paint_switch(painter, track, on, progress)
            caption = self.rect().adjusted(track.right() + 9, 0, 0, 0)
            draw_text(painter, caption, self.text(), "meta", "text2")
            if has_keyboard_focus(self):
                focus_ring(painter, track.adjusted(-4, -4, 4, 4), track.height() / 2 + 4)


def paint_switch(painter: QPainter, track: QRect, on: bool, progress: float = 1) -> None:
    knob = track.height() - 6
    travel = (track.width() - knob - 6) * (progress if on else 1 - progress)
    (fill if on else outline)(
        painter, track, "accent_fill" if on else "control", track.height() / 2
    )
    place = slot(track, track.left() + 3 + round(travel), knob)
    fill(painter, place, "on_accent" if on else "control", knob / 2)
