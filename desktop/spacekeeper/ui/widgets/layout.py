"""Rows and columns, written as the list of what they hold."""

from collections.abc import Sequence

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

# A widget or a layout, either with its stretch, a gap in pixels, or None for all spare room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
Margins = tuple[int, int, int, int]
_NONE = (0, 0, 0, 0)


def row(*parts: Part, margins: Margins = _NONE, gap: int = 0, on: QWidget | None = None) -> QWidget:
    holder = on or QWidget()
    _fill(QHBoxLayout(holder), parts, margins, gap)
    return holder


def column(
    *parts: Part, margins: Margins = _NONE, gap: int = 0, on: QWidget | None = None
) -> QWidget:
    holder = on or QWidget()
    _fill(QVBoxLayout(holder), parts, margins, gap)
    return holder


def horizontal(*parts: Part, margins: Margins = _NONE, gap: int = 0) -> QBoxLayout:
    """A row without a widget of its own, to which more can be added."""
    return _fill(QHBoxLayout(), parts, margins, gap)


def vertical(*parts: Part, margins: Margins = _NONE, gap: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margins, gap)


def centred(middle: QWidget, margins: Margins, on: QWidget | None = None) -> QWidget:
    """It takes all the width that it may, and the rest lies to both sides."""
    layout = QHBoxLayout(holder := on or QWidget())
    layout.addStretch()
    _fill(layout, [(middle, 1)], margins, 0).addStretch()
    return holder


def replace_contents(layout: QLayout, widgets: Sequence[QWidget]) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


def _fill(layout: QBoxLayout, parts: Sequence[Part], margins: Margins, gap: int) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        else:
            item, stretch = part if isinstance(part, tuple) else (part, 0)
            if isinstance(item, QLayout):
                layout.addLayout(item, stretch)
            else:
                layout.addWidget(item, stretch)
    return layout
