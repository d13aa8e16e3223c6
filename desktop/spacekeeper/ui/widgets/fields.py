"""Fields for a line of text, a number or a choice."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import Part, column


def titled(title: str, *parts: Part) -> QWidget:
    return column(label(title, "strong"), *parts, gap=6)


def line_field(
    name: str, placeholder: str = "", *, text: str = "", width: int = 0, secret: bool = False
) -> QLineEdit:
    field = QLineEdit(text)
    field.setAccessibleName(name)
    field.setPlaceholderText(placeholder)
    # A dropped file is for the window.
    field.setAcceptDrops(False)
    if width:
        field.setFixedWidth(px(width))
    if secret:
        field.setEchoMode(QLineEdit.EchoMode.Password)
    return field


class NumberField(QSpinBox):
    """It reports a number only when typing is over, and scrolling past it changes nothing."""

    def __init__(self, least: int, step: int) -> None:
        super().__init__()
        self.setRange(least, 2**31 - 1)
        self.setSingleStep(step)
        self.setGroupSeparatorShown(True)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedWidth(px(120))

    def show_value(self, value: int) -> None:
        if not self.hasFocus():
            self.blockSignals(True)
            self.setValue(min(value, self.maximum()))
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ChoiceField(QComboBox):
    def __init__(self, choices: Sequence[tuple[str, str]] = (), name: str = "") -> None:
        """Each choice is its value and its text."""
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for value, text in choices:
            self.addItem(text, value)

    def minimumSizeHint(self) -> QSize:
        """Its longest choice must not crowd out its neighbours."""
        least = super().minimumSizeHint()
        return QSize(min(least.width(), px(110)), least.height())

    def value(self) -> str:
        return str(self.currentData())

    def set_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
