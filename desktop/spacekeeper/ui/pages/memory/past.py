"""A memory's history, as the history view takes it."""

from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core import roots
from spacekeeper.store.core.change import Revision
from spacekeeper.ui.editing.history.differences import memory_diff
from spacekeeper.ui.editing.history.view import Past
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.diff_view import FileDiff


def past_of(session: Session, memory: Memory) -> Past:
    root, path = roots.split(memory.path)
    memories, memory_id = (
        session.space.memories_in(root),
        path if memory.id == memory.path else memory.id,
    )
    contents: dict[Revision | None, bytes] = {}

    def revisions() -> list[Revision]:
        # It may be deleted a moment before its editor closes.
        versions = memories.versions(memory_id) if memories.find(memory_id) else []
        contents.update({v.revision: v.content.encode() for v in versions if v.memory})
        return [version.revision for version in versions]

    def compare(older: Revision | None, newer: Revision) -> list[FileDiff]:
        return [memory_diff(memory.path, contents.get(older), contents.get(newer))]

    def restore(revision: Revision) -> None:
        session.change(lambda: memories.restore_version(memory_id, revision.revision))

    return Past(revisions, compare, restore)
