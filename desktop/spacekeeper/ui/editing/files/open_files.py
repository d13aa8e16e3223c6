"""The files that are open."""

import posixpath

from PySide6.QtCore import Signal

from spacekeeper.ui.editing.editor_tabs import EditorTabs, SaveState
from spacekeeper.ui.editing.files.editor import FileEditor
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import EmptyState


class OpenFiles(EditorTabs[FileEditor]):
    """A tab for each file of one folder that has been opened."""

    text_changed = Signal()

    def __init__(self, session: Session, folder: Folder) -> None:
        super().__init__(session)
        self._folder, self._state = folder, SaveState()
        self._stack.addWidget(EmptyState("file-text", "No file is open", "Choose one in the tree."))
        bar = row((self.tabs, 1), self._state, margins=(12, 0, 20, 0), gap=8)
        bar.setFixedHeight(px(44))
        column(bar, (self._stack, 1), on=self)
        self._state.hide()
        self._state.button.clicked.connect(self.save_current)

    def open(self, path: str) -> FileEditor:
        if (editor := self.editor_of(path)) is None:
            editor = self._add(FileEditor(self.session, self._folder, path))
            editor.text_changed.connect(self.text_changed)
        self.bring_forward(editor)
        return editor

    def follow_rename(self, path: str, new_path: str) -> None:
        for editor in self._editors.values():
            if editor.key == path or editor.key.startswith(f"{path}/"):
                editor.key = new_path + editor.key.removeprefix(path)
                editor.reload()
        self._show_state()

    def _title(self, editor: FileEditor) -> str:
        names = [posixpath.basename(other.key) for other in self._editors.values()]
        name = posixpath.basename(editor.key)
        return reveal(editor.key if names.count(name) > 1 else name)

    def _show_state(self) -> None:
        super()._show_state()
        if self.current:
            self._state.show_for(self.current)
        self._state.setVisible(self.current is not None)
