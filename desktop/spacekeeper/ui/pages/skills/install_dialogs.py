"""The dialogs before an install: from where, which skills, and what to do about taken names."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.records.skills.installer import OnClash
from spacekeeper.records.skills.survey import FoundSkill
from spacekeeper.ui.pages.skills.updates import ShownUpdate, UpdateView
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.tick_list import TickList

Install = Callable[[Sequence[FoundSkill], OnClash], object]
_ANSWERS: tuple[tuple[OnClash, str], ...] = (
    ("skip", "Skip"),
    ("keep_both", "Keep both"),
    ("update", "Update"),
)


def ask_for_source(
    parent: QWidget,
    look_at: Callable[[Sequence[str]], object],
    look_in_agents: Callable[[], object],
    address: str = "",
) -> None:
    field = line_field("Git address", "https://github.com/owner/skills", text=address)
    folder = Button("Choose folder…", run=lambda: take([QFileDialog.getExistingDirectory(*start)]))
    files = Button("Choose files…")
    agents = Button("Look")
    places = SettingsSection("On this computer")
    places.add_row(SettingsRow("A folder", "One skill, or many at any depth", folder))
    places.add_row(SettingsRow("Files", "A .zip or .skill archive, or a SKILL.md", files))
    places.add_row(SettingsRow("Your agents’ skills", "Those that you use already", agents))
    note = "The source is only read, and nothing in it runs."
    parts: list[QWidget | str] = [note, places, label("Git address", "card"), field]
    fetch = ("Fetch", lambda: look_at([field.text().strip()]))
    dialog = Dialog(parent, "Install skills", parts, [fetch], width=520)

    def take(sources: Sequence[str]) -> None:
        if any(sources):
            dialog.accept()
            look_at(sources)

    def show_fetch() -> None:
        dialog.buttons[-1].setEnabled(bool(field.text().strip()))

    kinds, start = "Skills (*.zip *.skill *.md)", (dialog, "Install skills", str(Path.home()))
    files.clicked.connect(lambda: take(QFileDialog.getOpenFileNames(*start, kinds)[0]))
    agents.clicked.connect(dialog.accept)
    agents.clicked.connect(look_in_agents)
    field.textChanged.connect(show_fetch)
    show_fetch()
    dialog.open()
    field.setFocus()


def ask_about_clash(
    parent: QWidget, found: FoundSkill, install: Install, updates: Sequence[ShownUpdate]
) -> Dialog:
    text = "Update merges this copy into it, and keeps your edits. Keep both gives it a new name."
    parts: list[QWidget | str] = [text if updates else f"{text} This copy has nothing new."]
    for update in updates:
        parts.append(view := UpdateView())
        view.show_update(update)
    choices = [(words, partial(install, [found], answer)) for answer, words in _ANSWERS[1:]]
    title = f"There is already a skill {found.name}"
    return Dialog(parent, title, parts, choices, leave="Skip", width=760 if updates else 460)


def ask_which(parent: QWidget, found: Sequence[FoundSkill], install: Install) -> Dialog:
    ticks, answer = TickList("Skills found"), ChoiceField(_ANSWERS, "Where the name is taken")
    ticks.setFixedHeight(px(56) * min(len(found), 6))
    clash = row(label(answer.accessibleName(), "description"), answer, gap=8)
    if not any(skill.clash for skill in found):
        clash.hide()

    def ticked() -> list[FoundSkill]:
        return [skill for number, skill in enumerate(found) if str(number) not in ticks.unticked]

    def show_count() -> None:
        count = sum(not (skill.clash and answer.value() == "skip") for skill in ticked())
        dialog.buttons[-1].set_content(f"Install {counted(count, 'skill')}")
        dialog.buttons[-1].setEnabled(count > 0)

    parts = [ticks, row(ticks.all_or_none, None, clash)]
    choice = ("Install", lambda: install(ticked(), cast(OnClash, answer.value())))
    dialog = Dialog(parent, f"Found {counted(len(found), 'skill')}", parts, [choice], width=600)
    ticks.ticks_changed.connect(show_count)
    answer.activated.connect(lambda _position: show_count())
    ticks.offer(list(enumerate(found)), lambda numbered: _row(*numbered))
    ticks.setFocus()
    return dialog


def _row(number: int, skill: FoundSkill) -> Row:
    about = one_line(reveal(skill.description[:300])) or skill.place
    return Row(str(number), skill.name, f"The name is taken · {about}" if skill.clash else about)
