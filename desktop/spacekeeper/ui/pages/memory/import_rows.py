"""The rows of what an import would bring."""

from dataclasses import dataclass

from spacekeeper.records.memory.import_preview import ImportCandidate, ImportPreview, SkippedItem
from spacekeeper.ui.widgets.rows import Row, RowIndex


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


def row_of(keyed: tuple[str, ImportCandidate | SkippedItem]) -> Row:
    key, entry = keyed
    source = entry.source.rpartition("/")[2]
    if isinstance(entry, SkippedItem):
        return Row(key, source, warn=entry.reason)
    place = " · ".join(filter(None, (entry.item.project, *entry.item.paths[:1], source)))
    return Row(key, entry.title, "Updates an earlier import" if entry.updates else place)
