"""One open file, whose unsaved text is kept safe from changes to it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.conflicts import Collision, Refusal
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.editing.files.loader import LoadedFile, load
from spacekeeper.ui.editing.files.picture import Picture
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.find_bar import FindBar
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.text_editor import TextEditor


class FileEditor(QWidget):
    state_changed = Signal()  # Whether it is saved.
    text_changed = Signal()
    finished = Signal()  # Its file is gone, and nothing is unsaved.

    def __init__(self, session: Session, folder: Folder, path: str) -> None:
        super().__init__()
        self.path = path
        self._session, self._folder = session, folder
        self._reads = session.latest(self)
        self._base: LoadedFile | None = None  # What the text on screen began from.
        self._newest = LoadedFile("")
        self._line = 0
        self._is_saving = self._is_replaced = False
        self.text = TextEditor("File text")
        self.text.set_read_only(True)
        self.text.setPlaceholderText("This file is empty.")
        self._views, notices, body = QStackedWidget(), QVBoxLayout(), QVBoxLayout(self)
        body.setContentsMargins(24, 8, 8, 0)
        body.addLayout(notices)
        body.addWidget(self._views, 1)
        self._views.addWidget(self.text)
        self.picture = Lazy(Picture, self._views)
        self._named = Lazy(partial(EmptyState, "file", ""), self._views)
        self.refusal = Lazy(partial(Refusal, session), notices)
        self.collision = Lazy(self._make_collision, notices)
        self.find_bar = Lazy(partial(FindBar, self.text), notices)
        self.setFocusProxy(self.text)
        self.text.modified_changed.connect(self.state_changed)
        self.text.edited.connect(self.text_changed)
        session.drafts.watch(self.text, self._unsaved_text, self.text_changed, self.state_changed)
        self.reload()

    def is_unsaved(self) -> bool:
        return self.text.is_modified() or self._is_replaced

    def current_text(self) -> str | None:
        """None until it has arrived, and for what is not text."""
        return self.text.text() if self._base and self._base.text is not None else None

    def reload(self) -> None:
        # A read from before a save ends could only bring back the older text.
        if not self._is_saving:
            self._reads.run(partial(load, self._folder, self.path), self._arrive)

    def show_line(self, number: int) -> None:
        self._line = 0 if self._base else number
        if self._base:
            self.text.show_line(number)

    def replace_text(self, text: str) -> None:
        """As if it had been typed: it is not saved yet."""
        if not self.text.edit_into(text):
            self.text.set_text(text, self.path)
            self._is_replaced = True
            self.state_changed.emit()
            self.text_changed.emit()

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.collision.built and not self.collision.built.isHidden():
            self._session.said.emit("Choose which text to keep first", None)
        elif self._base and self.is_unsaved() and not self._is_saving:
            self._send(self._base.version, then)
        elif then:
            self._session.write(self, lambda: None, lambda _: self.is_unsaved() or then())

    def _unsaved_text(self) -> UnsavedText | None:
        if not (self._base and self.is_unsaved()):
            return None
        path = self._folder.prefix + self.path
        return UnsavedText(path, path, self.text.text(), self._base.version, is_memory=False)

    def _send(self, version: str, then: Callable[[], object] | None = None) -> None:
        folder, path, text = self._folder, self.path, self.text.text()

        def write() -> tuple[Outcome, LoadedFile]:
            return folder.write(path, text, version), load(folder, path)

        def done(result: tuple[Outcome, LoadedFile]) -> None:
            outcome, saved = result
            if outcome.status == "proposed":
                self._session.said.emit("Proposed; it waits in the Inbox", None)
            # If another change slipped in since, it is news, which the next read brings.
            self._base = saved if saved.text == text else LoadedFile(version, text)
            self._is_saving = self._is_replaced = False
            # Typing may have gone on during the save.
            self.text.set_modified(self.text.text() != text)
            self.state_changed.emit()
            self.reload()
            if then:
                then()

        def refuse(error: SpaceError) -> None:
            self._is_saving = False
            self.refusal().show_error(error, text, self.save)
            self.reload()

        self._is_saving = True
        self._reads.cancel()
        self.refusal.hide()
        self.collision.hide()
        self._session.write(self, write, done, refuse)

    def _arrive(self, loaded: LoadedFile) -> None:
        self._newest, base = loaded, self._base
        if base and (base.version, base.text) == (loaded.version, loaded.text):
            self.collision.hide()
        elif self.is_unsaved() and loaded.text != self.text.text():
            self.refusal.hide()
            theirs = loaded.description if loaded.text is None else loaded.text
            self.collision().show_texts(theirs if loaded.version else None, self.text.text())
        else:
            self._take_newest()

    def _take_newest(self) -> None:
        loaded, is_first = self._newest, self._base is None
        self._base, self._is_replaced = loaded, False
        self.collision.hide()
        self.text.set_read_only(loaded.text is None)
        if is_first or not self.text.edit_into(loaded.text or ""):
            self.text.set_text(loaded.text or "", self.path)
        self.text.set_modified(False)
        if not loaded.version:
            self.finished.emit()
            return
        if loaded.picture:
            self.picture().show_image(loaded.picture, loaded.description)
            self._views.setCurrentWidget(self.picture())
        elif loaded.text is None:
            self._named().set_content("file", reveal(self.path), loaded.description)
            self._views.setCurrentWidget(self._named())
        else:
            self._views.setCurrentWidget(self.text)
        if self._line:
            self.show_line(self._line)
        self.state_changed.emit()
        self.text_changed.emit()

    def _keep_mine(self) -> None:
        self._send(self._newest.version)

    def _make_collision(self) -> Collision:
        collision = Collision(self._session, can_keep_both=False)
        collision.keep_mine.connect(self._keep_mine)
        collision.take_theirs.connect(self._take_newest)
        return collision
