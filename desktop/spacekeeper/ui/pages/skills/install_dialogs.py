"""The dialogs before an install: from where, which skills, and what to do about taken names."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.records.skills.installer import OnClash
from spacekeeper.records.skills.survey import FoundSkill
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex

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
    field = line_field("Git address", "https://github.com/owner/skills")
    field.setText(address)
    folder, files, agents = Button("Choose folder…"), Button("Choose files…"), Button("Look")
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
    folder.clicked.connect(lambda: take([QFileDialog.getExistingDirectory(*start)]))
    files.clicked.connect(lambda: take(QFileDialog.getOpenFileNames(*start, kinds)[0]))
    agents.clicked.connect(dialog.accept)
    agents.clicked.connect(look_in_agents)
    field.textChanged.connect(show_fetch)
    show_fetch()
    dialog.open()
    field.setFocus()


def ask_about_clash(parent: QWidget, found: FoundSkill, install: Install) -> Dialog:
    text = "Update merges this copy into it, and keeps your edits. Keep both gives it a new name."
    choices = [(words, partial(install, [found], answer)) for answer, words in _ANSWERS[1:]]
    return Dialog(parent, f"There is already a skill {found.name}", [text], choices, leave="Skip")


def ask_which(parent: QWidget, found: Sequence[FoundSkill], install: Install) -> Dialog:
    ticks, every, none = _Ticks(found), Button("All", "quiet"), Button("None", "quiet")
    answer = ChoiceField(_ANSWERS)
    answer.setAccessibleName("Where the name is taken")
    clash = row(label(answer.accessibleName(), "description"), answer, gap=8)
    if not any(skill.clash for skill in found):
        clash.hide()

    def install_ticked() -> None:
        install([found[n] for n in sorted(ticks.ticked)], cast(OnClash, answer.value()))

    def show_count() -> None:
        count = sum(not (found[n].clash and answer.value() == "skip") for n in ticks.ticked)
        dialog.buttons[-1].set_content(f"Install {counted(count, 'skill')}")
        dialog.buttons[-1].setEnabled(count > 0)

    parts = [ticks, row(every, none, None, clash)]
    title = f"Found {counted(len(found), 'skill')}"
    dialog = Dialog(parent, title, parts, [("Install", install_ticked)], width=600)
    every.clicked.connect(lambda: ticks.set_ticked(set(range(len(found)))))
    none.clicked.connect(lambda: ticks.set_ticked(set()))
    ticks.ticks_changed.connect(show_count)
    answer.activated.connect(lambda _position: show_count())
    show_count()
    ticks.setFocus()
    return dialog


class _Ticks(RowList):
    ticks_changed = Signal()

    def __init__(self, found: Sequence[FoundSkill]) -> None:
        super().__init__("Skills found")
        self._found = found
        self.ticked = set(range(len(found)))
        self.setSelectionMode(RowList.SelectionMode.NoSelection)
        self.setFixedHeight(px(56) * min(len(found), 6))
        positions = range(len(found))
        self.set_rows(positions, self._row, RowIndex.of([*map(str, positions)]))
        self.clicked.connect(self._toggle)

    def set_ticked(self, ticked: set[int]) -> None:
        self.ticked = ticked
        self.viewport().update()
        self.ticks_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self.set_ticked(self.ticked ^ {index.row()})

    def _row(self, position: int) -> Row:
        found, is_ticked = self._found[position], position in self.ticked
        notes = ["Left out"] * (not is_ticked) + ["The name is taken"] * found.clash
        detail = " · ".join([*notes, one_line(reveal(found.description[:300])) or found.place])
        return Row(str(position), found.name, detail, "box-ticked" if is_ticked else "box-empty")
