"""What a new thread can be given beside its first request."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from spacekeeper.records.threads.starters import Starter
from spacekeeper.ui.editing.field_draft import FieldDraft
from spacekeeper.ui.session.drafts import THREAD, Drafts
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.fields import ChoiceField, line_field, titled
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.plain_text import GrowingText

_INTRODUCTION = (
    "Write a request below. The agent works on a copy of this space, and what it changes comes "
    "back under the space’s rules. The rest is optional."
)


def choose_project(parent: QWidget) -> str:
    return QFileDialog.getExistingDirectory(parent, "Project folder", str(Path.home()))


class NewThread(ScrollColumn):
    def __init__(self, drafts: Drafts) -> None:
        super().__init__(width=720, spacing=16, margins=(20, 20))
        self._starters: Sequence[Starter] | None = None
        self._title = line_field("Title", "Taken from the request")
        self._starter = ChoiceField(name="Start from")
        self._starter.setSizeAdjustPolicy(
            ChoiceField.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._goal = GrowingText("Goal", "body", 2, 8)
        self._goal.setPlaceholderText("What the whole thread is for. Every job is told.")
        self._project = line_field("Project folder", "None: it works in its copy of the space")
        for field in (self._title, self._goal, self._project):
            FieldDraft(drafts, field).show_for(THREAD, "a new thread")
        browse = Button("Choose…", run=self._browse)
        for part in (
            label(_INTRODUCTION, "description", wrap=True),
            row(
                (titled("Title", self._title), 1), (titled("Start from", self._starter), 1), gap=12
            ),
            titled("Goal", self._goal),
            titled("Project folder", row((self._project, 1), browse, gap=8)),
        ):
            self.body.addWidget(part)

    def show_starters(self, starters: Sequence[Starter]) -> None:
        if starters != self._starters:
            self._starters, chosen = starters, self._starter.currentData()
            self._starter.clear()
            self._starter.addItem("Nothing" if starters else "No goals/ or workflows/ yet", "")
            for starter in starters:
                self._starter.addItem(f"{starter.kind.capitalize()}: {starter.name}", starter.path)
            self._starter.setCurrentIndex(max(0, self._starter.findData(chosen)))

    def options(self) -> dict[str, str]:
        """As `runner.open_thread` takes them."""
        return {
            "title": self._title.text().strip(),
            "goal": self._goal.text(),
            "start_from": self._starter.currentData() or "",
            "project": self._project.text().strip(),
        }

    def clear(self) -> None:
        for field in (self._title, self._goal, self._project):
            field.clear()
        self._starter.setCurrentIndex(0)

    def _browse(self) -> None:
        self._project.setText(choose_project(self) or self._project.text())
