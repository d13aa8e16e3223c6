"""Adding an agent."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.pages.agents.profile_form import ProfileForm
from spacekeeper.ui.session.session import Session


class AddDialog(ChangeDialog):
    def __init__(self, parent: QWidget, session: Session, added: Callable[[str], object]) -> None:
        add = session.space.profiles.add
        super().__init__(parent, session, "Add an agent", {"Name": ""}, "Add", add, added)
        self.form = ProfileForm(with_scope=False)
        self.fields[0].setPlaceholderText("Such as Research assistant")
        layout = self.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.insertWidget(layout.indexOf(self._error), self.form)
        self.form.program.currentIndexChanged.connect(self.adjustSize)
        self._is_chosen = False
        self.form.program.activated.connect(self._note_choice)
        session.tasks.run("read", self, _first_installed, self._suggest)

    def _prepare(self) -> Callable[[], Outcome]:
        program, command, instructions, _ = self.form.values()
        add = self.session.space.profiles.add
        self._change = partial(add, program=program, command=command, instructions=instructions)
        return super()._prepare()

    def _note_choice(self) -> None:
        self._is_chosen = True

    def _suggest(self, program: str) -> None:
        if not self._is_chosen:
            self.form.program.set_value(program)


def _first_installed() -> str:
    found = (key for key, kind in PROGRAMS.items() if not kind.needs_command and is_installed(kind))
    return next(found, "command")
