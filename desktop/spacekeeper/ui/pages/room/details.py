"""A thread's goal, checklist, notes, participants and folders."""

import posixpath
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QWidget

from spacekeeper.base.text.names import slug
from spacekeeper.context.recall.citations import Citation
from spacekeeper.records.threads.checklist import ChecklistItem
from spacekeeper.records.threads.record import NOTES, Thread
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.field_editor import FieldEditor, Typed
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.pages.room.checklist import Checklist
from spacekeeper.ui.pages.room.new_thread import choose_project
from spacekeeper.ui.parts.links import open_citation, open_file
from spacekeeper.ui.session.drafts import THREAD
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button, LinkButton
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.fields import titled
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.plain_text import GrowingText

_MOST_NOTES = 40


class _Facts(NamedTuple):
    thread: Thread
    goal: str
    items: list[ChecklistItem]
    notes: list[str]
    agents: list[str]
    project: str
    folder: Path | None


class Details(FieldEditor):
    """The side of a thread that is not its conversation."""

    def __init__(self, session: Session) -> None:
        goal = GrowingText("Goal", "body", 2, 12)
        super().__init__(session, THREAD, {"Goal": goal})
        self._id = ""
        self._facts: _Facts | None = None
        self._reads = session.latest(self)
        self.goal, self._save = goal, Button("Save the goal", run=self.save)
        self.goal.setPlaceholderText("What the whole thread is for. Every job is told.")
        self.checklist = Checklist(session)
        self._notes, self._participants = vertical(gap=2), vertical(gap=2)
        self._project = ElidedLabel("", "description")
        note = LinkButton("New note…", run=self._new_note)
        choose = LinkButton("Choose a folder…", run=self._choose_project)
        self._forget = LinkButton("Use none", run=lambda: self._set_project(""))
        self._rendered = LinkButton("Open the rendered folder", run=self._open_rendered)
        parts = (
            titled("Goal", self.notices, self.collisions, self.goal, self._save),
            titled("Checklist", self.checklist),
            titled("Notes", self._notes, note),
            titled("Participants", self._participants),
            titled(
                "Project folder", self._project, row(choose, self._forget, self._rendered, None)
            ),
        )
        column(ScrollColumn(*parts, width=720, spacing=20, margins=(20, 20)), on=self)
        self._save.hide()
        self.state_changed.connect(self._show_button)
        session.changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("Add to the checklist", self.checklist.new.setFocus),
            Command("New note…", self._new_note),
            Command("Choose a project folder…", self._choose_project),
            Command("Open the rendered folder", self._open_rendered),
        ]

    def show_thread(self, thread: Thread) -> None:
        if thread.id != self._id:
            self._id = thread.id
            self.setEnabled(False)
            self.invalidate()

    def reload(self) -> None:
        self._reads.run(partial(_facts, self.session.space, self._id), self._show)

    def _show(self, facts: _Facts | None) -> None:
        self.setEnabled(facts is not None)
        if facts is None:
            return
        old, self._facts = self._facts, facts
        thread = facts.thread
        self._show_saved(thread.id, f"the goal of “{thread.title}”", {"Goal": facts.goal})
        self.checklist.show_items(thread, facts.items)
        if not old or old.notes != facts.notes:
            replace_contents(self._notes, [self._note(p) for p in facts.notes[:_MOST_NOTES]])
        if not old or (old.thread, old.agents) != (facts.thread, facts.agents):
            replace_contents(self._participants, self._everyone(facts))
        self._project.setText(facts.project or "None: jobs work in their copy of the space.")
        self._forget.setVisible(bool(facts.project))
        self._rendered.setVisible(facts.folder is not None)

    def _write(self, key: str, typed: Typed) -> Outcome:
        return self.session.space.threads.set_goal(key, typed["Goal"].text, base=typed["Goal"].base)

    def _show_button(self) -> None:
        self._save.setVisible(self._can_save_shown())

    def _note(self, path: str) -> QWidget:
        link = LinkButton(reveal(path.split("/", 3)[3]), "body")
        link.clicked.connect(lambda: open_file(self.session, path))
        return link

    def _everyone(self, facts: _Facts) -> list[QWidget]:
        people = [p.partition(":")[2] for p in facts.thread.participants if p.startswith("person:")]
        parts: list[QWidget] = [label(", ".join(people), "description", wrap=True)]
        for name in facts.agents:
            parts.append(row(box := QCheckBox(name), None))
            box.setChecked(name in facts.thread.agents)
            box.clicked.connect(partial(self._take_part, facts.thread.id, name, box))
        return parts

    def _take_part(self, thread: str, name: str, box: QCheckBox, _checked: bool = False) -> None:
        space, is_in = self.session.space, box.isChecked()

        def change() -> Outcome:
            others = {profile.name for profile in space.profiles.list()} - {name}
            kept = [agent for agent in space.threads.get(thread).agents if agent in others]
            return space.threads.set_agents(thread, [*kept, *([name] if is_in else [])])

        self.session.change(change)

    def _new_note(self) -> None:
        space, thread = self.session.space, self._id
        made: list[str] = []

        def add(title: str) -> Outcome:
            name = slug(posixpath.splitext(title)[0] if title.endswith(".md") else title, "note")
            made.append(f"{space.threads.get(thread).path}/{NOTES}/{name}.md")
            return space.documents.write(made[-1], f"# {title}\n\n", base="")

        def show(_title: str) -> None:
            open_citation(self.session, Citation("", made[-1], 3, 3), "")  # Below its heading.

        ChangeDialog(
            self.window(), self.session, "New note", {"Name": ""}, "Create", add, show
        ).open()

    def _choose_project(self) -> None:
        if folder := choose_project(self):
            self._set_project(folder)

    def _set_project(self, folder: str) -> None:
        work = partial(self.session.space.runner.set_project, self._id, folder)
        self.session.write(self, work, lambda _result: self.invalidate())

    def _open_rendered(self) -> None:
        def show(facts: _Facts | None) -> None:
            if facts and facts.folder:
                QDesktopServices.openUrl(QUrl.fromLocalFile(facts.folder))
            else:
                self.session.said.emit("It is made when the thread’s next job starts", None)

        self.session.tasks.run("read", self, partial(_facts, self.session.space, self._id), show)


def _facts(space: Space, key: str) -> _Facts | None:
    threads, runner = space.threads, space.runner
    if (thread := threads.find(key)) is None:
        return None
    written = (threads.goal(key), threads.checklist(key), threads.notes(key))
    agents, folder = [profile.name for profile in space.profiles.list()], runner.folder(key)
    return _Facts(
        thread, *written, agents, runner.project(key), folder if folder.is_dir() else None
    )
