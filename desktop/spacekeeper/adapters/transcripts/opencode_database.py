"""opencode's own store, `opencode.db`, which holds every conversation. It is only read."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from spacekeeper.adapters.transcripts import opencode
from spacekeeper.adapters.transcripts.conversation import EarlierJob, Transcript
from spacekeeper.adapters.transcripts.json_stream import MAX_RECORD_BYTES
from spacekeeper.adapters.transcripts.records import Record
from spacekeeper.adapters.transcripts.saved import is_within
from spacekeeper.base.errors import SpaceError

# Each version has tables of its own. The second copies the first one's conversations.
_SESSIONS_1, _SESSIONS_2 = "session", "session_v2"
_TABLES = "SELECT name FROM sqlite_master WHERE name IN (?, ?) ORDER BY name DESC"
_SESSION = "SELECT parent_id, directory, time_created FROM {} WHERE id = ?"
_CHANGED = "SELECT time_updated FROM {} WHERE id = ?"
_REVERT = "SELECT revert FROM {} WHERE id = ?"
_SESSIONS = "SELECT id, directory, time_updated FROM {} WHERE parent_id IS NULL"
_SIZES = {
    _SESSIONS_1: "SELECT total(length(data)) FROM part WHERE session_id = ?",
    _SESSIONS_2: "SELECT total(length(data)) FROM session_message WHERE session_id = ?",
}
_MESSAGES_2 = f"""
    SELECT id, type, data FROM session_message
    WHERE session_id = ? AND length(data) <= {MAX_RECORD_BYTES} ORDER BY seq
"""
_PARTS = f"""
    SELECT message.id, message.data, part.id, part.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? AND length(part.data) <= {MAX_RECORD_BYTES}
    ORDER BY message.time_created, message.id, part.id
"""


def recognises_file(beginning: str) -> bool:
    return beginning.startswith("SQLite format 3\0")


def read_file(path: Path, session: str) -> Transcript:
    found = {t: r for t in _tables(path) for r in _rows(path, _SESSION.format(t), session)}
    if not found:
        raise SpaceError(
            "not_found",
            f"{path.name} holds no conversation {session}."
            if session
            else f"{path.name} holds many conversations. Save one with `opencode export`.",
        )
    table, *others = found
    if others:
        table = max(found, key=lambda each: [*_rows(path, _CHANGED.format(each), session)])
    parent, folder, created = found[table]
    info = {"id": session, "parentID": parent, "directory": folder, "time": {"created": created}}
    with suppress(SpaceError, ValueError, TypeError):  # Null, unless something is reverted.
        [(revert,)] = _rows(path, _REVERT.format(table), session)
        info["revert"] = json.loads(revert)
    messages = _messages if table == _SESSIONS_1 else _messages_2
    return opencode.read({"info": info}, messages(path, session))


def jobs(path: Path, project: Path) -> Iterator[EarlierJob]:
    """The conversations held in or below this folder that are no subagent's."""
    for table in _tables(path):
        for session, folder, updated in _rows(path, _SESSIONS.format(table)):
            if is_within(folder, project):
                [(size,)] = _rows(path, _SIZES[table], session)
                yield EarlierJob(path, "opencode", session, updated / 1000, int(size), folder)


def _tables(path: Path) -> list[str]:
    """With neither, asking for the first names what is wrong."""
    return [name for (name,) in _rows(path, _TABLES, _SESSIONS_1, _SESSIONS_2)] or [_SESSIONS_1]


def _messages_2(path: Path, session: str) -> Iterator[Record]:
    for message_id, kind, data in _rows(path, _MESSAGES_2, session):
        with suppress(ValueError, TypeError, RecursionError):
            yield json.loads(data) | {"id": message_id, "type": kind}


def _messages(path: Path, session: str) -> Iterator[Record]:
    for message_id, info, part_id, part in _rows(path, _PARTS, session):
        try:
            message = {
                "info": json.loads(info) | {"id": message_id},
                "parts": [json.loads(part) | {"id": part_id}],
            }
        except (ValueError, TypeError, RecursionError):
            continue
        yield message


def _rows(path: Path, query: str, *values: str) -> Iterator[Any]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield from database.execute(query, values)
    except sqlite3.Error as error:
        message = f"{path.name} cannot be read as opencode's database: {error}."
        raise SpaceError("not_a_transcript", message) from error
