"""The screen before a space is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from spacekeeper.ui.theme import app_icon, px
from spacekeeper.ui.widgets.buttons import Button, LinkButton
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, replace_contents, row
from spacekeeper.ui.widgets.notices import Banner

_ABOUT = (
    "A space is a folder of plain files that tells your AI agents what they should know. "
    "After a job, a model proposes what to keep, and you decide."
)
_ABOUT_DEMO = (
    "A small team’s memories, and a finished job that is read as you watch. "
    "It downloads a 23 MB model."
)


class Welcome(QWidget):
    recent_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(px(48), px(48)))
        self.error = Banner()
        self.name = line_field("Your name", width=200)
        self.naming = SettingsSection("Who are you?")
        self.naming.add_row(
            SettingsRow("Your name", "Every change you make is signed with it.", self.name)
        )
        self.demo = Button("Try the demo", "primary")
        self.new, self.open = Button("New space…"), Button("Open folder…", keys="Ctrl+O")
        self.add_to_menu = Button("Add to the menu")
        self.menu_row = SettingsRow(
            "Start it with a double click",
            "Add Spacekeeper to your desktop’s menu.",
            self.add_to_menu,
        )
        start = SettingsSection("Start")
        start.add_row(SettingsRow("See it work", _ABOUT_DEMO, self.demo))
        start.add_row(
            SettingsRow("Start empty", "Make a space for a project, a team or yourself.", self.new)
        )
        start.add_row(
            SettingsRow(
                "Use a folder", "Open a space, or make one of notes that you have.", self.open
            )
        )
        self.clone, self.restore = Button("Clone…"), Button("Restore…")
        elsewhere = "From a team’s git remote, or from a backup."
        start.add_row(SettingsRow("Bring a space here", elsewhere, self.clone, self.restore))
        start.add_row(self.menu_row)
        for button in (self.demo, self.new, self.open, self.clone, self.add_to_menu):
            button.setAccessibleName(button.text())
        self._recent = QVBoxLayout()
        self._recent.setSpacing(0)
        heading = column(
            logo,
            8,
            label("Welcome to Spacekeeper", "title"),
            label(_ABOUT, "description", wrap=True),
            gap=6,
        )
        scroller = ScrollColumn(width=600, spacing=20, margins=(32, 48))
        for part in (heading, self.error, self.naming, start):
            scroller.body.addWidget(part)
        scroller.body.addLayout(self._recent)
        column(scroller, on=self)

    def show_recent(self, folders: tuple[str, ...]) -> None:
        parts: list[QWidget] = [label("Recent", "card")] if folders else []
        for folder in folders:
            link = LinkButton(folder)
            link.clicked.connect(partial(self._choose, Path(folder)))
            parts.append(row(link, None))
        replace_contents(self._recent, parts)

    def _choose(self, folder: Path, _checked: bool = False) -> None:
        self.recent_chosen.emit(folder)
