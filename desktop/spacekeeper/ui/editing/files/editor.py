"""One open file: its text, its picture, or a word on why it shows as neither."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.document_editor import DocumentEditor
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.editing.files.loader import LoadedFile, load
from spacekeeper.ui.editing.files.picture import Picture
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import EmptyState

_HINTS = {
    "SPACE.md": "What this space is for. Every job here is told.",
    "CONTEXT.md": "What is going on in this space now. Every job here is told.",
    "User/USER.md": "Who you are and how you like to work. Every job in every space is told.",
    "Agent/GUARDRAILS.md": "What agents must never do. Every job in every space is told.",
    "Agent/AGENTS.md": "How agents should work. Every job in every space is told.",
    "Agent/CONTEXT.md": "Background that holds for all your work. Every job is told.",
    "Agent/TOOLS.md": "The tools on this computer, and how to use them. Every job is told.",
}


class FileEditor(DocumentEditor[LoadedFile]):
    """The editor of a file in a `Folder`. Its key is the file's path."""

    def __init__(self, session: Session, folder: Folder, path: str) -> None:
        super().__init__(session, "File text", LoadedFile())
        self._folder, self._views = folder, QStackedWidget()
        self._line = 0
        column(self.notices, self.collisions, (self._views, 1), margins=(24, 8, 8, 0), on=self)
        self._views.addWidget(self.text)
        self.picture = Lazy(Picture, self._views)
        self._named = Lazy(partial(EmptyState, "file", ""), self._views)
        self.open(path)

    @property
    def name(self) -> str:
        return self._folder.prefix + self.key

    def current_text(self) -> str | None:
        """None until it has arrived, and for what is not text."""
        return None if self.base.text is None else self.text.text()

    def show_line(self, number: int) -> None:
        self._line = number if self._is_opening else 0
        if not self._is_opening:
            self.text.show_line(number)

    def _read(self, key: str) -> LoadedFile:
        return load(self._folder, key)

    def _write(self, over: LoadedFile, text: str, title: str) -> tuple[Outcome, LoadedFile]:
        outcome, saved = self._folder.write(self.key, text, over.version), self._read(self.key)
        # If another change slipped in since, it is news, which the next read brings.
        return outcome, saved if saved.text == text else LoadedFile(over.version, text)

    def _show_base(self, old: LoadedFile) -> None:
        file = self.base
        self.text.setPlaceholderText(_HINTS.get(self.name, "This file is empty."))
        if file.version == old.version:
            return
        if file.picture:
            self.picture().show_image(file.picture, file.description)
            self._views.setCurrentWidget(self.picture())
        elif file.description:
            self._named().set_content("file", reveal(self.key), file.description)
            self._views.setCurrentWidget(self._named())
        else:
            self._views.setCurrentWidget(self.text)
        if self._line:
            self.show_line(self._line)

    def _draft(self) -> UnsavedText | None:
        if not self.is_unsaved():
            return None
        text, base = self.text.text(), self.base.version
        return UnsavedText(place=self.name, title=self.name, text=text, base=base)

    def _set_text(self, text: str) -> None:
        self.text.set_text(text, self.key)

    def _compared(self, theirs: LoadedFile) -> tuple[str, str]:
        return theirs.text or theirs.description, self.text.text()
