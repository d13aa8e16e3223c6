"""The list of what an import would bring, in which each row is ticked or not."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from spacekeeper.records.memory.import_preview import ImportCandidate, ImportPreview, SkippedItem
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex

_BOX_WIDTH = 44


@dataclass(frozen=True)
class ImportRows:
    """Made off the window's thread."""

    preview: ImportPreview
    entries: list[tuple[str, ImportCandidate | SkippedItem]]
    index: RowIndex

    @classmethod
    def of(cls, preview: ImportPreview) -> "ImportRows":
        skipped = [(f"skipped {number}", each) for number, each in enumerate(preview.skipped)]
        entries: list[tuple[str, ImportCandidate | SkippedItem]] = [
            (each.id, each) for each in preview.new
        ]
        entries += skipped
        groups, last = {}, ""
        for position, (_, entry) in enumerate(entries):
            group = (
                entry.file.rpartition("/")[0] if isinstance(entry, ImportCandidate) else "Skipped"
            )
            if group != last:
                groups[position] = last = group
        return cls(preview, entries, RowIndex.of([key for key, _ in entries], groups))


class ImportChecklist(RowList):
    ticks_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Memories to import")
        self._listing = ImportRows.of(ImportPreview())
        self._unticked: set[str] = set()
        self.key_activated.connect(self._toggle_selected)

    def show_listing(self, listing: ImportRows) -> None:
        self._listing, self._unticked = listing, set()
        self.set_rows(listing.entries, self._row, listing.index)
        self.set_current_key(listing.entries[0][0] if listing.entries else None)
        self.ticks_changed.emit()

    def current(self) -> ImportCandidate | SkippedItem | None:
        position = self._listing.index.positions.get(self.current_key() or "")
        return None if position is None else self._listing.entries[position][1]

    def ticked(self) -> list[ImportCandidate]:
        return [each for each in self._listing.preview.new if each.id not in self._unticked]

    def is_all_ticked(self) -> bool:
        return not self._unticked

    def toggle_all(self) -> None:
        self._toggle(self._listing.index.keys)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle_selected()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        point = event.position().toPoint()
        if point.x() < px(_BOX_WIDTH) and self._is_on_row(point):
            self._toggle([self.keys()[self.rowAt(point.y())]])

    def _toggle_selected(self) -> None:
        self._toggle(self.selected_keys())

    def _toggle(self, keys: list[str]) -> None:
        ids = {key for key in keys if not key.startswith("skipped")}
        self._unticked = self._unticked - ids if self._unticked & ids else self._unticked | ids
        self.viewport().update()
        self.ticks_changed.emit()

    def _row(self, keyed: tuple[str, ImportCandidate | SkippedItem]) -> Row:
        key, entry = keyed
        if isinstance(entry, SkippedItem):
            return Row(key, entry.source.rpartition("/")[2], warn=entry.reason)
        if key in self._unticked:
            return Row(key, entry.title, "Left out", "box-empty")
        detail = "Updates an earlier import" if entry.updates else entry.source.rpartition("/")[2]
        return Row(key, entry.title, detail, "box-ticked")
