"""Threads and their messages, in the cache."""

import json
import sqlite3
from datetime import timedelta

from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.threads import record
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.store.core.cache import Tracked

_THREADS = """
    SELECT name, id, title, participants, created,
        coalesce((SELECT max(time) FROM messages WHERE thread = name), created) AS updated
    FROM threads
"""
_POSTING = "(SELECT min(number) FROM touches WHERE touches.path = messages.path)"
_BEGUN = "(SELECT created FROM threads WHERE name = thread AND created <= ?1)"
_IS_BEFORE_ITS_THREAD = f"""
    time < {_BEGUN} AND (SELECT r.time FROM revisions r WHERE r.number = {_POSTING}) < {_BEGUN}
"""
# One that a fast clock dated would stay the last, and one from a slow clock would be the first.
# Each gets the time of the change before it. ?1 is the latest time that can be right.
_MESSAGES = f"""
    SELECT path, thread, coalesce(CASE WHEN time > ?1 OR {_IS_BEFORE_ITS_THREAD} THEN (
        SELECT max(r.time) FROM revisions r WHERE r.time <= ?1 AND r.number <= {_POSTING}
    ) END, time), sender, text, job, ending, error, about FROM messages
"""


class ThreadTable:
    schema = """
        CREATE TABLE IF NOT EXISTS threads (
            name TEXT PRIMARY KEY, id TEXT, title TEXT, participants TEXT, created TEXT);
        CREATE TABLE IF NOT EXISTS messages (
            path TEXT PRIMARY KEY, thread TEXT, time TEXT, sender TEXT, text TEXT,
            job TEXT, ending TEXT, error TEXT, about TEXT);
        CREATE INDEX IF NOT EXISTS messages_in_order ON messages (thread, time);
        CREATE INDEX IF NOT EXISTS messages_by_job ON messages (job) WHERE job != '';
    """

    def wants(self, path: str) -> bool:
        return bool(record.MESSAGE_PATH.fullmatch(path) or record.DESCRIPTION_PATH.fullmatch(path))

    def add(self, db: sqlite3.Connection, file: Tracked, content: bytes, time: str) -> None:
        if named := record.DESCRIPTION_PATH.fullmatch(file.path):
            document, name = Document.parse(decode(content)), named[1]
            participants = json.dumps(record.participants_in(document))
            known = (document.get("id") or name, document.get("title") or name, participants)
            row = (name, *known, document.get("created") or time)
            db.execute("INSERT INTO threads VALUES (?,?,?,?,?)", row)
        else:
            message = record.parse_message(file.path, content, time)
            db.execute("INSERT INTO messages VALUES (?,?,?,?,?,?,?,?,?)", message)

    def remove(self, db: sqlite3.Connection, path: str) -> None:
        if named := record.DESCRIPTION_PATH.fullmatch(path):
            db.execute("DELETE FROM threads WHERE name = ?", (named[1],))
        else:
            db.execute("DELETE FROM messages WHERE path = ?", (path,))

    def clear(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM threads")
        db.execute("DELETE FROM messages")


def threads(db: sqlite3.Connection, where: str = "", *values: str) -> list[Thread]:
    """The latest first."""
    rows = db.execute(f"{_THREADS} {where} ORDER BY updated DESC", values)
    return [
        Thread(name, thread_id, title, tuple(json.loads(participants)), created, updated)
        for name, thread_id, title, participants, created, updated in rows
    ]


def messages(db: sqlite3.Connection, where: str, *values: str) -> list[Message]:
    """Oldest first."""
    soon = clock.timestamp(clock.now() + timedelta(minutes=1))
    rows = db.execute(f"{_MESSAGES} {where} ORDER BY 3, path", (soon, *values))
    return [Message(*row) for row in rows]
