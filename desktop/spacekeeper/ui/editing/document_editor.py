"""The editor of one memory or file, whose unsaved text is kept safe from changes to it."""

from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Signal

from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.editor import Editor, Then
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.find_bar import FindBar
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.text_editor import TextEditor


@dataclass(frozen=True)
class Stored:
    """A document as the space has it."""

    version: str = ""  # Empty where there is no such document.
    text: str | None = None
    title: str = ""


Document = TypeVar("Document", bound=Stored)


class DocumentEditor(Editor, Generic[Document]):
    """An editor that follows its document. A subclass reads, writes and shows one kind."""

    text_changed = Signal()
    finished = Signal()  # Its document has left, and nothing is unsaved.

    def __init__(
        self, session: Session, text_name: str, missing: Document, keep_both: Then | None = None
    ) -> None:
        super().__init__(session, "file", keep_both)
        self.key = ""  # A path or an id. Empty until a new document is first saved.
        self.base = self._newest = missing  # `base` is what the text on screen began from.
        self._reads = session.latest(self)
        self._is_stale = self._is_opening = self._is_replaced = False
        self.text = TextEditor(text_name)
        self.find_bar = Lazy(partial(FindBar, self.text), self.notices)
        self.setFocusProxy(self.text)
        self.text.modified_changed.connect(self.state_changed)
        self.text.edited.connect(self.text_changed)
        session.drafts.watch(self.text, self._draft, self.text_changed, self.state_changed)

    @property
    def name(self) -> str:
        raise NotImplementedError

    def is_unsaved(self) -> bool:
        is_renamed = self._typed_title() != self.base.title
        return self.text.is_modified() or self._is_replaced or is_renamed

    def unsaved(self) -> list[str]:
        return [self.name] if self.is_unsaved() else []

    def open(self, key: str) -> None:
        self.key, self._is_opening = key, True
        # Until it arrives the old text is still showing, and typing must not land in that.
        self.text.set_read_only(True)
        self.reload()

    def reload(self) -> None:
        # A read from before a save ends could only bring back the older text.
        if self.key and not self.is_saving:
            self._reads.run(partial(self._read, self.key), self._arrive)

    def replace_text(self, text: str) -> None:
        """As if it had been typed: it is not saved yet."""
        if not self.text.edit_into(text):
            self._set_text(text)
            self._is_replaced = True
            self.state_changed.emit()
            self.text_changed.emit()

    def _read(self, key: str) -> Document:
        """Off the window's thread, as is `_write`."""
        raise NotImplementedError

    def _write(self, over: Document, text: str, title: str) -> tuple[Outcome, Document]:
        """Answer with what later edits begin from."""
        raise NotImplementedError

    def _show_base(self, old: Document) -> None:
        """Show all of it but its text and its title."""
        raise NotImplementedError

    def _draft(self) -> UnsavedText | None:
        raise NotImplementedError

    def _has_left(self, document: Document) -> bool:
        return not document.version

    def _typed_title(self) -> str:
        return ""

    def _set_title(self, title: str) -> None:
        """For a kind that has one."""

    def _set_text(self, text: str) -> None:
        self.text.set_text(text)

    def _compared(self, theirs: Document) -> tuple[str, str]:
        """Their side of a collision, and the person's."""
        raise NotImplementedError

    def _send(self, then: Then, over: Document | None = None) -> None:
        text, title = self.text.text(), self._typed_title()

        def done(result: tuple[Outcome, Document]) -> None:
            outcome, saved = result
            if outcome.warnings:
                self.session.warned.emit(" ".join(outcome.warnings))
            if outcome.status == "proposed":
                self.session.said.emit("Proposed; it waits in the Inbox", None)
            self.is_saving = self._is_replaced = False
            # Typing may have gone on during the save.
            self.text.set_modified(self.text.text() != text)
            if self._typed_title() == title:
                self._set_title(saved.title)
            self._adopt(saved)
            self.reload()
            then()

        self._set_saving(True)
        self._reads.cancel()
        write = partial(self._write, over or self.base, text, title)
        self.session.write(self, write, done, partial(self._refuse, f"{text}\n{title}"))

    def _arrive(self, newest: Document) -> None:
        self._newest, stored = newest, (newest.text, newest.title)
        is_as_before = bool(newest.version) and stored == (self.base.text, self.base.title)
        if self._is_opening or (self._has_left(newest) and not self.is_unsaved()):
            self._take_theirs()
        elif is_as_before:
            self.collision.hide()
            self._adopt(newest)
        elif self.is_unsaved() and stored != (self.text.text(), self._typed_title()):
            self.refusal.hide()
            self._point_out()
            theirs, mine = self._compared(newest)
            self.collision().show_texts(theirs if newest.version else None, mine)
        else:
            self._take_theirs()

    def _keep_mine(self) -> None:
        self._send(lambda: None, over=self._newest)

    def _take_theirs(self) -> None:
        newest = self._newest
        self.refusal.hide()
        self.collision.hide()
        self.text.set_read_only(newest.text is None)
        if self._is_opening or not self.text.edit_into(newest.text or ""):
            self._set_text(newest.text or "")
        self.text.set_modified(False)
        self._set_title(newest.title)
        self._is_opening = self._is_replaced = False
        self._adopt(newest)
        self.text_changed.emit()
        if self._has_left(newest):
            self.finished.emit()

    def _adopt(self, document: Document) -> None:
        old, self.base = self.base, document
        self._show_base(old)
        self.state_changed.emit()
