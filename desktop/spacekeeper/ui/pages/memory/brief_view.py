"""The brief, exactly as a job gets it, with its budget and what did not fit."""

from PySide6.QtWidgets import QProgressBar

from spacekeeper.context.brief.brief import Brief
from spacekeeper.context.brief.for_chat import OF_PROJECTS
from spacekeeper.store.core.settings import KEYS
from spacekeeper.ui.parts.links import open_file
from spacekeeper.ui.session.page import View, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.fields import ChoiceField, NumberField
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.text_editor import TextEditor


class BriefView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads = session.latest(self)
        self.text = TextEditor("What jobs get", read_only=True)
        self._meter = QProgressBar(textVisible=False)
        self._meter.setAccessibleName("Share of the budget used")
        self.used = label("", "meta")
        self.project = ChoiceField([("", "No project")], "Project")
        self.project.activated.connect(self.invalidate)
        self._shares = vertical(margins=(0, 4, 0, 0), gap=4)
        self.budget = NumberField(KEYS["brief.budget"].least, 1000)
        self.budget.setAccessibleName("Budget in characters")
        self.budget.valueChanged.connect(self._set_budget)
        self._off = Banner("“Give memory to jobs” is off, so jobs get no memories.", "warn")
        self.left_out = RowList("Left out")
        self.left_out.key_activated.connect(self._open)
        about = "What every job starts with: your preferences, its project’s lessons, and pins."
        summary = column(
            label("What jobs get", "card"),
            label(about, "description", wrap=True),
            8,
            self.project,
            8,
            self._meter,
            self.used,
            self._shares,
            8,
            row(label("Budget in characters", "strong"), None, self.budget),
            label("Agents take about 10,000.", "meta"),
            row(Button("Copy for a chat", run=self.copy_for_chat), None, margins=(0, 8, 0, 0)),
            self._off,
            gap=6,
            margins=(20, 20, 20, 12),
        )
        text = column(self.text, margins=(48, 24, 24, 0))
        list_and_detail(side := column(summary, hairline(), (self.left_out, 1)), text, on=self)
        side.setMinimumWidth(side.maximumWidth())  # Its figures cannot be shortened.
        self.setFocusProxy(self.text)
        session.changed.connect(self.invalidate)

    def reload(self) -> None:
        space, project = self.session.space, self.project.value()
        for name in self.session.status.projects:
            if self.project.findData(name) < 0:
                self.project.addItem(name, name)
        self._reads.run(
            lambda: (space.brief(project=project), space.config.get("memory.give_to_jobs")),
            self._show,
        )

    def copy_for_chat(self) -> None:
        session, project = self.session, self.project.value()

        def copy(brief: Brief) -> None:
            said = "Copied as much as the budget holds" if brief.left_out else "Copied"
            if any(each.part == OF_PROJECTS for each in brief.left_out):
                said = "Copied, without any project’s memories"
            session.copy(brief.text, f"{said}. Paste it into a chat")

        session.tasks.run("read", self, lambda: session.space.brief_for_chat("", project), copy)

    def _show(self, found: tuple[Brief, object]) -> None:
        brief, gives_memory = found
        if brief.text != self.text.text():
            self.text.set_text(brief.text)
        self._meter.setValue(100 * len(brief.text) // brief.budget)
        fit = "" if brief.left_out else ". Everything fits."
        self.used.setText(f"{len(brief.text):,} of {brief.budget:,} characters{fit}")
        self.budget.show_value(brief.budget)
        self._off.setVisible(not gives_memory)
        self.left_out.set_rows(
            brief.left_out,
            lambda part: Row(part.path, part.title, group="Left out", warn=part.reason),
        )
        shares = [
            row(
                (ElidedLabel(name, "description"), 1),
                label(f"{size:,} · {size / brief.budget:.0%}", "meta"),
            )
            for name, size in brief.parts
        ]
        replace_contents(self._shares, shares)

    def _set_budget(self, budget: int) -> None:
        self.session.change(lambda: self.session.space.config.set("brief.budget", budget))

    def _open(self, path: str) -> None:
        if path.startswith("memory/"):
            self.session.page_wanted.emit("Memory", path)
        elif path:
            open_file(self.session, path)
