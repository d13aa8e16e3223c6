"""Small dialogs. None runs an event loop of its own."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button, ButtonKind
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row


class Dialog(QDialog):
    """A title, some parts and `choices`. The last choice is the main one; any of them closes it."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        parts: Sequence[QWidget | str],
        choices: Sequence[Choice] = (),
        *,
        leave: str = "Cancel",
        width: int = 460,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = [Button(leave, run=self.reject)]
        for number, (text, run) in enumerate(choices, 1):
            kind: ButtonKind = "primary" if number == len(choices) else "normal"
            self.buttons.append(Button(text, kind, run=partial(self._choose, run)))
        self.buttons[-1].setDefault(True)
        shown = [label(p, "description", wrap=True) if isinstance(p, str) else p for p in parts]
        foot = row(None, *self.buttons, gap=8, margins=(0, 8, 0, 0))
        column(
            label(title, "page", wrap=True), *shown, foot, margins=(24, 20, 24, 20), gap=12, on=self
        )
        self.setFixedWidth(px(width))
        if all(isinstance(part, str) for part in parts):
            self.buttons[-1].setFocus()

    def sizeHint(self) -> QSize:
        # Qt would measure wrapped text at a narrower width, and leave gaps.
        return QSize(self.maximumWidth(), self.heightForWidth(self.maximumWidth()))

    def adjustSize(self) -> None:
        """Qt's own stops at two thirds of the screen, which cuts a form's last lines off."""
        self.resize(self.sizeHint().boundedTo(self.screen().availableSize()))

    def _choose(self, run: Callable[[], object]) -> None:
        self.accept()
        run()
