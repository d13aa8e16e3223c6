"""Things that hold and part other widgets."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.labels import label


def surface(token: str) -> QFrame:
    """An empty pane on the ground "bg", "side" or "raised"."""
    frame = QFrame()
    frame.setProperty("surface", token)
    return frame


def hairline(*, vertical: bool = False) -> QFrame:
    """The one-pixel line between panes."""
    line = surface("line")
    (line.setFixedWidth if vertical else line.setFixedHeight)(1)
    return line


class ScrollColumn(QScrollArea):
    """A centred column, at most `width` wide, that scrolls. Add widgets to `body`."""

    def __init__(
        self, width: int = 680, spacing: int = 24, margins: tuple[int, int] = (32, 24)
    ) -> None:
        super().__init__()
        column = QWidget()
        column.setMaximumWidth(px(width))
        self.body = QVBoxLayout()
        self.body.setSpacing(spacing)
        stack = QVBoxLayout(column)
        stack.setContentsMargins(0, 0, 0, 0)
        stack.addLayout(self.body)
        stack.addStretch(1)
        page = QWidget()
        centring = QHBoxLayout(page)
        centring.setContentsMargins(*margins, *margins)
        centring.setSpacing(0)
        centring.addStretch()
        centring.addWidget(column, 1)
        centring.addStretch()
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)


class QuoteBlock(QFrame):
    """Quoted words behind a rule. Who said them goes in the row `source`."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setProperty("quote", True)
        self.quote = label(text, "prose", wrap=True)
        self.quote.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.source = QHBoxLayout()
        self.source.setSpacing(0)
        self.source.setAlignment(Qt.AlignmentFlag.AlignLeft)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 3, 0, 1)
        layout.setSpacing(2)
        layout.addWidget(self.quote)
        layout.addLayout(self.source)


class SettingsRow(QWidget):
    """A `title` and `description` with controls at the right; the title names the first."""

    def __init__(self, title: str, description: str = "", *controls: QWidget) -> None:
        super().__init__()
        self.title = label(title, "strong", wrap=True)
        self.description = label("", "meta", wrap=True)
        words = QVBoxLayout()
        words.setSpacing(3)
        words.addWidget(self.title)
        words.addWidget(self.description)
        row = QHBoxLayout(self)
        row.setContentsMargins(16, 12, 16, 12)
        row.setSpacing(8)
        row.addLayout(words, 1)
        row.addSpacing(16)
        for control in controls:
            row.addWidget(control)
        if controls and not controls[0].accessibleName():
            controls[0].setAccessibleName(title)
        self.set_description(description)

    def set_description(self, text: str) -> None:
        self.description.setText(text)
        self.description.setVisible(bool(text))


class SettingsSection(QWidget):
    """A heading over a card of rows."""

    def __init__(self, title: str, description: str = "") -> None:
        super().__init__()
        card = QFrame()
        card.setProperty("card", True)
        self._rows = QVBoxLayout(card)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setSpacing(0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(label(title, "card"))
        if description:
            layout.addWidget(label(description, "meta", wrap=True))
        layout.addSpacing(6)
        layout.addWidget(card)

    def add_row(self, row: QWidget) -> None:
        """Add a row. The line above it is its own border, so it hides and goes with the row."""
        if self._rows.count():
            row.setProperty("divided", True)
            row.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._rows.addWidget(row)
