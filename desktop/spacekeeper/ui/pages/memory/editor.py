"""The editor of one memory, with its Edit, Preview and History tabs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.context.files.unsaved import NEW_MEMORY, UnsavedText, title_beside
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.change import Outcome, Revision
from spacekeeper.ui.editing.document_editor import DocumentEditor, Stored
from spacekeeper.ui.editing.history.view import HistoryView
from spacekeeper.ui.pages.memory.bars import EDIT, HISTORY, PREVIEW, EditorBar, Foot
from spacekeeper.ui.pages.memory.heading import MemoryHeading
from spacekeeper.ui.pages.memory.links import Links
from spacekeeper.ui.pages.memory.past import past_of
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy

if TYPE_CHECKING:
    from spacekeeper.ui.pages.memory.preview import MemoryPreview


@dataclass(frozen=True)
class StoredMemory(Stored):
    """A memory as the space has it, with its past."""

    memory: Memory | None = None
    revisions: Sequence[Revision] = ()
    backlinks: Sequence[Memory] = ()


class MemoryEditor(DocumentEditor[StoredMemory]):
    """The editor of a memory in one list, archived or not. Its key is the memory's id."""

    def __init__(self, session: Session, *, archived: bool) -> None:
        super().__init__(session, "Text", StoredMemory(), self._keep_both)
        self._archived = archived
        self.bar, self.heading, self._foot = (
            EditorBar(session),
            MemoryHeading(session),
            Foot(session),
        )
        self.links = Links(session, self.text, lambda: self.memory)
        self.text.setPlaceholderText("What should agents know?")
        self._texts, self._modes, self._writing = QStackedWidget(), QStackedWidget(), QWidget()
        self.preview = Lazy(partial(_preview, session, self.links), self._texts)
        self.history = Lazy(partial(HistoryView, session), self._modes)
        # From the outside in, as moving a widget to another parent styles all of it again.
        self._modes.addWidget(self._writing)
        column(self.bar, (self._modes, 1), hairline(), self._foot, on=self)
        above = (self.heading, 20, hairline(), 8, self.notices, (self.collisions, 2), px(8))
        column(*above, (self._texts, 1), margins=(48, 24, 48, 0), on=self._writing)
        self._texts.addWidget(self.text)

        self.bar.mode.changed.connect(self._show_mode)
        self.bar.state.button.clicked.connect(self.save)
        self.heading.title.textEdited.connect(self.state_changed)
        self.heading.title.returnPressed.connect(self.text.setFocus)
        self.state_changed.connect(self._show_state)
        self._show_state()

    @property
    def name(self) -> str:
        return self._typed_title() or NEW_MEMORY

    @property
    def memory(self) -> Memory | None:
        return self.base.memory

    def open(self, key: str) -> None:
        self.heading.title.setReadOnly(True)
        super().open(key)

    def _read(self, key: str) -> StoredMemory:
        space = self.session.space
        if (memory := space.workspace.find_memory(key)) is None:
            return StoredMemory()
        holder, path = space.holder_of(memory.path)
        return StoredMemory(
            version=memory.hash,
            text=memory.text,
            title=memory.title,
            memory=memory,
            revisions=holder.history(path),
            backlinks=holder.memory.backlinks(memory),
        )

    def _write(self, over: StoredMemory, text: str, title: str) -> tuple[Outcome, StoredMemory]:
        memories, is_renamed = self.session.space.memory, title != self.base.title
        if over.memory:
            new_title = title if is_renamed else None
            memories, (memory_id,) = self.session.space.memories_of(over.memory.id)
            outcome = memories.edit(memory_id, text, new_title, base=over.version)
        else:
            name = self.memory.name if self.memory and not is_renamed else title
            outcome = memories.add(text, title_beside(self._newest.memory, name, text))
        saved = self._read(over.memory.path if over.memory else outcome.id)
        return outcome, saved if saved.memory else self.base

    def _show_base(self, old: StoredMemory) -> None:
        memory = self.memory
        self.key = memory.id if memory else self.key
        self.heading.show_memory(memory, self.base.revisions)
        self._foot.show_memory(memory, self.base.backlinks)
        if memory != old.memory:
            self._show_mode(self.bar.mode.current())

    def _draft(self) -> UnsavedText | None:
        if not self.is_unsaved():
            return None
        text, base = self.text.text(), self.base.version
        return UnsavedText(place=self.key, title=self.name, text=text, base=base, is_memory=True)

    def _has_left(self, document: StoredMemory) -> bool:
        return document.memory is None or document.memory.archived != self._archived

    def _typed_title(self) -> str:
        return self.heading.title.text()

    def _set_title(self, title: str) -> None:
        self.heading.title.setReadOnly(False)
        if title != self._typed_title():
            self.heading.show_title(title)

    def _compared(self, theirs: StoredMemory) -> tuple[str, str]:
        their_text, my_text = f"{theirs.text}\n", f"{self.text.text().rstrip()}\n"
        if theirs.memory and theirs.memory.name and theirs.title != self.name:
            return f"{theirs.title}\n\n{their_text}", f"{self.name}\n\n{my_text}"
        return their_text, my_text

    def _point_out(self) -> None:
        self.bar.mode.set_current(EDIT)

    def _keep_both(self) -> None:
        def tell() -> None:
            self.session.said.emit(f"Yours is now a second memory, “{self.name}”", None)

        self._send(tell, over=StoredMemory())

    def _show_mode(self, mode: int) -> None:
        memory = self.memory
        if mode == HISTORY and memory:
            self.history().show_past(past_of(self.session, memory))
        self._modes.setCurrentWidget(
            self.history() if mode == HISTORY and memory else self._writing
        )
        self._texts.setCurrentWidget(self.preview() if mode == PREVIEW else self.text)
        if mode == PREVIEW:
            self.preview().show_text(self.text.text(), memory.path if memory else "memory/")

    def _show_state(self) -> None:
        self.bar.state.show_for(self)
        self.bar.show_memory(self.memory)


def _preview(session: Session, links: Links) -> "MemoryPreview":
    from spacekeeper.ui.pages.memory.preview import MemoryPreview  # Markdown loads slowly.

    return MemoryPreview(session, links)
