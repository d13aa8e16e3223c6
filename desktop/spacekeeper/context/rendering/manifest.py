"""What was rendered. The job could edit the manifest in its folder, so ours lies beside it."""

import json
import os
import sqlite3
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spacekeeper.base.system.disk import signature
from spacekeeper.base.system.folder_scan import FOLDER_OF_PATH, Scan, scan
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.context.rendering.layout import LayoutFile

PUBLIC, STAMP = ".hydrate_manifest.json", ".rendered_at"
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS sections (name TEXT PRIMARY KEY, version TEXT, listing BLOB);
    CREATE TABLE IF NOT EXISTS files (
        path TEXT PRIMARY KEY, owner TEXT, source TEXT, base TEXT, executable INT, read_only INT,
        given BLOB, hash TEXT, signature TEXT, section TEXT);
    CREATE INDEX IF NOT EXISTS files_by_section ON files (section);
    CREATE TABLE IF NOT EXISTS clean_folders (path TEXT PRIMARY KEY, digest TEXT);
"""
_ITEM = ", ".join(LayoutFile._fields)
_LISTING = """
    SELECT CAST(group_concat(json_object(
        'path', path, 'owner', owner, 'source', nullif(source, ''), 'hash', hash,
        'readOnly', json(iif(read_only, 'true', 'false')),
        'generated', json(iif(owner = 'system', 'true', 'false'))), ',' || char(10)) AS BLOB)
    FROM files WHERE section = ?
"""


class RenderedFile(NamedTuple):
    item: LayoutFile
    hash: str  # Of the bytes that the job was given.


@dataclass
class Differences:
    """Between the folder and the manifest, by stat alone."""

    found: dict[str, os.stat_result] = field(default_factory=dict)  # New or touched.
    missing: set[str] = field(default_factory=set)
    folders: list[str] = field(default_factory=list)  # All of them, parents first.

    def __bool__(self) -> bool:
        return bool(self.found or self.missing)


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.db = sqlite3.connect(file_beside(folder))
        self.db.executescript(_SCHEMA)

    def close(self) -> None:
        self.db.close()

    def note(self, key: str) -> str:
        row = self.db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else ""

    def set_notes(self, **values: str) -> None:
        with self.db:
            self.db.executemany("REPLACE INTO notes VALUES (?, ?)", values.items())

    def get(self, path: str) -> RenderedFile | None:
        query = f"SELECT {_ITEM}, hash FROM files WHERE path = ?"
        row = self.db.execute(query, (path,)).fetchone() if is_utf8(path) else None
        return RenderedFile(LayoutFile(*row[:-1]), row[-1]) if row else None

    def is_untouched(self, path: str) -> bool:
        query = "SELECT 1 FROM files WHERE path = ? AND signature = ?"
        now = signature((self.folder / path).lstat())
        return self.db.execute(query, (path, now)).fetchone() is not None

    def owner_below(self, folder: str) -> str:
        query = "SELECT owner FROM files WHERE path > ?1 || '/' AND path < ?1 || '0' LIMIT 1"
        row = self.db.execute(query, (folder,)).fetchone()
        return str(row[0]) if row else ""

    def paths(self) -> list[str]:
        return [path for (path,) in self.db.execute("SELECT path FROM files")]

    def versions(self) -> dict[str, str]:
        return dict(self.db.execute("SELECT name, version FROM sections"))

    def items(self, section: str) -> dict[str, LayoutFile]:
        rows = self.db.execute(f"SELECT {_ITEM} FROM files WHERE section = ?", (section,))
        return {row[0]: LayoutFile(*row) for row in rows}

    def forget(self, paths: Iterable[str]) -> None:
        """Their sections are listed afresh at the next render."""
        rows = [(path,) for path in paths if is_utf8(path)]
        query = "UPDATE sections SET version = '' WHERE version != '' AND name = (%s)"
        self.db.executemany(query % "SELECT section FROM files WHERE path = ?", rows)
        self.db.executemany("DELETE FROM files WHERE path = ?", rows)

    def add(self, section: str, rows: Iterable[tuple[LayoutFile, str, str]]) -> None:
        """Each with its hash and its signature."""
        values = ((*item, hashed, signed, section) for item, hashed, signed in rows)
        self.db.executemany("REPLACE INTO files VALUES (?,?,?,?,?,?,?,?,?,?)", values)

    def finish_section(self, name: str, version: str) -> None:
        self.db.execute(f"REPLACE INTO sections VALUES (?, ?, ({_LISTING}))", (name, version, name))

    def drop_section(self, name: str) -> None:
        self.db.execute("DELETE FROM sections WHERE name = ?", (name,))

    def public(self, time: str) -> bytes:
        listings = self.db.execute("SELECT listing FROM sections WHERE listing NOT NULL")
        start = json.dumps({"version": 1, "generatedAt": time}).removesuffix("}").encode()
        return b'%s, "files": [\n%s\n]}\n' % (start, b",\n".join(row[0] for row in listings))

    def differences(self) -> Differences:
        result = Differences(folders=[""] if self.folder.is_dir() else [])
        clean: dict[str, str] = dict(self.db.execute("SELECT path, digest FROM clean_folders"))
        stirred: dict[str, Scan] = {}
        for folder in result.folders:
            found = _scan(f"{self.folder}/{folder}")
            result.folders += (f"{folder}{name}/" for name in found.subfolders)
            if found.digest != clean.get(folder):
                stirred[folder] = found
        query = f"SELECT path, signature FROM files WHERE {FOLDER_OF_PATH} NOT IN (%s)"
        unchanged = json.dumps([folder for folder in result.folders if folder not in stirred])
        known = dict(self.db.execute(query % "SELECT value FROM json_each(?)", (unchanged,)))
        for folder, found in stirred.items():
            for name, status in zip(found.names, found.statuses, strict=True):
                is_file = not stat.S_ISDIR(status.st_mode)
                if is_file and known.pop(folder + name, "") != signature(status):
                    result.found[folder + name] = status
        result.missing = set(known)
        if not result:
            rows = ((folder, found.digest) for folder, found in stirred.items() if is_utf8(folder))
            with self.db:
                self.db.executemany("REPLACE INTO clean_folders VALUES (?, ?)", rows)
        return result


def file_beside(folder: Path) -> Path:
    return folder.with_name("manifest.sqlite")


def _scan(folder: str) -> Scan:
    # The folder is ours, so a job that has taken away our rights to it cannot hide its work.
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder, 0o700)
    return scan(folder)
