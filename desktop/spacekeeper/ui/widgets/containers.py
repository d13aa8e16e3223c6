"""Things that hold and part other widgets."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.labels import label, prose
from spacekeeper.ui.widgets.layout import (
    Margins,
    Part,
    centred,
    column,
    horizontal,
    row,
    vertical,
)


def surface(token: str) -> QFrame:
    """An empty pane on the ground "bg", "side" or "raised"."""
    frame = QFrame()
    frame.setProperty("surface", token)
    return frame


def card(*parts: Part, margins: Margins = (0, 0, 0, 0), gap: int = 0) -> QWidget:
    frame = QFrame()
    frame.setProperty("card", True)
    return column(*parts, margins=margins, gap=gap, on=frame)


def hairline(*, vertical: bool = False) -> QFrame:
    """The one-pixel line between panes."""
    line = surface("line")
    (line.setFixedWidth if vertical else line.setFixedHeight)(1)
    return line


class ScrollColumn(QScrollArea):
    """A centred column, at most `width` wide, that scrolls. More can be added to `body`."""

    def __init__(
        self, *parts: Part, width: int = 680, spacing: int = 24, margins: tuple[int, int] = (32, 24)
    ) -> None:
        super().__init__()
        self.body = vertical(*parts, gap=spacing)
        middle = column(self.body, None)
        middle.setMaximumWidth(px(width))
        self.setWidget(centred(middle, margins=(*margins, *margins)))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)


class QuoteBlock(QFrame):
    """Quoted words behind a rule. Who said them goes in the row `source`."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setProperty("quote", True)
        self.quote, self.source = prose(text), horizontal()
        self.source.setAlignment(Qt.AlignmentFlag.AlignLeft)
        column(self.quote, self.source, margins=(14, 3, 0, 1), gap=2, on=self)


class SettingsRow(QWidget):
    """A `title` and `description` with controls at the right; the title names the first."""

    def __init__(self, title: str, description: str = "", *controls: QWidget) -> None:
        super().__init__()
        self.title = label(title, "strong", wrap=True)
        self.description = label("", "meta", wrap=True)
        words = vertical(self.title, self.description, gap=3)
        row((words, 1), 16, *controls, margins=(16, 12, 16, 12), gap=8, on=self)
        if controls and not (controls[0].accessibleName() or isinstance(controls[0], QPushButton)):
            controls[0].setAccessibleName(title)
        self.set_description(description)

    def set_description(self, text: str) -> None:
        self.description.setText(text)
        self.description.setVisible(bool(text))


class SettingsSection(QWidget):
    """A heading over a card of rows."""

    def __init__(self, title: str, description: str = "", *rows: QWidget) -> None:
        super().__init__()
        self._rows = vertical()
        about = [label(description, "meta", wrap=True)] if description else []
        column(label(title, "card"), *about, 6, card(self._rows), gap=4, on=self)
        for each in rows:
            self.add_row(each)

    def add_row(self, row: QWidget) -> None:
        """Add a row. The line above it is its own border, so it hides and goes with the row."""
        if self._rows.count():
            row.setProperty("divided", True)
            row.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._rows.addWidget(row)
