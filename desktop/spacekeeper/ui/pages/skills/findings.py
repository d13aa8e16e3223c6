"""What the review screen lists for a skill. Call it off the window's thread."""

from typing import NamedTuple

from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.records.skills.inspection import Note
from spacekeeper.records.skills.skills import Skills
from spacekeeper.ui.editing.files.tree import file_icon
from spacekeeper.ui.editing.history.differences import change_diffs
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.rows import Row, RowIndex, index_rows
from spacekeeper.ui.widgets.wording import file_size

CHANGES = "changes"
# The gravest first: the field of an inspection, its heading, its icon, and its name where absent.
_KINDS = (
    ("invisible", "Invisible text, which agents read", "triangle-alert", "invisible text"),
    ("unrecorded", "Files that could not be inspected", "triangle-alert", ""),
    ("secrets", "Things that look like keys", "key-round", "keys"),
    ("comments", "Comments, which most previews hide", "eye", "comments"),
    ("dead_links", "Links to files that are missing", "circle-slash", ""),
    ("scripts", "Scripts", "file-code", "scripts"),
    ("tools", "Tools that it asks for", "settings", "tools"),
    ("addresses", "Addresses", "external-link", "addresses"),
)


class ReviewFinding(NamedTuple):
    row: Row
    kind: str
    note: Note | None = None


class Findings(NamedTuple):
    state: str
    items: list[ReviewFinding]
    lookup: RowIndex
    absent: str
    changes: list[FileDiff]  # Since it was last reviewed.


def findings_of(skills: Skills, name: str) -> Findings | None:
    if not (skill := skills.find(name)):
        return None
    inspection, items, absent = skills.inspect(name), [], []
    since = [] if skill.reviewed else skills.changes_since_review(name)
    if since:
        title, group = "What changed", "Since the last review"
        row = Row(CHANGES, title, counted(len(since), "file"), "history", group=group)
        items.append(ReviewFinding(row, CHANGES))
    for kind, heading, icon, called in _KINDS:
        notes: tuple[Note, ...] = getattr(inspection, kind)
        absent += [called] if called and not notes else []
        for number, note in enumerate(notes):
            title, place = one_line(reveal(note.text)), f"{reveal(note.file)}, line {note.line}"
            if kind == "scripts" and note.line == 1:
                title, place = reveal(note.file), title
            row = Row(f"{kind} {number}", title, place, icon, group=f"{heading} · {len(notes):,}")
            items.append(ReviewFinding(row, kind, note))
    for file in skills.files(name):
        path, size = file.path, file_size(file.size)
        row = Row(f"file {path}", reveal(path), size, file_icon(path), group="All files")
        items.append(ReviewFinding(row, "file", Note(path, 0, "")))
    lookup = index_rows(items, lambda item: item.row)
    said = f"No {', no '.join(absent)}." if absent else ""
    return Findings(inspection.state, items, lookup, said, change_diffs(since) if since else [])
