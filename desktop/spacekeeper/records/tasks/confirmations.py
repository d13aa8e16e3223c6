"""A person's word that an agent may start on a task.

It has two halves. The record in the space is for the team to read, and to undo. The ticket lies
outside the space, where no edit or sync reaches, and starting the task uses it up.
"""

import json
import platform
from dataclasses import asdict, dataclass
from pathlib import Path

from spacekeeper.base.system import clock, home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.names import slug
from spacekeeper.records.tasks.table import CONFIRMATIONS, confirmed_seals
from spacekeeper.records.tasks.task import Task
from spacekeeper.store.core.actors import machine_id
from spacekeeper.store.core.change import new_id
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store


@dataclass(frozen=True)
class Ticket:
    id: str
    seal: str
    thread: str = ""  # Its name, once the task has one.


class Confirmations:
    """Change them under the space's lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = home.data_folder() / "confirmed" / store.id

    def give(self, task: Task, draft: Draft) -> None:
        document = Document.parse("")
        for key, value in {
            "task": task.id,
            "agent": task.agent,
            "by": str(self._store.actor),
            "time": clock.timestamp_now(),
            "machine": platform.node(),
            "machine_id": machine_id(),
            "seal": task.seal,
        }.items():
            document = document.with_value(key, value)
        path = f"{CONFIRMATIONS}/{slug(task.id, 'task')}-{machine_id()[:8]}.md"
        draft.write(path, str(document.with_body(f"{task.request}\n")).encode())
        self.keep(Ticket(new_id(), task.seal, task.thread))

    def withdraw(self, task: Task, draft: Draft) -> None:
        query = "SELECT path FROM confirmations WHERE seal = ?"
        for (path,) in self._store.cache.db.execute(query, (task.seal,)).fetchall():
            draft.delete(path)
        self.use_up(task.seal)

    def given_by(self, task: Task) -> list[str]:
        """The actors whose confirmation of it stands."""
        store, query = self._store, "SELECT path FROM confirmations WHERE seal = ?"
        paths = store.cache.db.execute(query, (task.seal,)).fetchall()
        return [Document.parse(decode(store.read(path))).get("by") for (path,) in paths]

    def tickets(self) -> list[Ticket]:
        """Those whose record stands."""
        loss = "It held your go-ahead for a task. Confirm that task again."
        files = sorted(self._folder.glob("*.json"))
        tickets = [t for file in files if (t := read_state(file, lambda row: Ticket(**row), loss))]
        standing = confirmed_seals(self._store.cache.db) if tickets else ()
        return [ticket for ticket in tickets if ticket.seal in standing]

    def keep(self, ticket: Ticket) -> None:
        write_atomically(self._file(ticket.seal), json.dumps(asdict(ticket)).encode())

    def use_up(self, seal: str) -> None:
        self._file(seal).unlink(missing_ok=True)

    def _file(self, seal: str) -> Path:
        return self._folder / f"{seal}.json"
