"""The memories in the cache, and the queries on them."""

import json
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import fields, replace
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from spacekeeper.base.text.corpus import Corpus
from spacekeeper.records.memory import record
from spacekeeper.records.memory.keys import LISTS
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.cache import Cache, Tracked
from spacekeeper.store.core.change import Problem
from spacekeeper.store.search.full_text import Among, FullText

_FIELDS = [field.name for field in fields(Memory)]
_COLUMNS = ",".join(f'"{name}"' for name in _FIELDS)
_FLAGS = ("pinned", "archived", "is_sorted", "guard")
_INSERT = f"INSERT INTO memories ({_COLUMNS}, line, scope) VALUES ({'?,' * len(_FIELDS)}?,?)"
# A condition on one value: a project, in `casefold`. It lets in what holds everywhere too.
IN_PROJECT = "scope IN ('', ?)"
_HAS_LINKS = "archived = 0 AND instr(text, '[[')"
_HAS_TRIGGER = """archived = 0 AND ("when" != '' OR paths != '' OR requires != '')"""
# Clauses. Left to choose, SQLite goes through all that are not archived.
WITH_LINKS = f"INDEXED BY memories_with_links WHERE {_HAS_LINKS}"
WITH_TRIGGER = f"INDEXED BY memories_with_triggers WHERE {_HAS_TRIGGER}"
# Two indexes, so that no search of the one can ever return, or be ranked by, the other.
TEXT = {False: FullText("memory"), True: FullText("archive")}
LIST_ORDER = "ORDER BY pinned DESC, updated DESC, path"
MEMORY_CHANGED = "memories"  # The cache's note that differs after any change to one.
_MARKDOWN_SIGNS = re.compile(r"[\\\[\]<]")
_LINK_SIGNS = re.compile(r"[ ()<>#?%]")


class MemoryRow(NamedTuple):
    """What a list shows of a memory."""

    id: str
    path: str
    title: str
    summary: str
    pinned: bool
    updated: str
    problem: str
    project: str
    guard: bool


def index_line(row: MemoryRow | Memory, folder: str = "") -> str:
    """`folder` is where the line will stand, as its link is relative to that."""
    # A title cut from the text's start says nothing that the summary does not.
    repeats = row.title.endswith("…") and row.summary.startswith(row.title[:-1])
    title, summary = (row.summary, "") if repeats else (row.title, row.summary)
    target = _LINK_SIGNS.sub(lambda sign: f"%{ord(sign[0]):02X}", row.path.removeprefix(folder))
    return f"- [{_escaped(title)}]({target})" + (f": {_escaped(summary)}" if summary else "")


def labelled_line(row: MemoryRow | Memory, folder: str = "") -> str:
    """For a list of several projects' memories."""
    label = f" (only in {_escaped(row.project)})" if row.project else ""
    return index_line(row, folder) + label


class MemoryTable:
    schema = f"""
        CREATE TABLE IF NOT EXISTS memories (
            number INTEGER PRIMARY KEY, id TEXT UNIQUE, path TEXT UNIQUE, title TEXT, summary TEXT,
            pinned INT, archived INT, updated TEXT, problem TEXT, type TEXT, source TEXT, name TEXT,
            hash TEXT, project TEXT, scope TEXT, is_sorted INT, tags TEXT, cues TEXT, "when" TEXT,
            guard INT, paths TEXT, requires TEXT, failure TEXT, line TEXT, text TEXT);
        CREATE INDEX IF NOT EXISTS memories_by_project ON memories (archived, scope, project);
        CREATE INDEX IF NOT EXISTS memories_with_tags ON memories (tags) WHERE tags != '';
        CREATE INDEX IF NOT EXISTS memories_with_links ON memories (path) WHERE {_HAS_LINKS};
        CREATE INDEX IF NOT EXISTS memories_with_triggers ON memories (path) WHERE {_HAS_TRIGGER};
        CREATE INDEX IF NOT EXISTS memories_as_listed
            ON memories (archived, pinned DESC, updated DESC, path);
        CREATE INDEX IF NOT EXISTS memories_for_briefs
            ON memories (archived, pinned, scope, type, guard, paths, updated, path);
        CREATE INDEX IF NOT EXISTS memories_with_problems ON memories (path) WHERE problem != '';
        {"".join(text.schema for text in TEXT.values())}
    """

    def wants(self, path: str) -> bool:
        return path.startswith("memory/")

    def add(self, db: sqlite3.Connection, file: Tracked, content: bytes, time: str) -> None:
        memory = record.parse(file.path, content, file.hash, time)
        # A copied file has its original's id, and goes by its path until it is next saved.
        if memory.id.startswith("memory/") or select(db, "WHERE id = ?", memory.id):
            memory = replace(memory, id=file.path)
        values = [getattr(memory, name) for name in _FIELDS]
        values = ["\n".join(value) if isinstance(value, tuple) else value for value in values]
        line = labelled_line(memory, "memory/") + "\n"
        added = db.execute(_INSERT, (*values, line, memory.project.casefold()))
        _note_change(db)
        # People name the files that they drop in; ours are named after the first title.
        was_dropped_in = memory.id == file.path or memory.id == record.id_for_path(file.path)
        title = memory.name or (PurePosixPath(file.path).stem if was_dropped_in else "")
        body = (
            memory.text if memory.summary[:20] in memory.text else f"{memory.text} {memory.summary}"
        )
        body = "\n".join((body, *memory.tags, *memory.cues))
        TEXT[memory.archived].add(db, added.lastrowid or 0, title, body)

    def remove(self, db: sqlite3.Connection, path: str) -> None:
        for (number,) in db.execute(
            "SELECT number FROM memories WHERE path = ?", (path,)
        ).fetchall():
            TEXT[record.is_archived(path)].remove(db, number)
            db.execute("DELETE FROM memories WHERE number = ?", (number,))
        _note_change(db)

    def clear(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM memories")
        for text in TEXT.values():
            text.clear(db)


def select(db: sqlite3.Connection, clause: str, *values: object) -> list[Memory]:
    found = db.execute(f"SELECT {_COLUMNS} FROM memories {clause}", values)
    return [Memory(*map(_restored, _FIELDS, row)) for row in found]


def _restored(name: str, value: Any) -> Any:
    if name in LISTS:
        return tuple(value.split("\n")) if value else ()
    return bool(value) if name in _FLAGS else value


def projects(db: sqlite3.Connection) -> dict[str, int]:
    """How many memories each has, archived ones aside."""
    query = (
        "SELECT project, count(*) FROM memories WHERE archived = 0 AND scope > '' GROUP BY scope"
    )
    return dict(db.execute(query))


def tags(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT DISTINCT tags FROM memories WHERE tags != ''")
    return sorted({tag for (joined,) in rows for tag in joined.split("\n")}, key=str.casefold)


def among(condition: str, *values: object) -> Among:
    """For a search of only some of the memories."""
    return Among(f"SELECT number FROM memories WHERE {condition}", values)


def nearest(db: sqlite3.Connection, text: str, project: str, most: int) -> list[Memory]:
    """By words, of those that hold in a project."""
    found = TEXT[False].search(db, text, most, among(IN_PROJECT, project.casefold()))
    return select(db, *in_order(found))


def select_rows(db: sqlite3.Connection, clause: str, *values: object) -> list[MemoryRow]:
    query = f"SELECT {','.join(MemoryRow._fields)} FROM memories {clause}"
    return list(map(MemoryRow._make, db.execute(query, values)))


def problems(db: sqlite3.Connection) -> list[Problem]:
    rows = select_rows(db, "WHERE problem != '' ORDER BY path")
    return [Problem("front_matter", row.path, row.problem) for row in rows]


def pinned_paths(db: sqlite3.Connection) -> list[str]:
    query = "SELECT path FROM memories WHERE archived = 0 AND pinned = 1"
    return [path for (path,) in db.execute(query)]


def in_order(numbers: Sequence[int]) -> tuple[str, str]:
    """A clause, with its value, that picks these memories in this order."""
    clause = "JOIN (SELECT key, value FROM json_each(?)) ON number = value ORDER BY key"
    return clause, json.dumps(numbers)


def index_lines(db: sqlite3.Connection, clause: str, *values: object) -> bytes:
    """As they stand in `memory/MEMORY.md`. One join of megabytes would stall other threads."""
    lines = BytesIO()
    for (line,) in db.execute(f"SELECT CAST(line AS BLOB) FROM memories {clause}", values):
        lines.write(line)
    return lines.getvalue()


def _note_change(db: sqlite3.Connection) -> None:
    db.execute("REPLACE INTO meta VALUES (?, hex(randomblob(8)))", (MEMORY_CHANGED,))


def _escaped(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", text)


def corpus(cache: Cache) -> Corpus:
    """Those that are not archived."""

    def text(number: int) -> tuple[str, str] | None:
        query = "SELECT hash, name, text, cues FROM memories WHERE number = ?"
        row = cache.db.execute(query, (number,)).fetchone()
        return row and (row[0], "\n".join(filter(None, row[1:])))

    listing = "SELECT number, hash FROM memories WHERE archived = 0"
    return Corpus("memories", cache.note(MEMORY_CHANGED), lambda: cache.db.execute(listing), text)
