"""The documents that are open, each under its tab."""

from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.ui.editing.conflicts import ask_to_save
from spacekeeper.ui.editing.document_editor import DocumentEditor
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.document_tabs import DocumentTabs
from spacekeeper.ui.widgets.labels import Icon, label
from spacekeeper.ui.widgets.layout import row

Kind = TypeVar("Kind", bound=DocumentEditor[Any])


class SaveState(QWidget):
    """“Saved”, or the button that makes it so."""

    def __init__(self) -> None:
        super().__init__()
        self._saved = row(Icon("check", size=14), label("Saved", "meta"), gap=4)
        self.button = Button("Save", keys="Ctrl+S")
        row(self._saved, self.button, on=self)

    def show_for(self, editor: DocumentEditor[Any]) -> None:
        is_saved = bool(editor.key) and not editor.is_unsaved()
        # In this order: both at once, even for a moment, would widen a small window.
        (self.button if is_saved else self._saved).hide()
        (self._saved if is_saved else self.button).show()
        self.button.setEnabled(editor.is_unsaved() and not editor.is_saving)


class EditorTabs(View, Generic[Kind]):
    """A set of editors, of which one shows. A subclass lays out `tabs` and `_stack`."""

    current_changed = Signal()  # Another editor shows, or the same one another document.

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._is_stale = False
        self._editors: dict[str, Kind] = {}  # By their tabs' keys, which outlast a rename.
        self._tab_keys = map(str, count())
        self._announced: tuple[Kind | None, str] = (None, "")
        self.tabs, self._stack = DocumentTabs(), QStackedWidget()
        self.tabs.current_key_changed.connect(self._show_current)
        self.tabs.close_requested.connect(self._ask_to_close)

    @property
    def current(self) -> Kind | None:
        return self._editors.get(self.tabs.current_key() or "")

    def editor_of(self, key: str) -> Kind | None:
        return next((editor for editor in self._editors.values() if editor.key == key), None)

    def left_open(self) -> list[str]:
        """The documents' keys, the current one last."""
        editors = sorted(self._editors.values(), key=lambda editor: editor is self.current)
        return [editor.key for editor in editors if editor.key]

    def reload(self) -> None:
        for editor in self._editors.values():
            editor.reload()

    def bring_forward(self, part: QWidget) -> None:
        for tab, editor in self._editors.items():
            if editor is part:
                self.tabs.open(tab, self._title(editor))
        self._show_state()

    def step(self, by: int) -> None:
        if self.tabs.count():
            self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % self.tabs.count())

    def save_current(self) -> None:
        if self.current:
            self.current.save()

    def find_in_current(self) -> None:
        if self.current and not self.current.text.isReadOnly():
            self.current.find_bar().open()

    def close_current(self) -> None:
        if tab := self.tabs.current_key():
            self._ask_to_close(tab)

    def _title(self, editor: Kind) -> str:
        return editor.name

    def _add(self, editor: Kind) -> Kind:
        self._editors[tab := next(self._tab_keys)] = editor
        editor.state_changed.connect(self._show_state)
        editor.finished.connect(partial(self._close, tab))
        if editor.parent() is not self._stack:
            self._stack.addWidget(editor)
        return editor

    def _ask_to_close(self, tab: str) -> None:
        editor, close = self._editors[tab], partial(self._close, tab)
        if editor.is_unsaved():
            self.bring_forward(editor)
            ask_to_save(self, [editor.name], partial(editor.save, then=close), close)
        else:
            close()

    def _close(self, tab: str) -> None:
        if tab not in self._editors:
            return
        self.tabs.remove(tab)
        editor = self._editors.pop(tab)
        self._stack.removeWidget(editor)
        editor.deleteLater()
        self._show_state()

    def _show_current(self) -> None:
        had_focus = self._stack.isAncestorOf(self.window().focusWidget() or self)
        if self.current:
            self._stack.setCurrentWidget(self.current)
            if had_focus:
                self.current.setFocus()
        self._show_state()

    def _show_state(self) -> None:
        for tab in self.tabs.keys():  # noqa: SIM118
            self.tabs.set_title(tab, self._title(self._editors[tab]))
            self.tabs.set_unsaved(tab, self._editors[tab].is_unsaved())
        showing = (self.current, self.current.key if self.current else "")
        if showing != self._announced:
            self._announced = showing
            self.current_changed.emit()
