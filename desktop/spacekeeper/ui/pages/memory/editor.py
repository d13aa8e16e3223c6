"""The editor of one memory, with its Edit, Preview and History tabs."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.unsaved import UnsavedText, title_beside
from spacekeeper.records.memory.record import Memory
from spacekeeper.ui.editing.conflicts import Collision, Refusal
from spacekeeper.ui.editing.history.view import HistoryView
from spacekeeper.ui.pages.memory.bars import EDIT, HISTORY, PREVIEW, EditorBar, Foot
from spacekeeper.ui.pages.memory.document import MemoryDocument, StoredMemory
from spacekeeper.ui.pages.memory.heading import MemoryHeading
from spacekeeper.ui.pages.memory.past import past_of
from spacekeeper.ui.pages.memory.preview import MemoryPreview
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.find_bar import FindBar
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.text_editor import TextEditor


class MemoryEditor(QWidget):
    state_changed = Signal()  # Its title, its id, or whether it is saved.
    finished = Signal()  # Its memory has left this list, and nothing is unsaved.

    def __init__(self, session: Session, *, archived: bool) -> None:
        super().__init__()
        self._session = session
        self._archived = archived
        self.memory: Memory | None = None  # The version that the text on screen began from.
        self._newest = StoredMemory(None, [])
        self._sent = ("", "")
        self.document = MemoryDocument(session, self)
        self.document.arrived.connect(self._arrive)
        self.document.saved.connect(self._take_saved)
        self.document.refused.connect(self._refuse)

        self.bar, self.heading, self._foot = EditorBar(session), MemoryHeading(session), Foot()
        self.text = TextEditor("Text")
        self.text.setPlaceholderText("What should agents know?")
        self._texts, self._modes, notices = QStackedWidget(), QStackedWidget(), QVBoxLayout()
        self.preview = Lazy(partial(MemoryPreview, session), self._texts)
        self.history = Lazy(self._make_history, self._modes)
        self.refusal = Lazy(partial(Refusal, session), notices)
        self.collision = Lazy(self._make_collision, collisions := QVBoxLayout())
        self.find_bar = Lazy(partial(FindBar, self.text), notices)
        self._writing = QWidget()
        self._modes.addWidget(self._writing)
        column(self.bar, (self._modes, 1), hairline(), self._foot, on=self)
        # From the outside in, as moving a widget to another parent styles all of it again.
        column(self.heading, 20, hairline(), 8, margins=(48, 24, 48, 0), on=self._writing)
        body = cast(QVBoxLayout, self._writing.layout())
        body.addLayout(notices)
        body.addLayout(collisions, 2)
        body.addSpacing(px(8))
        body.addWidget(self._texts, 1)
        self._texts.addWidget(self.text)

        self.bar.mode.changed.connect(self._show_mode)
        self.bar.save_button.clicked.connect(self.save)
        self.text.modified_changed.connect(self._show_state)
        self.heading.title.textEdited.connect(self._show_state)
        self.heading.title.returnPressed.connect(self.text.setFocus)
        session.drafts.watch(self.text, self._unsaved_text, self.text.edited, self.state_changed)
        self._show_state()

    @property
    def name(self) -> str:
        return self.heading.title.text() or "New memory"

    def is_unsaved(self) -> bool:
        return self.text.is_modified() or self._new_title() is not None

    def open(self, memory_id: str) -> None:
        # Until it arrives the old text is still showing, and typing must not land in that.
        self.text.set_read_only(True)
        self.heading.title.setReadOnly(True)
        self.document.open(memory_id)

    def save(self, _checked: bool = False, *, then: Callable[[], object] | None = None) -> None:
        if self.collision.built and not self.collision.built.isHidden():
            self.bar.mode.set_current(EDIT)
        elif self.is_unsaved() and not self.document.is_saving:
            self._send(self.memory, then)
        elif then:
            self._session.write(self, lambda: None, lambda _: self.is_unsaved() or then())

    def _send(self, base: Memory | None, then: Callable[[], object] | None = None) -> None:
        self._sent = (self.text.text(), self.heading.title.text())
        title = self._new_title()
        if title is None and base is None and self.memory:
            title = self.memory.name
        if base is None:
            title = title_beside(self._newest.memory, title or "", self._sent[0])
        self.refusal.hide()
        self.collision.hide()
        self.document.save(base, self._sent[0], title, then)
        self._show_state()

    def _unsaved_text(self) -> UnsavedText | None:
        if not self.is_unsaved():
            return None
        base = self.memory.hash if self.memory else ""
        return UnsavedText(self.document.id, self.name, self.text.text(), base, is_memory=True)

    def _new_title(self) -> str | None:
        typed = self.heading.title.text()
        return None if typed == (self.memory.title if self.memory else "") else typed

    def _arrive(self, found: StoredMemory) -> None:
        old, new = self.memory, found.memory
        self._newest = found
        if not self.is_unsaved():
            if new is None or new.archived != self._archived:
                self.finished.emit()
            else:
                self._show(found)
        elif old and new and (new.text, new.title) == (old.text, old.title):
            self.collision.hide()
            self._adopt(found)
        else:
            self.refusal.hide()
            self.bar.mode.set_current(EDIT)
            self._show_collision(new)

    def _show_collision(self, theirs: Memory | None) -> None:
        sides = [f"{theirs.text if theirs else ''}\n", f"{self.text.text().rstrip()}\n"]
        if theirs and theirs.name and theirs.title != self.name:
            sides = [f"{theirs.title}\n\n{sides[0]}", f"{self.name}\n\n{sides[1]}"]
        self.collision().show_texts(sides[0] if theirs else None, sides[1])

    def _show(self, found: StoredMemory) -> None:
        memory, old = found.memory, self.memory
        assert memory
        if old is None or (old.id, old.text) != (memory.id, memory.text) or self.is_unsaved():
            self.refusal.hide()
            self.text.set_text(memory.text)
        self.collision.hide()
        self.text.set_read_only(False)
        self.heading.title.setReadOnly(False)
        if self.heading.title.text() != memory.title:
            self.heading.show_title(memory.title)
        self._adopt(found)

    def _adopt(self, found: StoredMemory) -> None:
        old, memory = self.memory, found.memory
        self.memory = memory
        self.heading.show_memory(memory, found.revisions)
        self._foot.show_memory(memory)
        if old != memory:
            if memory and self.history.built:
                self.history.built.show_past(past_of(self._session, memory))
            self._show_mode(self.bar.mode.current())
        self._show_state()

    def _take_saved(self, found: StoredMemory) -> None:
        text, title = self._sent
        # Typing may have gone on during the save.
        self.text.set_modified(self.text.text() != text)
        if self.heading.title.text() == title:
            saved = found.memory or self.memory
            self.heading.show_title(saved.title if saved else "")
        self._adopt(found if found.memory else StoredMemory(self.memory, []))

    def _refuse(self, error: SpaceError) -> None:
        self.bar.mode.set_current(EDIT)
        self.refusal().show_error(error, "\n".join(self._sent), self.save)
        self._show_state()

    def _keep_mine(self) -> None:
        self._send(self._newest.memory)

    def _keep_both(self) -> None:
        self._send(None, self._say_both_are_kept)

    def _say_both_are_kept(self) -> None:
        self._session.said.emit(f"Yours is now a second memory, “{self.name}”", None)

    def _take_theirs(self) -> None:
        if self._newest.memory:
            self._show(self._newest)
        else:
            self.finished.emit()

    def _show_mode(self, mode: int) -> None:
        has_history = mode == HISTORY and self.memory is not None
        self._modes.setCurrentWidget(self.history() if has_history else self._writing)
        self._texts.setCurrentWidget(self.preview() if mode == PREVIEW else self.text)
        if mode == PREVIEW:
            self.preview().show_text(
                self.text.text(), self.memory.path if self.memory else "memory/"
            )

    def _make_history(self) -> HistoryView:
        history = HistoryView(self._session)
        if self.memory:
            history.show_past(past_of(self._session, self.memory))
        return history

    def _make_collision(self) -> Collision:
        collision = Collision(self._session)
        collision.keep_mine.connect(self._keep_mine)
        collision.keep_both.connect(self._keep_both)
        collision.take_theirs.connect(self._take_theirs)
        return collision

    def _show_state(self) -> None:
        self.bar.show_state(self.memory, self.is_unsaved(), self.document.is_saving)
        self.state_changed.emit()
