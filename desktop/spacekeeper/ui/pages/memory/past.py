"""A memory's history, as the history view takes it."""

from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.change import Revision
from spacekeeper.ui.editing.history.differences import memory_diff
from spacekeeper.ui.editing.history.view import Past
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.diff_view import FileDiff


def past_of(session: Session, memory: Memory) -> Past:
    memories = session.space.memory
    contents: dict[Revision | None, bytes] = {}

    def revisions() -> list[Revision]:
        # It may be deleted a moment before its editor closes.
        versions = memories.versions(memory.id) if memories.find(memory.id) else []
        contents.update({v.revision: v.content.encode() for v in versions if v.memory})
        return [version.revision for version in versions]

    def compare(older: Revision | None, newer: Revision) -> list[FileDiff]:
        return [memory_diff(memory.path, contents.get(older), contents.get(newer))]

    def restore(revision: Revision) -> None:
        session.change(lambda: memories.restore_version(memory.id, revision.revision))

    return Past(revisions, compare, restore)
