"""What can be done to a skill as a whole, from its card or while it is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.records.skills.names import NAME_RULE, name_from
from spacekeeper.records.skills.personal import Original
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.pages.skills.library_dialogs import (
    ask_for_labels,
    ask_to_move_aside,
    ask_to_review,
)
from spacekeeper.ui.parts.review.skill_trial import TrialDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.commands import Command


class Actions(QObject):
    created = Signal(str)
    copied = Signal(str)
    renamed = Signal(str, str)
    update_wanted = Signal(str)  # Empty for every skill.

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._page = session, page
        self._moved_aside: set[str] = set()
        session.decided_here.connect(self._read_originals)
        session.changed.connect(self._notice)
        self._read_originals()

    def commands(self, skill: Skill) -> list[Command]:
        update = Command("Update from its source", partial(self.update_wanted.emit, skill.name))
        aside = Command("Move your own copy aside…", partial(self.move_aside, skill))
        return [
            Command("Try it…", partial(self.try_it, skill.name)),
            Command("Rename…", partial(self.rename, skill)),
            Command("Duplicate", partial(self._duplicate, skill)),
            Command(f"Switch {'off' if skill.enabled else 'on'}", partial(self.toggle, [skill])),
            Command("Tags and projects…", partial(ask_for_labels, *self._asking([skill]))),
            *([update] if skill.source else []),
            *([aside] if skill.clashes else self.for_original(skill.name)),
            Command("Export as a zip…", partial(self._export, [skill])),
            Command("Remove", partial(self.remove, [skill])),
        ]

    def for_many(self, skills: Sequence[Skill]) -> dict[str, Callable[[], object]]:
        return {
            "Switch on": partial(self._switch, skills, on=True),
            "Switch off": partial(self._switch, skills, on=False),
            "Review…": partial(ask_to_review, *self._asking(skills)),
            "Tags and projects…": partial(ask_for_labels, *self._asking(skills)),
            "Export…": partial(self._export, skills),
            "Remove": partial(self.remove, skills),
        }

    def for_original(self, name: str) -> list[Command]:
        def put_back() -> Outcome:
            self._session.space.skills.put_originals_back([name])
            return Outcome("applied", name, note=f"Put your own {name} back")

        command = Command("Put your own copy back", partial(self._session.change, put_back))
        return [command] if name in self._moved_aside else []

    def move_aside(self, skill: Skill) -> None:
        originals = [Original(skill.name, path) for path in skill.clashes]
        ask_to_move_aside(self._page, self._session, originals).open()

    def try_it(self, name: str) -> None:
        TrialDialog(self._page, self._session, name).open()

    def check_all(self) -> None:
        self.update_wanted.emit("")

    def new(self) -> None:
        space = self._session.space
        ChangeDialog(
            self._page,
            self._session,
            "New skill",
            {"Name": "", "Description": ""},
            "Create",
            lambda name, description: space.skills.new(_as_name(name), description),
            lambda name, _description: self.created.emit(_as_name(name)),
            "Agents choose a skill by its description: say what it does, and when to use it.",
        ).open()

    def rename(self, skill: Skill) -> None:
        ChangeDialog(
            self._page,
            self._session,
            f"Rename {skill.name}",
            {"Name": skill.name},
            "Rename",
            lambda name: self._session.space.skills.rename(skill.name, _as_name(name)),
            lambda name: self.renamed.emit(skill.name, _as_name(name)),
            f"{NAME_RULE}.",
        ).open()

    def evolve(self, name: str, on: bool) -> None:
        self._session.change(partial(self._session.space.skills.evolve, name, on))

    def toggle(self, skills: Sequence[Skill]) -> None:
        self._switch(skills, on=not any(skill.enabled for skill in skills))

    def remove(self, skills: Sequence[Skill]) -> None:
        self._session.change(partial(self._session.space.skills.remove, _names(skills)))

    def restore(self, name: str) -> None:
        self._session.change(partial(self._session.space.skills.restore, name))

    def _duplicate(self, skill: Skill) -> None:
        def show(outcome: Outcome) -> None:
            self.copied.emit(outcome.id)

        self._session.change(partial(self._session.space.skills.duplicate, skill.name), show)

    def _asking(self, skills: Sequence[Skill]) -> tuple[QWidget, Session, Sequence[Skill]]:
        return self._page, self._session, skills

    def _switch(self, skills: Sequence[Skill], *, on: bool) -> None:
        self._session.change(partial(self._session.space.skills.enable, _names(skills), on))

    def _notice(self, paths: frozenset[str]) -> None:
        if "skills" in paths and self._moved_aside:  # One of them may have a new name.
            self._read_originals()

    def _read_originals(self) -> None:
        def keep(originals: list[Original]) -> None:
            self._moved_aside = {original.name for original in originals}

        self._session.tasks.run("read", self, self._session.space.skills.moved_aside, keep)

    def _export(self, skills: Sequence[Skill]) -> None:
        name = skills[0].name if len(skills) == 1 else "skills"
        session, first = self._session, str(Path.home() / f"{name}.zip")
        # The dialog asks before it names a file that is there.
        if to := QFileDialog.getSaveFileName(self._page, "Export", first, "Zip (*.zip)")[0]:
            export = partial(session.space.skills.export, _names(skills), to, force=True)
            session.tasks.run(
                "slow", self, export, lambda path: session.said.emit(f"Exported to {path}", None)
            )


def _names(skills: Sequence[Skill]) -> list[str]:
    return [skill.name for skill in skills]


def _as_name(typed: str) -> str:
    """“Weekly Report” is meant as weekly-report. What has no letters is left to be refused."""
    return name_from(typed) if any(map(str.isalnum, typed)) else typed
