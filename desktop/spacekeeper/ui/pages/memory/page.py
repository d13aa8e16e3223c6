"""The Memory page: Memories, Archived, the Brief, and Settings."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.memory.record import Memory
from spacekeeper.services.supervisor.tidying import TIDYING
from spacekeeper.ui.pages.memory.bars import EDIT, HISTORY, PREVIEW
from spacekeeper.ui.pages.memory.brief_view import BriefView
from spacekeeper.ui.pages.memory.browser import MemoryBrowser
from spacekeeper.ui.pages.memory.editor import MemoryEditor
from spacekeeper.ui.pages.memory.offers import ImportOffer, SortOffer
from spacekeeper.ui.parts.settings.switches import OF_MEMORY, Switches
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command, bind, given
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Inset

if TYPE_CHECKING:
    from spacekeeper.adapters.importers.sources import SourceFile

TABS = ("Memories", "Archived", "What jobs get", "Settings")


class MemoryPage(Page):
    title = "Memory"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.header = PageHeader(self.title, TABS)
        self._offer = ImportOffer(session, self._import)
        self.header.add_action(
            Button("Tidy", run=self._tidy),
            Button("Import…", run=self._import),
            Button("New memory", "primary", icon="plus", keys="Ctrl+N", run=self._new),
        )
        self._tabs = QStackedWidget()
        column(self.header, Inset(self._offer), Inset(SortOffer(session)), (self._tabs, 1), on=self)
        self._views: tuple[Lazy[Any], ...] = (
            Lazy(partial(MemoryBrowser, session, archived=False), self._tabs),
            Lazy(partial(MemoryBrowser, session, archived=True), self._tabs),
            Lazy(partial(BriefView, session), self._tabs),
            Lazy(partial(_settings, session), self._tabs),
        )
        self.header.changed.connect(self._show_tab)
        self._show_tab(0)
        bind(self, self._own_commands())
        session.status_changed.connect(self._show_counts)
        self._show_counts()

    @property
    def memories(self) -> MemoryBrowser:
        return cast(MemoryBrowser, self._views[0]())

    @property
    def brief(self) -> BriefView:
        return cast(BriefView, self._views[2]())

    def commands(self) -> list[Command]:
        browser = self._browser()
        return self._own_commands() + (browser.list_commands if browser else [])

    def panes(self) -> list[QWidget]:
        if browser := self._browser():
            editor = browser.open.current
            return [browser.list, *([editor.text] if editor else [])]
        return [self._tabs.currentWidget() or self]

    def reveal(self, key: str) -> None:
        """`key` is "New", a tab's name, or a memory's id or path."""
        if key == "New":
            self.session.next_turn(self, self._new)  # Arriving here gives the list the focus.
        elif key in TABS:
            self.header.set_current(TABS.index(key))
        else:
            find = partial(self.session.space.workspace.find_memory, key)
            self.session.tasks.run("read", self, find, partial(self._show_memory, key))

    def left_open(self) -> list[str]:
        return [*self.memories.open.left_open(), TABS[self.header.current()]]

    def reopen(self, keys: Sequence[str]) -> None:
        for position, memory_id in enumerate(keys[:-1], 2):
            self.memories.open.browse(memory_id)
            if position < len(keys):
                self.memories.open.keep_open()
        super().reopen(keys[-1:])

    def take_dropped(self, paths: "Sequence[Path | SourceFile]") -> bool:
        self._import(paths)
        return True

    def bring_forward(self, part: QWidget) -> None:
        self.header.set_current(0 if self.memories.isAncestorOf(part) else 1)

    def _tidy(self) -> None:
        self.session.said.emit("Looking for duplicates and outdated memories…", None)
        self.session.duties.start_model("tidying", TIDYING)

    def _show_tab(self, position: int) -> None:
        had_focus = self._tabs.isAncestorOf(self.focusWidget() or self)
        self._tabs.setCurrentWidget(self._views[position]())
        if had_focus:
            self.panes()[0].setFocus()

    def _own_commands(self) -> list[Command]:
        return [
            Command("New memory", self._new, "Ctrl+N"),
            Command("Tidy the memories", self._tidy),
            Command("Import memories…", self._import),
            Command("Copy for a chat", lambda: self.brief.copy_for_chat()),
            Command("Search memories", self._search, "/"),
            Command("Find", self._find, "Ctrl+F"),
            Command("Save", given(self._editor, MemoryEditor.save), "Ctrl+S"),
            Command("Edit or preview", given(self._editor, _toggle_preview), "Ctrl+E"),
            Command("Show history", given(self._editor, _show_history), "Ctrl+Shift+H"),
            Command(
                "Close this memory",
                given(self._browser, lambda b: b.open.close_current()),
                "Ctrl+W",
            ),
            Command("Back to the list", given(self._browser, lambda b: b.list.setFocus()), "Esc"),
        ]

    def _browser(self) -> MemoryBrowser | None:
        shown = self._tabs.currentWidget()
        return shown if isinstance(shown, MemoryBrowser) else None

    def _editor(self) -> MemoryEditor | None:
        return browser.open.current if (browser := self._browser()) else None

    def _new(self) -> None:
        self.header.set_current(0)
        self.memories.new()

    def _import(self, paths: "Sequence[Path | SourceFile]" = ()) -> None:
        from spacekeeper.ui.pages.memory.import_dialog import ImportDialog

        dialog = ImportDialog(self, self.session, paths)
        dialog.accepted.connect(self._offer.hide)
        dialog.open()

    def _search(self) -> None:
        if self._browser() is None:
            self.header.set_current(0)
        search = (self._browser() or self.memories).search
        search.setFocus(Qt.FocusReason.ShortcutFocusReason)
        search.selectAll()

    def _find(self) -> None:
        if (editor := self._editor()) and editor.text.hasFocus():
            editor.find_bar().open()
        else:
            self._search()

    def _show_memory(self, key: str, memory: Memory | None) -> None:
        if memory is None:
            self.session.said.emit(f"{key} is not a memory", None)
            return
        self.header.set_current(int(memory.archived))
        self._views[memory.archived]().reveal(memory.id)

    def _show_counts(self) -> None:
        self.header.set_count(0, self.session.status.memories)
        self.header.set_count(1, self.session.status.archived)


def _settings(session: Session) -> QWidget:
    rest = Button("All settings", run=partial(session.page_wanted.emit, "Settings", ""))
    return ScrollColumn(Switches(session, "Memory", OF_MEMORY), row(rest, None))


def _toggle_preview(editor: MemoryEditor) -> None:
    was_editing = editor.bar.mode.current() == EDIT
    editor.bar.mode.set_current(PREVIEW if was_editing else EDIT)
    (editor.preview() if was_editing else editor.text).setFocus()


def _show_history(editor: MemoryEditor) -> None:
    editor.bar.mode.set_current(HISTORY)
    editor.history().list.setFocus()
