"""The skills in the cache. Every command loads this, so what reads a skill loads later."""

import json
import sqlite3

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.store import Store

_MOST_SEARCHED = 200_000  # Bytes of each file.
_WITHOUT_SKILL_FILE = """
    SELECT DISTINCT name FROM skill_files WHERE name NOT IN (SELECT name FROM skills) ORDER BY name
"""


class SkillTable:
    schema = """
        CREATE TABLE IF NOT EXISTS skills (
            name TEXT PRIMARY KEY, description TEXT, problems TEXT, tags TEXT) WITHOUT ROWID;
        CREATE TABLE IF NOT EXISTS skill_files (
            name TEXT, path TEXT, size INT, invisible INT, has_powers INT,
            PRIMARY KEY (name, path)) WITHOUT ROWID;
        CREATE INDEX IF NOT EXISTS skills_with_powers ON skill_files (name) WHERE has_powers;
        CREATE TABLE IF NOT EXISTS skill_texts (path TEXT PRIMARY KEY, name TEXT, text TEXT);
        CREATE TABLE IF NOT EXISTS skill_problems (code TEXT, path TEXT, message TEXT);
    """

    def wants(self, path: str) -> bool:
        return path.startswith("skills/")

    def add(self, db: sqlite3.Connection, file: Tracked, content: bytes, time: str) -> None:
        from spacekeeper.records.skills.hidden import has_invisible, readable
        from spacekeeper.records.skills.powers import powers_in

        if name := skill_of(file.path):
            has_powers = any(powers_in(file.path.split("/", 2)[2], content))
            row = (name, file.path, len(content), has_invisible(content), has_powers)
            db.execute("INSERT INTO skill_files VALUES (?, ?, ?, ?, ?)", row)
            text = (file.path, name, readable(content[:_MOST_SEARCHED]).casefold())
            db.execute("INSERT INTO skill_texts VALUES (?, ?, ?)", text)
            if file.path == f"skills/{name}/{SKILL_FILE}":
                _describe(db, name, file.path, content)
        elif file.path == skill_switches.PATH:
            try:
                skill_switches.parse(content)
            except SpaceError as error:
                _report(db, error.code, file.path, error.message)

    def remove(self, db: sqlite3.Connection, path: str) -> None:
        name = skill_of(path)
        db.execute("DELETE FROM skill_files WHERE name = ? AND path = ?", (name, path))
        db.execute("DELETE FROM skill_texts WHERE path = ?", (path,))
        db.execute("DELETE FROM skill_problems WHERE path = ?", (path,))
        if path == f"skills/{name}/{SKILL_FILE}":
            db.execute("DELETE FROM skills WHERE name = ?", (name,))

    def clear(self, db: sqlite3.Connection) -> None:
        for table in ("skills", "skill_files", "skill_texts", "skill_problems"):
            db.execute(f"DELETE FROM {table}")


def any_has_powers(store: Store) -> bool:
    return bool(store.cache.db.execute("SELECT 1 FROM skill_files WHERE has_powers").fetchone())


def problems(store: Store) -> list[Problem]:
    """What keeps agents from loading a skill."""
    db = store.cache.db
    found = [Problem(*row) for row in db.execute("SELECT * FROM skill_problems ORDER BY path")]
    message = f"This folder is no skill, as it has no {SKILL_FILE} (in capitals)."
    folders = db.execute(_WITHOUT_SKILL_FILE)
    return found + [Problem("skill_format", f"skills/{name}", message) for (name,) in folders]


def _describe(db: sqlite3.Connection, name: str, path: str, content: bytes) -> None:
    from spacekeeper.records.skills.format import FormatProblem, fields_of, format_problems, tags_in

    try:
        found = format_problems(name, content.decode())
    except UnicodeDecodeError:
        found = [FormatProblem("not_utf8", "It is not UTF-8 text.", 1, "Save it again as UTF-8.")]
    document = fields_of(decode(content))
    description, tags = document.get("description"), json.dumps(tags_in(document))
    listed = json.dumps([problem._replace(fixed=None) for problem in found])
    db.execute("INSERT INTO skills VALUES (?, ?, ?, ?)", (name, description, listed, tags))
    for problem in found:
        if problem.blocks:
            _report(
                db, "skill_format", path, f"Line {problem.line}: {problem.message} {problem.fix}"
            )


def _report(db: sqlite3.Connection, code: str, path: str, message: str) -> None:
    db.execute("INSERT INTO skill_problems VALUES (?, ?, ?)", (code, path, message))
