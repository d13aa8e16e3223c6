"""The memories that are open. Browsing reuses one editor; editing or Enter gives it a tab."""

from collections.abc import Callable
from functools import partial
from itertools import count

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.ui.editing.conflicts import ask_to_save
from spacekeeper.ui.pages.memory.editor import MemoryEditor
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.document_tabs import DocumentTabs
from spacekeeper.ui.widgets.layout import column

_SPARE_AFTER = 150


class OpenMemories(QWidget):
    current_changed = Signal()

    def __init__(self, session: Session, *, archived: bool) -> None:
        super().__init__()
        self._session = session
        self._archived = archived
        self._editors: dict[str, MemoryEditor] = {}
        self._labels: dict[str, tuple[str, bool]] = {}
        self._keys = map(str, count())
        self._browsing: MemoryEditor | None = None
        self._spare: MemoryEditor | None = None  # Building and showing at once is a stall.
        self._announced: tuple[MemoryEditor | None, str] = (None, "")
        self.tabs = DocumentTabs()
        self.tabs.current_key_changed.connect(self._show_current)
        self.tabs.close_requested.connect(self._ask_to_close)
        self._strip = column(column(self.tabs, margins=(8, 0, 8, 0)), hairline())
        self._strip.hide()
        self._stack = QStackedWidget()
        column(self._strip, (self._stack, 1), on=self)

    @property
    def current(self) -> MemoryEditor | None:
        return self._editors.get(self.tabs.current_key() or "")

    def browse(self, memory_id: str) -> None:
        editor = next((e for e in self._editors.values() if e.document.id == memory_id), None)
        if editor is None:
            editor = self._browsing = self._browsing or self._add()
            editor.open(memory_id)
        self._bring_forward(editor)

    def ids(self) -> list[str]:
        """The current one last."""
        editors = sorted(self._editors.values(), key=lambda editor: editor is self.current)
        return [editor.document.id for editor in editors if editor.document.id]

    def keep_open(self) -> None:
        if self._browsing is self.current:
            self._browsing = None

    def new(self) -> MemoryEditor:
        blank = (e for e in self._editors.values() if not e.document.id and not e.is_unsaved())
        editor = next(blank, None) or self._add()
        self._bring_forward(editor)
        return editor

    def stop_browsing(self) -> None:
        if self._browsing:
            self._close(self._browsing)

    def close_current(self) -> None:
        if key := self.tabs.current_key():
            self._ask_to_close(key)

    def unsaved(self) -> list[MemoryEditor]:
        return [editor for editor in self._editors.values() if editor.is_unsaved()]

    def save_all(self, then: Callable[[], object]) -> None:
        if editors := self.unsaved():
            self._bring_forward(editors[0])
            editors[0].save(then=partial(self.save_all, then))
        else:
            then()

    def _add(self) -> MemoryEditor:
        editor, self._spare = self._spare or self._build(), None
        self._editors[next(self._keys)] = editor
        editor.state_changed.connect(self._show_tabs)
        editor.finished.connect(self._close_sender)
        QTimer.singleShot(_SPARE_AFTER, self, self._keep_a_spare)
        return editor

    def _keep_a_spare(self) -> None:
        self._spare = self._spare or self._build()

    def _build(self) -> MemoryEditor:
        editor = MemoryEditor(self._session, archived=self._archived)
        self._stack.addWidget(editor)
        return editor

    def _key(self, editor: MemoryEditor) -> str:
        return next(key for key, other in self._editors.items() if other is editor)

    def _bring_forward(self, editor: MemoryEditor) -> None:
        self.tabs.open(self._key(editor), editor.name)
        self._show_tabs()

    def _show_current(self) -> None:
        if self.current:
            self._stack.setCurrentWidget(self.current)
        self._announce()

    def _show_tabs(self) -> None:
        if self._browsing and self._browsing.is_unsaved():
            self._browsing = None
        for key, editor in self._editors.items():
            # Each change lays the whole strip out again.
            if self._labels.get(key) != (editor.name, editor.is_unsaved()):
                self._labels[key] = (editor.name, editor.is_unsaved())
                self.tabs.set_title(key, editor.name)
                self.tabs.set_unsaved(key, editor.is_unsaved())
        self._strip.setVisible(len(self._editors) > 1)
        self._announce()

    def _announce(self) -> None:
        showing = (self.current, self.current.document.id if self.current else "")
        if showing != self._announced:
            self._announced = showing
            self.current_changed.emit()

    def _ask_to_close(self, key: str) -> None:
        editor = self._editors[key]
        close = partial(self._close, editor)
        if editor.is_unsaved():
            ask_to_save(self, [editor.name], lambda: editor.save(then=close), close)
        else:
            close()

    def _close_sender(self) -> None:
        if isinstance(editor := self.sender(), MemoryEditor):
            self._close(editor)

    def _close(self, editor: MemoryEditor) -> None:
        if editor not in self._editors.values():
            return
        key = self._key(editor)
        self._browsing = None if editor is self._browsing else self._browsing
        self._stack.removeWidget(editor)
        self.tabs.remove(key)
        del self._editors[key], self._labels[key]
        editor.deleteLater()
        self._show_tabs()
