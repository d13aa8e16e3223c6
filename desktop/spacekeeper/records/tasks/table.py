"""Tasks that wait for confirmation, shown as proposals.

These have no files of their own: they follow from `tasks.md`, whoever wrote it, so that the board
and the Inbox cannot disagree. A proposal's id is its task's seal.
"""

import sqlite3
from functools import lru_cache

from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.tasks.task import CAPTURED, PATH, Task
from spacekeeper.records.tasks.task_file import tasks_in
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.review.proposal import Proposal, Summary

KIND = "task"
CONFIRMATIONS = "decisions/confirmations"
# One change to the board leaves the other tasks as they were.
_rendered = lru_cache(maxsize=4096)(Proposal.render)


class TaskTable:
    schema = """
        CREATE TABLE IF NOT EXISTS agents_tasks (
            path TEXT PRIMARY KEY, seal TEXT, time TEXT, content BLOB) WITHOUT ROWID;
        CREATE TABLE IF NOT EXISTS confirmations (path TEXT PRIMARY KEY, seal TEXT) WITHOUT ROWID;
    """

    def wants(self, path: str) -> bool:
        return path == PATH or path.startswith(f"{CONFIRMATIONS}/")

    def add(self, db: sqlite3.Connection, file: Tracked, content: bytes, time: str) -> None:
        if file.path == PATH:
            tasks = (t for t in tasks_in(content, ()) if t.agent and t.state == CAPTURED)
            rows = ((p.folder, p.id, p.time, _rendered(p)) for p in (_ask(t, time) for t in tasks))
            db.executemany("INSERT INTO agents_tasks VALUES (?, ?, ?, ?)", rows)
        else:
            seal = Document.parse(decode(content)).get("seal")
            db.execute("INSERT INTO confirmations VALUES (?, ?)", (file.path, seal))
        _offer(db)

    def remove(self, db: sqlite3.Connection, path: str) -> None:
        if path == PATH:
            db.execute("DELETE FROM agents_tasks")
        db.execute("DELETE FROM confirmations WHERE path = ?", (path,))
        _offer(db)

    def clear(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM agents_tasks")
        db.execute("DELETE FROM confirmations")


def confirmed_seals(db: sqlite3.Connection) -> set[str]:
    return {seal for (seal,) in db.execute("SELECT seal FROM confirmations")}


def _offer(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM proposals WHERE path GLOB ?", (f"{PATH}#*",))
    db.execute(
        "INSERT INTO proposals SELECT * FROM agents_tasks "
        "WHERE seal NOT IN (SELECT seal FROM confirmations)"
    )


def _ask(task: Task, recorded: str) -> Proposal:
    since = task.waiting_since
    return Proposal(
        id=task.seal,
        folder=f"{PATH}#{task.id}",
        time=timestamp(since) if since else recorded,
        actor=task.source or "outside",
        action="task.confirm",
        reason=f"For {task.agent}, who starts on the machine where it is confirmed",
        summary=Summary(KIND, shorten(task.text, 120) or task.id, task.id, task.request),
        planned=(),
    )
