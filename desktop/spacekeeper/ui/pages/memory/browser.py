"""A list of memories, searched as the person types, beside the ones that are open."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory.memories import Memories
from spacekeeper.records.memory.shelf import EVERYTHING
from spacekeeper.records.memory.table import MemoryRow
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.pages.memory.filters import Filters
from spacekeeper.ui.pages.memory.listing import Listings, MemoryRows
from spacekeeper.ui.pages.memory.open_memories import FOLDERS, OpenMemories
from spacekeeper.ui.parts.memory_keys import edit_keys_of_many
from spacekeeper.ui.parts.move_dialog import ask_to_move
from spacekeeper.ui.session.page import View, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.search_field import SearchField
from spacekeeper.ui.widgets.selection import SelectionPanel


class MemoryBrowser(View):
    def __init__(self, session: Session, *, archived: bool) -> None:
        super().__init__(session)
        self._archived = archived
        self._reads = session.latest(self)
        self._listings = Listings(session.space, archived=archived)
        self._listing: MemoryRows | None = None
        self._problems: dict[str, str] = {}
        self._is_following = False
        self._similar: tuple[str, list[str], str] = ("", [], "")  # A query, ids, and a note.
        self.list = RowList("Archived memories" if archived else "Memories")
        self.search = SearchField("Search", self.list)
        self.filters = Filters(session)
        self.open = OpenMemories(session, archived=archived)
        self.empty = EmptyState("clock", "Loading…")
        self.list_commands = self._list_commands()
        self.selection = SelectionPanel(self.list_commands)
        self._detail = QStackedWidget()
        for view in (self.empty, self.open, self.selection):
            self._detail.addWidget(view)
        list_and_detail(
            column(column(self.search, self.filters, margins=(8, 11, 8, 0)), self.list),
            self._detail,
            on=self,
        )

        bind(self, self.list_commands)
        self.search.textChanged.connect(self._ask_for_similar)
        self.search.textChanged.connect(self.reload)
        self.filters.changed.connect(self.reload)
        self.list.current_key_changed.connect(self._browse)
        self.list.selection_changed.connect(self._show_detail)
        self.list.key_activated.connect(self._edit)
        self.list.menu = lambda: [
            ("Keep open in a tab\tEnter", self._edit),
            None,
            *self.list_commands,
        ]
        self.open.current_changed.connect(self._follow_editor)
        self.empty.button.clicked.connect(self.new)
        session.changed.connect(self._notice)
        session.status_changed.connect(self._show_status)
        self._show_status()

    def new(self) -> None:
        self.search.clear()
        self.filters.clear()
        self.open.new().text.setFocus()

    def reveal(self, memory_id: str) -> None:
        self.search.clear()
        self.filters.clear()
        self.open.browse(memory_id)

    def reload(self) -> None:
        query = self.search.text().strip()
        similar = self._similar if self._similar[0] == query else (query, [], "")
        read = partial(self._listings.read, query, self.filters.listing, *similar[1:])
        self._reads.run(read, self._show_listing)

    def _ask_for_similar(self, query: str) -> None:
        def take(found: dict[str, Any]) -> None:
            self._similar = (query.strip(), found["memories"], found["note"])
            self.reload()

        status = self.session.status
        if status.has_meaning and not self._archived and self.session.space.actor.is_person:
            self.session.meaning.ask(self, ["memories"], query.strip(), take)
        elif status.settings["search.meaning"] != "off":
            self._similar = (query.strip(), [], "words only")

    def _show_listing(self, listing: MemoryRows) -> None:
        old, self._listing = self._listing, listing
        editor = self.open.current
        is_new_search = bool(listing.query) and (old is None or old.query != listing.query)
        # The list only moves the editor on when the open memory has just left it.
        self._is_following = True
        self.list.set_rows(listing.rows, self._row, listing.lookup)
        self.list.taken_by_all = listing.matches or None
        self._is_following = False
        has_left = editor and old and editor.key in old.lookup.positions
        has_left = has_left and editor and editor.key not in listing.lookup.positions
        if not listing.rows:
            self.open.stop_browsing()
        elif is_new_search or editor is None or (has_left and not editor.is_unsaved()):
            key = None if is_new_search else self.list.current_key()
            self.list.set_current_key(key or listing.rows[0].id)
            self._browse(self.list.current_key())
        else:
            self._follow_editor()
        self._show_detail()

    def _row(self, memory: MemoryRow) -> Row:
        icon = (
            "archive"
            if self._archived
            else "pin"
            if memory.pinned
            else "hand"
            if memory.guard
            else "file-text"
        )
        problem = memory.problem or self._problems.get(memory.path, "")
        time = wording.seconds(memory.updated)
        detail = " · ".join(filter(None, (memory.project, memory.summary))) or "For every project"
        return Row(memory.id, memory.title, detail, icon, time, warn=problem)

    def _browse(self, memory_id: str | None) -> None:
        if memory_id and not self._is_following:
            self.open.browse(memory_id)

    def _follow_editor(self) -> None:
        editor = self.open.current
        if editor and editor.key != self.list.current_key():
            self.list.set_current_key(editor.key)
        self._show_detail()

    def _edit(self) -> None:
        self._browse(self.list.current_key())
        self.open.keep_open()
        if editor := self.open.current:
            editor.text.setFocus()

    def _show_detail(self) -> None:
        selected = self.list.selected_count()
        self.selection.title.setText(f"{selected:,} memories selected")
        if self._listing:
            self.empty.set_content(*self._emptiness(self._listing))
        shown = self.selection if selected > 1 else self.open if self.open.current else self.empty
        self._detail.setCurrentWidget(shown)

    def _emptiness(self, listing: MemoryRows) -> tuple[str, ...]:
        if listing.rows:
            return "file-text", "No memory is open", "Choose one from the list."
        if listing.query or self.filters.listing != EVERYTHING:
            return "search-x", "Nothing matches", "Try fewer words or filters, or other ones."
        if self._archived:
            return (
                "archive",
                "Nothing is archived",
                "An archived memory is kept, but no job gets it.",
            )
        sentence = (
            "Write down what every job should know, or drop a finished job’s transcript here."
        )
        return "brain", "No memories yet", sentence, "New memory"

    def _list_commands(self) -> list[Command]:
        delete = Command("Delete", self._on_selected(Memories.delete), "Shift+Del", self.list)
        if self._archived:
            return [Command("Restore", self._on_selected(Memories.restore), "R", self.list), delete]
        return [
            Command("Pin or unpin", self._toggle_pins, "P", self.list),
            Command("Project and tags…", self._edit_keys, "T", self.list),
            Command("Archive", self._on_selected(Memories.archive), "Del", self.list),
            Command("Move to…", self._move, "M", self.list),
            delete,
        ]

    def _on_selected(self, change: Callable[..., Outcome]) -> Callable[[], None]:
        def run() -> None:
            if memory_ids := self.list.selected_keys():
                self.session.change(partial(self.session.space.change_memories, memory_ids, change))

        return run

    def _edit_keys(self) -> None:
        space, ids = self.session.space, self.list.selected_keys()

        def save(**keys: Any) -> Outcome:
            return space.change_memories(ids, partial(Memories.set, **keys))

        if len(ids) > 1:
            edit_keys_of_many(self, self.session, f"Edit {len(ids):,} memories", save)
        elif editor := self.open.current:
            editor.heading.edit_keys()

    def _move(self) -> None:
        if ids := self.list.selected_keys():
            move = self.session.space.workspace.move_memories
            ask_to_move(self, self.session, lambda place: move(*ids, to=place))

    def _toggle_pins(self) -> None:
        if listing := self._listing:
            rows = (
                listing.rows[listing.lookup.positions[key]] for key in self.list.selected_keys()
            )
            self._on_selected(Memories.unpin if all(row.pinned for row in rows) else Memories.pin)()

    def _notice(self, paths: frozenset[str]) -> None:
        if not paths.isdisjoint(FOLDERS):
            self._listings.note(paths)
            self.invalidate()

    def _show_status(self) -> None:
        status = self.session.status
        total = status.archived if self._archived else status.memories
        self.search.setPlaceholderText(f"Search {counted(total, 'memory', 'memories')}")
        problems = {p.path: p.message for p in status.report.problems if not p.id}
        if problems != self._problems:
            self._problems = problems
            self.list.viewport().update()
