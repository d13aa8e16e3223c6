"""The window's own dialogs: a new space, adopting a folder, a name; and its preferences."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QFileDialog, QSystemTrayIcon, QWidget

from spacekeeper.base.system import home
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.base.text.names import slug
from spacekeeper.services.runner.progress import JobProgress
from spacekeeper.store.core.foundation import Adoption
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.theme import Mode, px
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.text_editor import TextEditor

_MOST_LISTED = 500


def ask_for_new_space(parent: QWidget, create: Callable[[Path, str], object]) -> None:
    name, folder = line_field("Name", "My space"), line_field("Folder")
    choose = Button("Choose…")
    place = [home.spaces_folder()]

    def suggest() -> None:
        if not folder.isModified():
            folder.setText(str(place[0] / slug(name.text(), "my-space")))

    def choose_place() -> None:
        if chosen := QFileDialog.getExistingDirectory(choose, "Put it in", str(Path.home())):
            place[0] = Path(chosen)
            folder.setModified(False)
            suggest()

    name.textChanged.connect(suggest)
    choose.clicked.connect(choose_place)
    suggest()
    parts = [label("Name", "strong"), name, label("Folder", "strong"), row(folder, choose, gap=8)]
    made = (
        "Create",
        lambda: create(Path.home() / Path(folder.text()).expanduser(), name.text() or "My space"),
    )
    Dialog(parent, "New space", parts, [made], width=560).open()
    name.setFocus()


def ask_to_adopt(parent: QWidget, plan: Adoption, create: Callable[[Path], object]) -> None:
    parts: list[QWidget | str] = [plan.describe()]
    if plan.adopted:
        files = TextEditor("Files to adopt", read_only=True)
        more = len(plan.adopted) - _MOST_LISTED
        names = [*plan.adopted[:_MOST_LISTED], *([f"and {more:,} more"] if more > 0 else [])]
        files.set_text("\n".join(names), "files.txt")
        files.setFixedHeight(px(160))
        parts.append(files)
    choices: list[Choice] = [("Make it a space", lambda: create(plan.folder))]
    if plan.is_code_repository:
        choices.append(("Use the subfolder", lambda: create(plan.folder / "space")))
    Dialog(parent, f"Make a space of {plan.folder.name}?", parts, choices, width=560).open()


def ask_for_name(parent: QWidget, suggestion: str, then: Callable[[str], object]) -> None:
    name = line_field("Your name", text=suggestion)
    name.selectAll()
    parts: list[QWidget | str] = ["Every change you make is signed with it.", name]
    Dialog(parent, "What is your name?", parts, [("Continue", lambda: then(name.text()))]).open()
    name.setFocus()


def preferences_section(
    name: str,
    preferences: Preferences,
    *,
    rename: Callable[[str], object],
    change: Callable[[Mode, bool, bool], object],
    add_to_menu: Callable[[], object],
) -> QWidget:
    person = line_field("Your name", width=180, text=name)
    look = ChoiceField([("system", "As the system"), ("light", "Light"), ("dark", "Dark")])
    look.set_value(preferences.appearance)
    notifies = Switch(checked=preferences.notifies)
    stays = Switch(checked=preferences.stays_in_tray)
    stays.setEnabled(QSystemTrayIcon.isSystemTrayAvailable())
    for changed in (look.currentIndexChanged, notifies.clicked, stays.clicked):
        changed.connect(
            lambda *_: change(cast(Mode, look.value()), notifies.isChecked(), stays.isChecked())
        )
    in_tray = "Routines go on running." if stays.isEnabled() else "This desktop has no tray."
    person.editingFinished.connect(lambda: person.text() == name or rename(person.text()))
    return SettingsSection(
        "On this computer",
        "",
        SettingsRow("Your name", "It signs your changes.", person),
        SettingsRow("Appearance", "", look),
        SettingsRow("Notifications", "When something waits for you.", notifies),
        SettingsRow("Close to the tray", in_tray, stays),
        SettingsRow(
            "Desktop menu",
            "Start it with a double click.",
            Button("Add to the menu", run=add_to_menu),
        ),
    )


def ask_to_stop_jobs(
    parent: QWidget, jobs: list[JobProgress | None], stop: Callable[[], object]
) -> None:
    named = [f"{job.agent}: {shorten(job.prompt, 100)}" for job in jobs if job][:5]
    text = (
        "What has been written so far is handed back first. "
        "An action that waits for you stays in the Inbox."
    )
    title = f"Stop {counted(len(jobs), 'running job')}?"
    parts: list[QWidget | str] = [*(label(line, "strong", wrap=True) for line in named), text]
    Dialog(parent, title, parts, [("Stop and leave", stop)], leave="Keep working").open()
