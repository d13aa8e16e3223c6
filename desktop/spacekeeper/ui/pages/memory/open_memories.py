"""The memories that are open."""

from PySide6.QtCore import QTimer

from spacekeeper.ui.editing.editor_tabs import EditorTabs
from spacekeeper.ui.pages.memory.editor import MemoryEditor
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import column

FOLDERS = ("memory", "User/memory", "Agent/memory")
_SPARE_AFTER = 150


class OpenMemories(EditorTabs[MemoryEditor]):
    """Tabs in which browsing reuses one editor. Editing or Enter gives a memory its own."""

    def __init__(self, session: Session, *, archived: bool) -> None:
        super().__init__(session)
        self._archived = archived
        self._browsing: MemoryEditor | None = None
        self._spare: MemoryEditor | None = None  # Building and showing at once is a stall.
        self._strip = column(column(self.tabs, margins=(8, 0, 8, 0)), hairline())
        self._strip.hide()
        column(self._strip, (self._stack, 1), on=self)
        session.changed.connect(self._notice)

    def browse(self, memory_id: str) -> None:
        if (editor := self.editor_of(memory_id)) is None:
            editor = self._browsing = self._browsing or self._add_spare()
            editor.open(memory_id)
        self.bring_forward(editor)

    def keep_open(self) -> None:
        if self._browsing is self.current:
            self._browsing = None

    def new(self) -> MemoryEditor:
        blank = (e for e in self._editors.values() if not e.key and not e.is_unsaved())
        editor = next(blank, None) or self._add_spare()
        self.bring_forward(editor)
        return editor

    def stop_browsing(self) -> None:
        if self._browsing:
            self._browsing.finished.emit()

    def _notice(self, paths: frozenset[str]) -> None:
        if not paths.isdisjoint(FOLDERS):
            self.reload()

    def _add_spare(self) -> MemoryEditor:
        editor, self._spare = self._keep_a_spare(), None
        QTimer.singleShot(_SPARE_AFTER, self, self._keep_a_spare)
        return self._add(editor)

    def _keep_a_spare(self) -> MemoryEditor:
        if self._spare is None:
            self._spare = MemoryEditor(self.session, archived=self._archived)
            self._stack.addWidget(self._spare)
        return self._spare

    def _show_state(self) -> None:
        browsing = self._browsing
        if browsing and (browsing.is_unsaved() or browsing not in self._editors.values()):
            self._browsing = None
        self._strip.setVisible(len(self._editors) > 1)
        super()._show_state()
