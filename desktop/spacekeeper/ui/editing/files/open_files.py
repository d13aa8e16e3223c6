"""The files that are open, each under its tab."""

import posixpath
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.ui.editing.conflicts import ask_to_save
from spacekeeper.ui.editing.files.editor import FileEditor
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.document_tabs import DocumentTabs
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import Icon, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import EmptyState


class OpenFiles(QWidget):
    current_changed = Signal()  # Which file is showing, or its text.

    def __init__(self, session: Session, folder: Folder) -> None:
        super().__init__()
        self._session, self._folder = session, folder
        self._editors: dict[str, FileEditor] = {}  # By their tabs' keys, which outlast a rename.
        self._opened = 0
        self.tabs, self._stack = DocumentTabs(), QStackedWidget()
        self._empty = EmptyState("file-text", "No file is open", "Choose one in the tree.")
        self._stack.addWidget(self._empty)
        self._saved = row(Icon("check", size=14), label("Saved", "meta"), gap=4)
        self._save = Button("Save", keys="Ctrl+S")
        bar = row((self.tabs, 1), self._saved, self._save, margins=(12, 0, 20, 0), gap=8)
        bar.setFixedHeight(px(44))
        column(bar, (self._stack, 1), on=self)
        self._save.clicked.connect(self.save_current)
        self.tabs.current_key_changed.connect(self._show_current)
        self.tabs.close_requested.connect(self._ask_to_close)
        self._show_state()

    @property
    def current(self) -> FileEditor | None:
        return self._editors.get(self.tabs.current_key() or "")

    def editor_of(self, path: str) -> FileEditor | None:
        return next((editor for editor in self._editors.values() if editor.path == path), None)

    def open(self, path: str) -> FileEditor:
        key = next((key for key, e in self._editors.items() if e.path == path), None)
        if key is None:
            self._opened += 1
            key = str(self._opened)
            editor = self._editors[key] = FileEditor(self._session, self._folder, path)
            editor.state_changed.connect(self._show_state)
            editor.text_changed.connect(self.current_changed)
            editor.finished.connect(partial(self._close, key))
            self._stack.addWidget(editor)
        self.tabs.open(key, self._title(path))
        return self._editors[key]

    def paths(self) -> list[str]:
        """The current one last."""
        return [e.path for e in sorted(self._editors.values(), key=lambda e: e is self.current)]

    def follow_rename(self, path: str, new_path: str) -> None:
        for editor in self._editors.values():
            if editor.path == path or editor.path.startswith(f"{path}/"):
                editor.path = new_path + editor.path.removeprefix(path)
                editor.reload()
        self._show_state()

    def reload(self) -> None:
        for editor in self._editors.values():
            editor.reload()

    def step(self, by: int) -> None:
        if self.tabs.count():
            self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % self.tabs.count())

    def unsaved(self) -> list[str]:
        return [editor.path for editor in self._editors.values() if editor.is_unsaved()]

    def save_current(self) -> None:
        if self.current:
            self.current.save()

    def save_all(self, then: Callable[[], object]) -> None:
        if paths := self.unsaved():
            self.open(paths[0]).save(partial(self.save_all, then))
        else:
            then()

    def close_current(self) -> None:
        if key := self.tabs.current_key():
            self._ask_to_close(key)

    def _ask_to_close(self, key: str) -> None:
        editor, close = self._editors[key], partial(self._close, key)
        if editor.is_unsaved():
            self.open(editor.path)
            ask_to_save(self, [editor.path], partial(editor.save, close), close)
        else:
            close()

    def _close(self, key: str) -> None:
        if key in self._editors:
            self.tabs.remove(key)
            editor = self._editors.pop(key)
            self._stack.removeWidget(editor)
            editor.deleteLater()
            self._show_current()

    def _title(self, path: str) -> str:
        name = posixpath.basename(path)
        others = (posixpath.basename(e.path) for e in self._editors.values() if e.path != path)
        return reveal(path if name in others else name)

    def _show_current(self) -> None:
        had_focus = self._stack.isAncestorOf(self.window().focusWidget() or self)
        self._stack.setCurrentWidget(self.current or self._empty)
        if had_focus and self.current:
            self.current.setFocus()
        self._show_state()
        self.current_changed.emit()

    def _show_state(self) -> None:
        for key in self.tabs.keys():  # noqa: SIM118
            self.tabs.set_title(key, self._title(self._editors[key].path))
            self.tabs.set_unsaved(key, self._editors[key].is_unsaved())
        is_unsaved = bool(self.current and self.current.is_unsaved())
        (self._saved if is_unsaved else self._save).hide()  # Both at once would need more room.
        self._save.setVisible(is_unsaved)
        self._saved.setVisible(self.current is not None and not is_unsaved)
