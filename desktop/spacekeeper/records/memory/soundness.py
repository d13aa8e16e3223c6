"""What is wrong with memories: a pattern that cannot work, or a name that has gone."""

from collections.abc import Iterator

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.memory import table
from spacekeeper.records.memory.keys import fault_in
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.stale import Gone, ProjectFiles
from spacekeeper.store.core.change import Change, Problem
from spacekeeper.store.core.store import Store

_SAVES = ("memory.add", "memory.edit")


def refuse_bad_patterns(store: Store, change: Change) -> None:
    """However the file is saved. A fault that it had before stops no other edit."""
    for edit in change.edits if change.action in _SAVES else ():
        fault = fault_in(Document.parse(decode(edit.content)))
        if fault and fault != fault_in(Document.parse(decode(store.read(edit.path)))):
            raise SpaceError("bad_pattern", fault)


def stale(store: Store) -> Iterator[tuple[Memory, list[Gone]]]:
    """Of the projects that have a folder on this machine."""
    projects, db = Projects(store), store.cache.db
    for project in table.projects(db):
        if folder := projects.folder_of(project):
            files = ProjectFiles(folder)
            for memory in table.select(db, "WHERE archived = 0 AND scope = ?", project.casefold()):
                if gone := files.gone_from(memory.text):
                    yield memory, gone


def stale_memories(store: Store) -> Iterator[Problem]:
    for memory, gone in stale(store):
        message = f"It may be out of date: {'; '.join(map(str, gone))}. Tidy asks what to do."
        yield Problem("stale", memory.path, message)
