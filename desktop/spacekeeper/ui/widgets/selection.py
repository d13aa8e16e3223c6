"""What the detail pane shows while several rows are selected."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row


class SelectionPanel(QWidget):
    def __init__(self, commands: Sequence[Command]) -> None:
        super().__init__()
        self.title = label("", "page")
        self.left_out = label("", "description")
        self.left_out.hide()
        note = label("One Undo takes it all back.", "description")
        buttons = [Button(c.name, keys=c.keys, run=c.run) for c in commands]
        for words in (self.title, self.left_out, note):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        rows = (row(None, *buttons[n : n + 3], None, gap=8) for n in range(0, len(buttons), 3))
        column(None, self.title, self.left_out, note, 10, *rows, None, gap=6, on=self)
