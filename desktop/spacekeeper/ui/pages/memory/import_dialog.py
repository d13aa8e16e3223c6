"""Choosing a source, seeing what it would bring, and importing the part that is wanted."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QStackedWidget, QWidget
from shiboken6 import isValid

from spacekeeper.adapters.importers.places import WHAT_IS_READ, Place
from spacekeeper.adapters.importers.sources import SourceFile, shown
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory.import_preview import ImportCandidate
from spacekeeper.ui.pages.memory.import_rows import ImportRows, row_of
from spacekeeper.ui.parts.warning_list import WarningList
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import EmptyState, Inset
from spacekeeper.ui.widgets.text_editor import TextEditor
from spacekeeper.ui.widgets.tick_list import TickList

_TITLE = "Import memories"


class ImportDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, given: Sequence[Path | SourceFile] = ()
    ) -> None:
        super().__init__(parent)
        self._session = session
        self._reads = session.latest(self)
        self._sources: list[Sequence[Path | SourceFile]] = []
        self._is_importing = False
        self.setWindowTitle(_TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.source = ChoiceField([], "Source")
        self.source.setPlaceholderText("No source yet")
        self.source.setMinimumWidth(px(200))
        file = Button("File…", run=self._choose_files)
        folder = Button("Folder…", run=self._choose_folder)
        self.notes = WarningList()
        self.list = TickList("Memories to import")
        self._new: list[ImportCandidate] = []
        self.list.setFixedWidth(px(400))
        self._origin = ElidedLabel("", "path")
        self.text = TextEditor("Text of the memory", read_only=True)
        self._empty = EmptyState("clock", "Looking…")
        detail = column(self._origin, (self.text, 1), margins=(24, 14, 24, 0), gap=8)
        self._panes = QStackedWidget()
        self._panes.addWidget(self._empty)
        self._panes.addWidget(row(self.list, hairline(vertical=True), (detail, 1)))
        self._all, self._tally = self.list.all_or_none, ElidedLabel("", "meta")
        self._leave = Button("Cancel", run=self.reject)
        self._import = Button("Import", "primary", keys="Ctrl+Return", run=self._apply)
        head = column(
            label(_TITLE, "page"),
            label(
                "They are copied, and the source stays as it is. One Undo takes them back.",
                "description",
            ),
            row((self.source, 1), file, folder, gap=8, margins=(0, 8, 0, 0)),
            margins=(24, 20, 24, 14),
            gap=4,
        )
        foot = row(
            self._all, (self._tally, 1), self._leave, self._import, gap=8, margins=(24, 12, 24, 14)
        )
        column(head, hairline(), Inset(self.notes), (self._panes, 1), hairline(), foot, on=self)
        self.resize(px(880), px(580))

        self.source.currentIndexChanged.connect(self._read)
        self.list.current_key_changed.connect(self._show_current)
        self.list.ticks_changed.connect(self._show_ticks)
        bind(self, [Command("Import", self._import.click, "Ctrl+Return")])
        self._show_ticks()
        session.tasks.run("read", self, session.space.importer.places, partial(self._offer, given))

    def _offer(self, given: Sequence[Path | SourceFile], places: list[Place]) -> None:
        if len(places) > 1:
            self._add(f"All {len(places)} sources on this computer", [p.path for p in places])
        for place in places:
            self._add(f"{place.tool}: {shown(place.path)}", [place.path])
        if given:
            self._show_paths(given)
        elif places:
            self.source.setCurrentIndex(0)
        else:
            self._show_empty("folder-open", "No other tool’s memories were found", WHAT_IS_READ)

    def _add(self, name: str, paths: Sequence[Path | SourceFile]) -> None:
        self._sources.append(paths)
        self.source.addItem(name)

    def _show_paths(self, paths: Sequence[Path | SourceFile]) -> None:
        first = paths[0].path if isinstance(paths[0], SourceFile) else paths[0]
        self._add(shown(first) if len(paths) == 1 else counted(len(paths), "file"), paths)
        self.source.setCurrentIndex(len(self._sources) - 1)

    def _choose_files(self) -> None:
        kinds = "Memories (*.md *.json *.jsonl *.zip);;All files (*)"
        if names := QFileDialog.getOpenFileNames(self, _TITLE, str(Path.home()), kinds)[0]:
            self._show_paths(list(map(Path, names)))

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, _TITLE, str(Path.home())):
            self._show_paths([Path(name)])

    def _read(self, position: int) -> None:
        importer, paths = self._session.space.importer, self._sources[position]
        self._show_empty("clock", "Reading…")
        self._reads.run(lambda: ImportRows.of(importer.preview(*paths)), self._show, self._refuse)

    def _refuse(self, error: SpaceError) -> None:
        self._show_empty("circle-alert", "This cannot be imported", error.message)

    def _show_empty(self, icon: str, title: str, sentence: str = "") -> None:
        self._empty.set_content(icon, title, sentence)
        self._panes.setCurrentIndex(0)
        self.notes.hide()
        self._tally.setText("")
        self._new = []
        self.list.offer([], row_of)

    def _show(self, listing: ImportRows) -> None:
        preview = listing.preview
        if listing.entries:
            self._panes.setCurrentIndex(1)
            self._new = preview.new
            self.list.offer(listing.entries, row_of, listing.index)
            if not self.source.hasFocus() or len(self._sources) == 1:
                self.list.setFocus()
        elif preview.known:
            self._show_empty("circle-check", "Nothing new", "The space has all of these already.")
        else:
            self._show_empty("search-x", "No memories in it", WHAT_IS_READ)
        counts = {"here already": preview.known, "skipped": len(preview.skipped)}
        self._tally.setText(" · ".join(f"{n:,} {what}" for what, n in counts.items() if n))
        if preview.notes:
            self.notes.show_warnings(preview.notes, "warn")

    def _show_current(self) -> None:
        if keyed := self.list.current_item():
            _, entry = keyed
            self._origin.setText(entry.source)
            text = entry.text if isinstance(entry, ImportCandidate) else entry.reason
            self.text.set_text(text, "memory.md")

    def _show_ticks(self) -> None:
        ticked = len(self._ticked())
        name = f"Import {counted(ticked, 'memory', 'memories')}" if ticked else "Import"
        self._import.set_content(name, "Ctrl+Return")
        self._import.setEnabled(bool(ticked) and not self._is_importing)
        self._all.setVisible(bool(self._new))

    def _ticked(self) -> list[ImportCandidate]:
        return [each for each in self._new if each.id not in self.list.unticked]

    def _apply(self) -> None:
        importer, chosen = self._session.space.importer, self._ticked()
        self._is_importing = True
        self._import.setEnabled(False)
        self._import.set_content("Importing…")
        self._leave.set_content("Close")  # The import lands whole either way.
        self._session.change(
            lambda: importer.apply(chosen).outcome, lambda _outcome: self._end(), self._fail
        )

    def _end(self) -> None:
        if isValid(self):
            self.accept()

    def _fail(self, error: SpaceError) -> None:
        if not isValid(self):
            self._session.tasks.failed.emit(error)
            return
        self._is_importing = False
        self._show_ticks()
        self.notes.show_warnings([error.message], "error")
