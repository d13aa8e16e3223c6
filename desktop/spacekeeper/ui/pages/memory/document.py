"""One open memory: the saved version, and keeping unsaved text safe from changes to it."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.change import Outcome, Revision
from spacekeeper.ui.session.page import touches
from spacekeeper.ui.session.session import Session


class StoredMemory(NamedTuple):
    memory: Memory | None
    revisions: list[Revision]


class MemoryDocument(QObject):
    arrived = Signal(object)  # Found: what the space has now.
    saved = Signal(object)  # Found, and no news to the editor.
    refused = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._reads = session.latest(self)
        self.id = ""  # Empty until a new memory is first saved.
        self.is_saving = False
        session.changed.connect(self._notice)

    def open(self, memory_id: str) -> None:
        self.id = memory_id
        self.reload()

    def reload(self) -> None:
        # A read from before a save ends could only bring back the older text.
        if (memory_id := self.id) and not self.is_saving:
            self._reads.run(lambda: self._find(memory_id), self._arrive)

    def save(
        self, base: Memory | None, text: str, title: str | None, then: Callable[[], object] | None
    ) -> None:
        """Without a `base` it makes a new memory."""
        memories = self._session.space.memory

        def write() -> tuple[Outcome, StoredMemory]:
            if base is None:
                outcome = memories.add(text, title or "")
            else:
                outcome = memories.edit(base.id, text, title, base=base.hash)
            return outcome, self._find(outcome.id)

        def done(result: tuple[Outcome, StoredMemory]) -> None:
            outcome, found = result
            self.is_saving = False
            if outcome.warnings:
                self._session.warned.emit(" ".join(outcome.warnings))
            if outcome.status == "proposed":
                self._session.said.emit("Proposed; it waits in the Inbox", None)
            self.id = found.memory.id if found.memory else self.id
            self.saved.emit(found)
            self.reload()
            if then:
                then()

        self.is_saving = True
        self._reads.cancel()
        self._session.write(self, write, done, self._fail)

    def _find(self, memory_id: str) -> StoredMemory:
        space = self._session.space
        memory = space.memory.find(memory_id)
        return StoredMemory(memory, space.history(memory.path) if memory else [])

    def _arrive(self, found: StoredMemory) -> None:
        self.id = found.memory.id if found.memory else self.id
        self.arrived.emit(found)

    def _fail(self, error: SpaceError) -> None:
        self.is_saving = False
        self.refused.emit(error)
        self.reload()

    def _notice(self, paths: frozenset[str]) -> None:
        if touches(paths, "memory"):
            self.reload()
