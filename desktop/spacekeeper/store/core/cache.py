"""The SQLite cache: history, turned into tables. Deleting it loses nothing."""

import hashlib
import heapq
import itertools
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from spacekeeper.base.system import home
from spacekeeper.base.text.codec import encode_exactly
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.store.core.content import MOST_MEMORIES
from spacekeeper.store.core.history import Commit, History
from spacekeeper.store.core.paths import below

# Raise this when the same files would be read into other rows.
_READING = 5
_BULK = 2000
# Sync can bring a Change's two commits apart. The later one is filed under the id with this after.
LATE_HALF = "+"
_LATEST = "latest arrival"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY, hash TEXT, executable INT, signature TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_in_any_case ON files (path COLLATE NOCASE);
CREATE TABLE IF NOT EXISTS totals (top TEXT PRIMARY KEY, files INT) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS one_more AFTER INSERT ON files BEGIN
    INSERT INTO totals VALUES (substr(new.path, 1, instr(new.path, '/') - 1), 1)
    ON CONFLICT (top) DO UPDATE SET files = files + 1; END;
CREATE TRIGGER IF NOT EXISTS one_fewer AFTER DELETE ON files BEGIN
    UPDATE totals SET files = files - 1 WHERE top = substr(old.path, 1, instr(old.path, '/') - 1);
END;
CREATE TABLE IF NOT EXISTS clean_folders (path TEXT PRIMARY KEY, digest TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS problems (
    path TEXT PRIMARY KEY, code TEXT, message TEXT, signature TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revisions (
    number INTEGER PRIMARY KEY, revision TEXT, change TEXT UNIQUE, time TEXT, actor TEXT,
    actor_id TEXT, action TEXT, reason TEXT, undoes TEXT);
CREATE INDEX IF NOT EXISTS revisions_by_undone ON revisions (undoes) WHERE undoes != '';
CREATE TABLE IF NOT EXISTS touches (
    number INT, path TEXT, before TEXT, after TEXT, was_executable INT, executable INT,
    moved_from TEXT, PRIMARY KEY (number, path)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS touches_by_path ON touches (path, number);
CREATE INDEX IF NOT EXISTS moves ON touches (number, moved_from) WHERE moved_from IS NOT NULL;
"""


class Tracked(NamedTuple):
    """A file as history has it."""

    path: str
    hash: str
    executable: bool


class Projection(Protocol):
    """Tables that a kind of record derives from its files. They only see what passed the gate."""

    schema: str

    def wants(self, path: str) -> bool: ...

    def remove(self, db: sqlite3.Connection, path: str) -> None: ...

    def add(self, db: sqlite3.Connection, file: Tracked, content: bytes, time: str) -> None: ...

    def clear(self, db: sqlite3.Connection) -> None: ...


class Cache:
    def __init__(
        self, root: Path, projections: Sequence[Projection], mask: Callable[[str], str]
    ) -> None:
        """`mask` hides secrets that were named after a commit's reason was written."""
        self._projections = projections
        self._mask = mask
        self._schema = _SCHEMA + "".join(projection.schema for projection in projections)
        self.folder = folder_for(root)
        self._file = self.folder / f"index-{_digest(f'{_READING}{self._schema}')}.sqlite"
        self._connections: dict[int, sqlite3.Connection] = {}
        self._outdated: set[int] = set()
        self._inode: int | None = None

    @property
    def db(self) -> sqlite3.Connection:
        """This thread's connection, so that reads go on beside a write."""
        thread = threading.get_ident()
        if thread in self._outdated:
            self._outdated.remove(thread)
            self._connections.pop(thread).close()
        if thread not in self._connections:
            self._connections[thread] = self._connect()
            self._inode = self._inode or self._inode_now()
        return self._connections[thread]

    def notice_loss(self) -> None:
        """If the file was deleted or replaced while open, move every thread to the new one."""
        if self._inode not in (None, self._inode_now()):
            self._inode = None
            self._outdated.update(self._connections)

    def close(self) -> None:
        self._inode = None
        self._outdated.clear()
        while self._connections:
            self._connections.popitem()[1].close()

    def discard(self) -> None:
        self.close()
        for file in self.folder.glob("index-*"):
            file.unlink(missing_ok=True)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield self.db

    def note(self, key: str) -> str:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else ""

    def set_note(self, key: str, value: str) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))

    def heads(self) -> dict[str, str]:
        rows = self.db.execute("SELECT substr(key, 6), value FROM meta WHERE key GLOB 'head *'")
        return dict(rows.fetchall())

    def latest_arrival(self) -> str:
        return self.note(_LATEST)

    def file(self, path: str) -> Tracked | None:
        query = "SELECT hash, executable FROM files WHERE path = ?"
        row = self.db.execute(query, (path,)).fetchone()
        return Tracked(path, row[0], bool(row[1])) if row else None

    def has_in_any_case(self, path: str) -> bool:
        query = "SELECT 1 FROM files WHERE path = ? COLLATE NOCASE"
        return self.db.execute(query, (path,)).fetchone() is not None

    def files(self, folder: str = "") -> list[Tracked]:
        query = "SELECT path, hash, executable FROM files WHERE path > ? AND path < ?"
        rows = self.db.execute(query, below(folder) if folder else ("", "\U0010ffff"))
        return [Tracked(path, content_hash, bool(bit)) for path, content_hash, bit in rows]

    def at_or_below(self, path: str) -> list[Tracked]:
        return [file] if (file := self.file(path)) else self.files(path)

    def room_for_memories(self) -> int:
        return MOST_MEMORIES - self.count("memory")

    def count(self, folder: str, most: int = -1) -> int:
        if most < 0 and "/" not in folder:  # Asked at every write, of up to 100,000 memories.
            total = self.db.execute("SELECT files FROM totals WHERE top = ?", (folder,)).fetchone()
            return int(total[0]) if total else 0
        query = "SELECT count(*) FROM (SELECT 1 FROM files WHERE path > ? AND path < ? LIMIT ?)"
        return int(self.db.execute(query, (*below(folder), most)).fetchone()[0])

    def clean_folders(self, places: Iterable[str]) -> dict[str, str]:
        """The digests with which folders there were last seen to hold just what history does."""
        query = "SELECT path, digest FROM clean_folders WHERE path >= ? AND path < ?"
        inside = (self.db.execute(query, below(place)) for place in places if is_utf8(place))
        return dict(itertools.chain.from_iterable(inside))

    def note_clean(self, digests: Mapping[str, str]) -> None:
        if rows := [row for row in digests.items() if row[1] and is_utf8(row[0])]:
            with self.transaction() as db:
                db.executemany("REPLACE INTO clean_folders VALUES (?, ?)", rows)

    def follow(self, history: History) -> list[Tracked]:
        """Take in the commits that are not here yet.

        If history was replaced it starts afresh, and answers with the files that it had before.
        """
        heads, known = history.heads(), self.heads()
        if heads == known:
            return []
        chains = [history.commits_since(b, head, known.get(b)) for b, head in heads.items()]
        if None in chains or known.keys() - heads.keys():
            former = list(self.files())
            self.clear()
            self.follow(history)
            return former
        commits = heapq.merge(*filter(None, chains), key=lambda commit: commit.order)
        masked = (Commit(r._replace(reason=self._mask(r.reason)), t, a) for r, t, a in commits)
        self.add(masked, heads, history, {})
        return []

    def add(
        self,
        commits: Iterable[Commit],
        heads: Mapping[str, str],
        history: History,
        at_hand: Mapping[str, bytes],
    ) -> None:
        """`at_hand` holds contents by hash, to save reading them back from history."""
        latest: dict[str, tuple[Tracked | None, str]] = {}
        arrival: dict[str, int] = {}
        with self.transaction() as db:
            for commit in commits:
                revision, touches, _ = commit
                number = self._number_for(commit)
                rows = ((number, *touch) for touch in touches)
                db.executemany("REPLACE INTO touches VALUES (?,?,?,?,?,?,?)", rows)
                for path, _, after, _, executable, source in touches:
                    file = Tracked(path, after, executable) if after else None
                    latest[path] = (file, revision.time)
                    arrival[path] = arrival.get(source or path, len(arrival))
            # Oldest first, through moves, so that a copy never takes its original's id.
            in_order = {path: latest[path] for path in sorted(latest, key=arrival.__getitem__)}
            self._project(db, in_order, history, at_hand)
            for branch, head in heads.items():
                self.set_note(f"head {branch}", head)
        if len(latest) > _BULK:
            self._consolidate()

    def clear(self) -> None:
        with self.transaction() as db:
            for table in ("meta", "files", "clean_folders", "problems", "revisions", "touches"):
                db.execute(f"DELETE FROM {table}")
            for projection in self._projections:
                projection.clear(db)

    def rebuild(self, history: History) -> None:
        """Start afresh, leaving no trace of removed text in the file's free pages."""
        try:
            self.clear()
            self.follow(history)
            self.db.execute("VACUUM")
            self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.DatabaseError:
            self.discard()
            self.follow(history)

    def _number_for(self, commit: Commit) -> int:
        """A Change on both branches is one revision, if its commits came together."""
        revision = commit.revision
        query = "SELECT number FROM revisions WHERE change = ?"
        row = self.db.execute(query, (revision.change,)).fetchone()
        if row and commit.order == self.note(_LATEST):
            return int(row[0])
        while self.db.execute(query, (revision.change,)).fetchone():
            revision = revision._replace(change=revision.change + LATE_HALF)
        self.set_note(_LATEST, commit.order)
        added = self.db.execute("INSERT INTO revisions VALUES (NULL,?,?,?,?,?,?,?,?)", revision)
        return added.lastrowid or 0

    def _project(
        self,
        db: sqlite3.Connection,
        latest: Mapping[str, tuple[Tracked | None, str]],
        history: History,
        at_hand: Mapping[str, bytes],
    ) -> None:
        above = {path[: path.rfind("/") + 1] for path in latest}
        above |= {f"{up}/" for folder in above for up in PurePosixPath(folder).parents}
        db.executemany("DELETE FROM clean_folders WHERE path = ?", zip(above))
        # All removals first, so that a moved record finds its id free.
        for path in latest:
            if db.execute("DELETE FROM files WHERE path = ?", (path,)).rowcount:
                for projection in self._projections:
                    if projection.wants(path):
                        projection.remove(db, path)
        for file, time in latest.values():
            if file is None:
                continue
            db.execute("INSERT INTO files VALUES (?, ?, ?, '')", file)
            for projection in self._projections:
                if projection.wants(file.path):
                    known = at_hand.get(file.hash)
                    content = history.content(file.hash) if known is None else known
                    projection.add(db, file, content, time)

    def _consolidate(self) -> None:
        """Do now the merging that SQLite would otherwise spread over the next saves."""
        query = "SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'"
        for (table,) in self.db.execute(query).fetchall():
            self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        self.db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _inode_now(self) -> int | None:
        with suppress(FileNotFoundError):
            return self._file.stat().st_ino
        return None

    def _connect(self) -> sqlite3.Connection:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        db = sqlite3.connect(self._file, 60, isolation_level=None, check_same_thread=False)
        try:
            db.execute("PRAGMA synchronous = NORMAL")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                # Switching does not wait for a rival, who is then making the same switch.
                with suppress(sqlite3.OperationalError):
                    db.execute("PRAGMA journal_mode = WAL")
                db.executescript(f"BEGIN IMMEDIATE; {self._schema} PRAGMA user_version = 1; COMMIT")
        except sqlite3.Error:
            db.close()
            raise
        return db


def folder_for(root: Path) -> Path:
    """By place, not by id: a copy of a space has the same id and its own files."""
    return home.cache_folder() / "spaces" / _digest(str(root))


def _digest(text: str) -> str:
    return hashlib.sha256(encode_exactly(text)).hexdigest()[:16]
