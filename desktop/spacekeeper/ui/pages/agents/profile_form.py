"""What an agent runs and is told, as fields."""

from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.ui.editing.field_draft import Field
from spacekeeper.ui.widgets.fields import ChoiceField, line_field, titled
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.plain_text import GrowingText

_HINTS = {
    "command": "Run in your shell, with the request on standard input. It asks before nothing.",
    "acp": "It must speak the Agent Client Protocol on standard input and output.",
}


class Values(NamedTuple):
    program: str
    command: str = ""
    instructions: str = ""
    scope: str = ""


class ProfileForm(QWidget):
    def __init__(self, *, with_scope: bool = True) -> None:
        super().__init__()
        self.program = ChoiceField([(key, kind.title) for key, kind in PROGRAMS.items()], "Program")
        self._command, self._hint = line_field("Command"), label("", "meta", wrap=True)
        self._command_part = titled("Command", self._command, self._hint)
        self._instructions = GrowingText("Instructions", "body", 4, 12 if with_scope else 4)
        self._instructions.setPlaceholderText("Its role and manner. Every job of its is told.")
        self._scope = line_field("Scope", "Nothing: all its decisions are proposals")
        scope = titled("What it may decide alone as the team’s lead", self._scope)
        parts = (titled("Program", self.program), self._command_part)
        column(*parts, titled("Instructions", self._instructions), scope, gap=14, on=self)
        scope.setVisible(with_scope)
        self.program.currentIndexChanged.connect(self._show_program)
        self.fields: dict[str, Field | ChoiceField] = {
            "program": self.program,
            "command": self._command,
            "instructions": self._instructions,
            "scope": self._scope,
        }
        self._show_program()

    def values(self) -> Values:
        program = self.program.value()
        command = self._command.text().strip() if needs_command(program) else ""
        texts = (self._instructions.text().strip(), self._scope.text().strip())
        return Values(program, command, *texts)

    def _show_program(self) -> None:
        program = self.program.value()
        self._command_part.setVisible(needs_command(program))
        self._hint.setText(_HINTS.get(program, ""))


def needs_command(program: str) -> bool:
    return program in PROGRAMS and PROGRAMS[program].needs_command
