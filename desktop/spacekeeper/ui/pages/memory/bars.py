"""The bar above a memory's editor, and the foot below it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory.memories import Memories
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core import roots
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.editor_tabs import SaveState
from spacekeeper.ui.parts.move_dialog import ask_to_move
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import IconButton, LinkButton
from spacekeeper.ui.widgets.commands import Choice, show_menu
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.navigation import SegmentedControl

EDIT, PREVIEW, HISTORY = range(3)


class EditorBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._memory: Memory | None = None
        self.mode = SegmentedControl(["Edit", "Preview", "History"])
        self.state = SaveState()
        self.pin = IconButton("pin", "Pin", checkable=True, run=self._toggle_pin)
        self.archive = IconButton("archive", "Archive", run=self._toggle_archive)
        self._more = IconButton("ellipsis", "More")
        self._more.opens(self._menu)
        actions = (self.state, 10, self.pin, self.archive, self._more)
        row(self.mode, None, *actions, margins=(48, 11, 12, 8), gap=3, on=self)

    def show_memory(self, memory: Memory | None) -> None:
        self._memory = memory
        pinned, archived = bool(memory and memory.pinned), bool(memory and memory.archived)
        self.pin.setChecked(pinned)
        self.pin.set_icon("pin", "Unpin" if pinned else "Pin")
        self.pin.setVisible(not archived)
        self.archive.set_icon(
            *(("archive-restore", "Restore") if archived else ("archive", "Archive"))
        )
        for button in (self.pin, self.archive, self._more):
            button.setEnabled(memory is not None)

    def _toggle_pin(self) -> None:
        if memory := self._memory:
            self.pin.setChecked(memory.pinned)
            self._change(memory, Memories.unpin if memory.pinned else Memories.pin)

    def _toggle_archive(self) -> None:
        if memory := self._memory:
            self._change(memory, Memories.restore if memory.archived else Memories.archive)

    def _change(self, memory: Memory, change: Callable[..., Outcome]) -> None:
        self._session.change(partial(self._session.space.change_memories, [memory.id], change))

    def _menu(self) -> list[Choice | None]:
        session, memory = self._session, self._memory
        assert memory
        root, inside = roots.split(memory.path)
        file = (roots.folder_of(root) if root else session.space.path) / inside

        def move(place: str) -> Outcome:
            return session.space.workspace.move_memories(memory.id, to=place)

        return [
            ("Move to…", lambda: ask_to_move(self, session, move)),
            ("Copy path", lambda: QGuiApplication.clipboard().setText(str(file))),
            ("Show its folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(file.parent))),
            None,
            ("Delete", partial(self._change, memory, Memories.delete)),
        ]


class Foot(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._backlinks: Sequence[Memory] = ()
        self._path, self._size = ElidedLabel("", "path"), label("", "meta")
        self.linked_from = LinkButton(run=self._list_backlinks)
        row((self._path, 1), self.linked_from, self._size, margins=(48, 6, 20, 6), gap=16, on=self)
        self.setFixedHeight(px(36))

    def show_memory(self, memory: Memory | None, backlinks: Sequence[Memory]) -> None:
        self._backlinks = backlinks
        self._path.setText(memory.path if memory else "")
        self._size.setText(counted(len(memory.text), "character") if memory else "")
        self.linked_from.setText(f"Linked from {counted(len(backlinks), 'memory', 'memories')}")
        self.linked_from.setVisible(bool(backlinks))

    def _list_backlinks(self) -> None:
        show = partial(self._session.page_wanted.emit, "Memory")
        show_menu(
            self.linked_from, lambda: [(m.title, partial(show, m.id)) for m in self._backlinks]
        )
