"""The screen before a space is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLabel, QWidget

from spacekeeper.ui.theme import app_icon, px
from spacekeeper.ui.widgets.buttons import Action, Button, LinkButton
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.notices import Banner

_ABOUT = (
    "Correct an agent once, and no agent makes that mistake again. Spacekeeper reads your agents’ "
    "finished jobs and proposes what to remember. You decide."
)
_ABOUT_SETUP = "It finds your agents, projects and earlier jobs, and shows them to you first."
_ABOUT_NEW = "Make a space for a project, a team or yourself."
_ABOUT_FOLDER = "Open a space, or make one of notes that you have."
_ELSEWHERE = "From a team’s git remote, or from a backup."
_ABOUT_DEMO = (
    "A small team’s memories, and finished jobs that are read as you watch. "
    "It downloads a 23 MB model."
)


class Welcome(QWidget):
    def __init__(
        self, openings: Sequence[Command], to_menu: Action, open_recent: Callable[[Path], object]
    ) -> None:
        super().__init__()
        self._open_recent = open_recent
        set_up, new, choose, clone, restore, demo = (command.run for command in openings)
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(px(48), px(48)))
        self.error = Banner()
        self.name = line_field("Your name", width=200)
        self.name.returnPressed.connect(set_up)
        naming = SettingsRow("Your name", "Every change you make is signed with it.", self.name)
        self.naming = SettingsSection("Who are you?", "", naming)
        self.add_to_menu = Button("Add to the menu", run=to_menu)
        in_menu = "Add Spacekeeper to your desktop’s menu."
        self.menu_row = SettingsRow("Start it with a double click", in_menu, self.add_to_menu)
        self.set_up = Button("Set up…", "primary", run=set_up)
        ways = {
            ("Learn from your own work", _ABOUT_SETUP): [self.set_up],
            ("See it work", _ABOUT_DEMO): [Button("Try the demo", run=demo)],
            ("Start empty", _ABOUT_NEW): [Button("New space…", run=new)],
            ("Use a folder", _ABOUT_FOLDER): [Button("Open folder…", keys="Ctrl+O", run=choose)],
            ("Bring a space here", _ELSEWHERE): [
                Button("Clone…", run=clone),
                Button("Restore…", run=restore),
            ],
        }
        rows = (SettingsRow(*words, *buttons) for words, buttons in ways.items())
        start, self._recent = SettingsSection("Start", "", *rows, self.menu_row), vertical()
        heading = column(
            logo,
            8,
            label("Welcome to Spacekeeper", "title"),
            label(_ABOUT, "description", wrap=True),
            gap=6,
        )
        parts = (heading, self.error, self.naming, start, self._recent)
        column(ScrollColumn(*parts, width=600, spacing=20, margins=(32, 48)), on=self)

    def show_recent(self, folders: tuple[str, ...]) -> None:
        links = (LinkButton(each, run=partial(self._open_recent, Path(each))) for each in folders)
        heading = [label("Recent", "card")] if folders else []
        replace_contents(self._recent, [*heading, *(row(link, None) for link in links)])
