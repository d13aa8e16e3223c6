"""Tells focus that came by keyboard, which gets a ring, from focus that came by pointer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

_PROPERTY = "keyboardFocus"


def has_keyboard_focus(widget: QWidget) -> bool:
    """Whether to draw the ring: after Tab, or `setFocus` with a Tab or shortcut reason."""
    return widget.hasFocus() and bool(widget.property(_PROPERTY))


def note_focus_change(old: QWidget | None, new: QWidget | None) -> None:
    if old is not None:
        _mark(old, False)
    if new is not None:
        # Qt sets this on the first Tab and never clears it.
        flag = Qt.WidgetAttribute.WA_KeyboardFocusChange
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            new.window().setAttribute(flag, False)
        _mark(new, new.window().testAttribute(flag))


def _mark(widget: QWidget, by_keyboard: bool) -> None:
    if bool(widget.property(_PROPERTY)) != by_keyboard:
        widget.setProperty(_PROPERTY, by_keyboard)
        widget.style().polish(widget)
        widget.update()
