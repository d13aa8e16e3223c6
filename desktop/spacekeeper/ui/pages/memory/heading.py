"""What stands above a memory's text: its title, where it came from, and its badges."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import shorten
from spacekeeper.records.memory.memories import Memories
from spacekeeper.records.memory.record import LONGEST_TITLE, Memory
from spacekeeper.store.core.change import Outcome, Revision
from spacekeeper.ui.parts.memory_keys import TriggerBox, edit_keys
from spacekeeper.ui.parts.usage_line import UsageLine
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import font
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel, Icon, label
from spacekeeper.ui.widgets.layout import column, row, vertical
from spacekeeper.ui.widgets.lazy import Lazy


class MemoryHeading(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job_id = ""
        self._memory: Memory | None = None
        self.title = line_field("Title", "Title (optional)")
        self.title.setProperty("heading", True)
        self.title.setFont(font("title"))
        self.title.setMaxLength(LONGEST_TITLE)
        self._from = label("From job", "meta")
        self.job = LinkButton(run=self._open_job)
        self.origin = ElidedLabel("", "meta")
        self._pinned = Badge("Pinned", "accent", "pin")
        self._archived = Badge("Archived", icon="archive")
        self._type = Badge("")
        origin = row(Icon("corner-down-right", size=14), 6, self._from, self.job, self.origin, None)
        origin.setMinimumHeight(self.job.sizeHint().height())
        self.usage = UsageLine(session)
        self._project, self._tags = Badge("", icon="folder"), ElidedLabel("", "meta")
        self._keys = LinkButton("Project, tags and triggers…", run=self.edit_keys)
        badges = row(
            self._pinned,
            self._archived,
            self._type,
            self._project,
            self._tags,
            self._keys,
            None,
            gap=6,
        )
        box = vertical()
        self.triggers = Lazy(self._trigger_box, box)
        column(self.title, 4, origin, 8, badges, 4, self.usage, box, on=self)
        self.show_memory(None, [])

    def show_title(self, title: str) -> None:
        self.title.setText(title)
        self.title.setCursorPosition(0)

    def show_memory(self, memory: Memory | None, revisions: Sequence[Revision]) -> None:
        job = self._session.status.job_of(memory.source) if memory else None
        self._job_id = job.id if job else ""
        self._from.setVisible(bool(job))
        self.job.setVisible(bool(job))
        self.job.setText(job.title if job else "")
        self.origin.setText(self._origin(memory, revisions) if memory else "Not saved yet")
        self._memory = memory
        self.usage.show_for(memory.path if memory else "")
        self._project.setText(
            shorten(memory.project, 30) if memory and memory.project else "Every project"
        )
        self._project.updateGeometry()
        self._tags.setText("  ".join(f"#{tag}" for tag in memory.tags) if memory else "")
        self._keys.setEnabled(memory is not None)
        if self.triggers.built or (memory and memory.has_trigger):
            self.triggers().show_memory(memory)
        self._pinned.setVisible(bool(memory and memory.pinned))
        self._archived.setVisible(bool(memory and memory.archived))
        self._type.setText(memory.type.capitalize() if memory else "Fact")

    def edit_keys(self) -> None:
        if self._memory:
            edit_keys(self, self._session, self._memory, partial(self._set, self._memory.id))

    def _trigger_box(self) -> TriggerBox:
        box = TriggerBox()
        box.guard_wanted.connect(self._switch_guard)
        return box

    def _switch_guard(self, is_on: bool) -> None:
        if self._memory:
            self._session.change(partial(self._set, self._memory.id, guard=is_on))

    def _set(self, memory_id: str, **keys: Any) -> Outcome:
        return self._session.space.change_memories([memory_id], partial(Memories.set, **keys))

    def _origin(self, memory: Memory, revisions: Sequence[Revision]) -> str:
        def said(verb: str, revision: Revision) -> str:
            author = wording.who(revision.actor, self._session.space.actor)
            return f"{verb} by {author} {wording.ago(revision.time)}"

        parts = [""] if self._job_id else [f"from {memory.source}"] if memory.source else []
        if revisions and (not parts or len(revisions) == 1):
            verbs = {"proposal.apply": "accepted", "space.create": "brought in"}
            parts.append(said(verbs.get(revisions[-1].action, "added"), revisions[-1]))
        if len(revisions) > 1:
            parts.append(said("changed", revisions[0]))
        return wording.sentence_case("  ·  ".join(parts).removeprefix(" "))

    def _open_job(self) -> None:
        self._session.page_wanted.emit("Jobs", self._job_id)
