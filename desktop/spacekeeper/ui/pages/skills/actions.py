"""What can be done to a skill as a whole, from its card or while it is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.records.skills.names import NAME_RULE, name_from
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.commands import Command


class Actions(QObject):
    created = Signal(str)
    copied = Signal(str)
    renamed = Signal(str, str)
    update_wanted = Signal(str)

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._page = session, page

    def commands(self, skill: Skill) -> list[Command]:
        update = Command("Update from its source", partial(self.update_wanted.emit, skill.name))
        return [
            Command("Rename…", partial(self.rename, skill)),
            Command("Duplicate", partial(self._duplicate, skill)),
            Command(f"Switch {'off' if skill.enabled else 'on'}", partial(self.toggle, skill)),
            *([update] if skill.source else []),
            Command("Export as a zip…", partial(self._export, skill)),
            Command("Remove", partial(self.remove, skill)),
        ]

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

    def toggle(self, skill: Skill) -> None:
        self._session.change(
            partial(self._session.space.skills.enable, skill.name, not skill.enabled)
        )

    def remove(self, skill: Skill) -> None:
        self._session.change(partial(self._session.space.skills.remove, skill.name))

    def restore(self, name: str) -> None:
        self._session.change(partial(self._session.space.skills.restore, name))

    def _duplicate(self, skill: Skill) -> None:
        def show(outcome: Outcome) -> None:
            self.copied.emit(outcome.id)

        self._session.change(partial(self._session.space.skills.duplicate, skill.name), show)

    def _export(self, skill: Skill) -> None:
        session, first = self._session, str(Path.home() / f"{skill.name}.zip")
        # The dialog asks before it names a file that is there.
        if to := QFileDialog.getSaveFileName(self._page, "Export", first, "Zip (*.zip)")[0]:
            export = partial(session.space.skills.export, skill.name, to, force=True)
            session.tasks.run(
                "slow", self, export, lambda path: session.said.emit(f"Exported to {path}", None)
            )


def _as_name(typed: str) -> str:
    """“Weekly Report” is meant as weekly-report. What has no letters is left to be refused."""
    return name_from(typed) if any(map(str.isalnum, typed)) else typed
