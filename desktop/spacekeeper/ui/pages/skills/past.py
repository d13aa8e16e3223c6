"""A skill's history, as the history view takes it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.replay import FileChange
from spacekeeper.ui.editing.files.tree import file_icon
from spacekeeper.ui.editing.history.differences import change_diffs
from spacekeeper.ui.editing.history.view import Past
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row


def past_of(session: Session, name: str, parent: QWidget) -> Past:
    skills = session.space.skills

    def revisions() -> list[Revision]:
        return [
            Revision(r.revision, "", r.time, r.actor, "", r.action, r.reason, "")
            for r in skills.history(name)
        ]

    def compare(older: Revision | None, newer: Revision) -> list[FileDiff]:
        return change_diffs(skills.compare(name, older.revision if older else None, newer.revision))

    def restore(revision: Revision) -> None:
        session.change(partial(skills.restore, name, revision.revision))

    def restore_file(revision: Revision) -> None:
        ask = partial(_ask_for_file, session, parent, name, revision.revision)
        session.tasks.run("read", parent, partial(skills.compare, name, revision.revision), ask)

    return Past(revisions, compare, restore, restore_file)


def _ask_for_file(
    session: Session, parent: QWidget, name: str, revision: str, since: list[FileChange]
) -> None:
    if not (changes := [change for change in since if change.before is not None]):
        session.said.emit("Every file of that revision is as it was", None)
        return
    files = RowList("Files that differ", single=True)
    files.setFixedHeight(px(56) * min(len(changes), 5))
    files.set_rows(changes, _row)
    files.set_current_key(changes[0].path)

    def restore() -> None:
        path = files.current_key() or changes[0].path
        session.change(partial(session.space.skills.restore, name, revision, file=path))

    dialog = Dialog(
        parent, f"Restore one file from {revision[:8]}", [files], [("Restore", restore)]
    )
    files.key_activated.connect(dialog.buttons[-1].click)
    dialog.open()
    files.setFocus()


def _row(change: FileChange) -> Row:
    since = "Deleted since" if change.after is None else "Changed since"
    return Row(change.path, reveal(change.path), since, file_icon(change.path))
