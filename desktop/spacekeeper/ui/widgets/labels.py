"""Text and small marks. Nothing here ever reads its text as rich text."""

import html
from typing import Literal

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from spacekeeper.ui.theme import font, paint_icon, px
from spacekeeper.ui.widgets.paint import chip_width, draw_chip, draw_text, fill, slot, text_width

# Type style and colour token.
_ROLES = {
    "title": ("title", "text"),
    "page": ("page", "text"),
    "card": ("card", "text"),
    "prose": ("prose", "text"),
    "body": ("body", "text"),
    "strong": ("strong", "text"),
    "description": ("body", "text2"),
    "meta": ("meta", "text3"),
    "group": ("small", "text3"),
    "code": ("code", "text"),
    "path": ("path", "text3"),
    "warn": ("meta", "warn"),
    "error": ("meta", "removed"),
    "toast": ("strong", "bg"),
}
BadgeKind = Literal["neutral", "accent", "warn"]
_BADGES = {
    "neutral": ("hover", "text2"),
    "accent": ("tint", "accent"),
    "warn": ("warn_ground", "warn"),
}


def label(text: str = "", role: str = "body", *, wrap: bool = False, tone: str = "") -> QLabel:
    """A plain-text label. `role` is a key of `_ROLES`; `tone` overrides its colour token."""
    result = QLabel()
    _dress(result, text, role, tone)
    result.setWordWrap(wrap)
    if wrap:
        # Else one long word, such as a path, would force the window wider.
        result.setMinimumWidth(1)
    return result


def selectable(words: QLabel) -> QLabel:
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return words


def prose(text: str = "") -> QLabel:
    return selectable(label(text, "prose", wrap=True))


def set_tooltip(widget: QWidget, text: str) -> None:
    """Set a tooltip that shows `text` as it is; Qt would take markup in it for rich text."""
    if "<" in text or "&" in text:
        text = f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'
    widget.setToolTip(text)


def key_text(keys: str) -> str:
    """A shortcut such as "Ctrl+N" as this platform writes it, without the plus signs."""
    native = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText) or keys
    return native[:-1].replace("+", " ") + native[-1:]


def _dress(target: QLabel, text: str, role: str, tone: str = "") -> None:
    style, token = _ROLES[role]
    target.setTextFormat(Qt.TextFormat.PlainText)
    target.setFont(font(style))
    target.setProperty("tone", tone or token)
    target.setText(text)


class ElidedLabel(QLabel):
    """One line that shortens to fit, with the whole text as its tooltip when it does."""

    def __init__(self, text: str = "", role: str = "body") -> None:
        super().__init__()
        self._role = role
        _dress(self, text, role)

    def sizeHint(self) -> QSize:
        width = text_width(self.text()[:500], _ROLES[self._role][0])
        return QSize(width, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            set_tooltip(self, self.text()[:1000] if self.sizeHint().width() > self.width() else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.width() < min(self.sizeHint().width(), px(48)):
            return  # A letter and three dots say nothing.
        with QPainter(self) as painter:
            style, token = _ROLES[self._role]
            draw_text(painter, self.contentsRect(), self.text(), style, token, self.alignment())


class _Mark(QLabel):
    def __init__(self, text: str = "") -> None:
        super().__init__()
        _dress(self, text, "group")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Icon(_Mark):
    """An icon on its own."""

    def __init__(self, name: str, token: str = "text3", size: int = 16) -> None:
        super().__init__()
        self._name, self._token = name, token
        self.setFixedSize(px(size), px(size))

    def set_icon(self, name: str, token: str = "text3") -> None:
        self._name, self._token = name, token
        self.update()

    def minimumSizeHint(self) -> QSize:
        return self.size()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self.rect(), self._name, self._token)


class Badge(_Mark):
    """A word or two of status on a coloured ground."""

    def __init__(self, text: str, kind: BadgeKind = "neutral", icon: str = "") -> None:
        super().__init__(text)
        self._kind, self._icon = kind, icon

    def sizeHint(self) -> QSize:
        return QSize(badge_width(self.text(), self._icon), px(20))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_badge(painter, self.rect(), self.text(), self._kind, self._icon)


def badge_width(text: str, icon: str) -> int:
    return 13 + text_width(text, "small") + (px(12) + 4 * bool(text) if icon else 0)


def paint_badge(painter: QPainter, rect: QRect, text: str, kind: BadgeKind, icon: str) -> None:
    ground, ink = _BADGES[kind]
    fill(painter, rect, ground, 5)
    if icon:
        paint_icon(painter, slot(rect, rect.left() + 6, px(12)), icon, ink)
    draw_text(painter, rect.adjusted(6 + (px(12) + 4 if icon else 0), 0, 0, 0), text, "small", ink)


class KeyHint(_Mark):
    """A chip that names a shortcut, such as "Ctrl+K"."""

    def __init__(self, keys: str) -> None:
        super().__init__(key_text(keys))

    def sizeHint(self) -> QSize:
        return QSize(chip_width(self.text()), px(18))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_chip(painter, self.rect(), self.text())
