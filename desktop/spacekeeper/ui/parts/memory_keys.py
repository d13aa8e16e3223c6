"""Showing and editing where a memory holds and when it is given."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.front_matter import between_commas
from spacekeeper.records.memory.keys import TYPES
from spacekeeper.records.memory.record import EVERYWHERE, Memory
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Switch
from spacekeeper.ui.widgets.containers import card
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.plain_text import GrowingText

Save = Callable[..., Outcome]  # Given the keys that have changed.
_UNCHANGED = "Leave as it is"
_LINES = {
    "when": ("At these commands", "pip install *"),
    "paths": ("At these files", "migrations/**/*.sql"),
    "requires": ("Must run after the last edit", "make check"),
    "cues": ("At requests such as", "add a package"),
}
_HINT = "One to a line. In a command, * stands for anything."


class TriggerBox(QWidget):
    """A memory's patterns, with the switch that arms or lifts its guard."""

    guard_wanted = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._lines = vertical(gap=4)
        self.guard, self.note = Switch("Guard"), label("", "meta", wrap=True)
        self.guard.clicked.connect(self._ask)
        box = card(
            row((self._lines, 1), self.guard, gap=8), self.note, margins=(12, 10, 12, 10), gap=6
        )
        column(box, margins=(0, 10, 0, 0), on=self)
        self.hide()

    def show_memory(self, memory: Memory | None, note: str = "") -> None:
        self.setVisible(bool(memory and memory.has_trigger))
        if memory and memory.has_trigger:
            lines = {
                "Stops" if memory.guard else "Given at": memory.when,
                "Stops edits to"
                if memory.guard and not memory.when
                else "For the files": memory.paths,
                "Must run last": memory.requires,
            }
            replace_contents(self._lines, [_line(*each) for each in lines.items() if each[1]])
            self.guard.setChecked(memory.guard)
            self.guard.setVisible(bool(memory.when or memory.paths))
            self.note.setText(note)
            self.note.setVisible(bool(note))

    def _ask(self) -> None:
        wanted = self.guard.isChecked()
        self.guard.setChecked(not wanted)  # It shows what is saved.
        self.guard_wanted.emit(wanted)


def edit_keys(parent: QWidget, session: Session, memory: Memory, save: Save) -> None:
    project, kind = _project_field(session, memory.project or EVERYWHERE), _type_field(memory.type)
    tags = line_field("Tags", "With commas between them", text=", ".join(memory.tags))
    lines = {key: GrowingText("", "code", 1, 4) for key in _LINES}
    for key, field in lines.items():
        field.setPlaceholderText(_LINES[key][1])
        field.setPlainText("\n".join(getattr(memory, key)))
    guard = Switch("Stop them, with this memory as the reason", checked=memory.guard)

    def changed() -> Callable[[], Outcome]:
        keys: dict[str, Any] = {
            key: tuple(filter(None, map(str.strip, field.text().splitlines())))
            for key, field in lines.items()
        }
        name = project.currentText().strip()
        keys |= {"project": "" if name == EVERYWHERE else name, "type": kind.value()}
        keys |= {"tags": tuple(between_commas(tags.text())), "guard": guard.isChecked()}
        return partial(save, **{k: v for k, v in keys.items() if v != getattr(memory, k)})

    when, paths, requires, cues = ((_LINES[key][0], field) for key, field in lines.items())
    controls = dict(
        [
            ("Project", project),
            ("Type", kind),
            ("Tags", tags),
            cues,
            when,
            paths,
            ("Guard", guard),
            requires,
        ]
    )
    FormDialog(
        parent,
        session,
        "Project, tags and triggers",
        controls,
        "Save",
        changed,
        _HINT,
        in_pairs=True,
    ).open()


def edit_keys_of_many(parent: QWidget, session: Session, title: str, save: Save) -> None:
    project, kind = _project_field(session, ""), _type_field("")
    tags = line_field("Tags", "With commas between them")
    only = Switch("Take their other tags away")

    def changed() -> Callable[[], Outcome]:
        keys: dict[str, Any] = {
            "project": project.currentText().strip() or None,
            "type": kind.value() or None,
        }
        keys["tags" if only.isChecked() else "more_tags"] = between_commas(tags.text())
        return partial(save, **keys)

    controls = {"Project": project, "Type": kind, "Add tags": tags, "Only these": only}
    FormDialog(parent, session, title, controls, "Save", changed).open()


def _project_field(session: Session, text: str) -> ChoiceField:
    field = ChoiceField(_same((EVERYWHERE, *session.status.projects)))
    field.setEditable(True)
    field.setEditText(text)
    if typed := field.lineEdit():
        typed.setPlaceholderText(_UNCHANGED)
        typed.setAccessibleName("Project")
    return field


def _type_field(kind: str) -> ChoiceField:
    field = ChoiceField(
        [*([] if kind else [("", _UNCHANGED)]), *((t, t.capitalize()) for t in TYPES)]
    )
    field.set_value(kind)
    return field


def _same(names: Sequence[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def _line(name: str, patterns: Sequence[str]) -> QWidget:
    heading = label(name, "meta")
    heading.setFixedWidth(px(88))
    return row(heading, (ElidedLabel("   ·   ".join(patterns), "code"), 1), gap=8)
