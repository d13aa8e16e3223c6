"""`space.passages`: searching the team's files by passage. Runs are no evidence, so are not here.

Converting a PDF is too slow for the write path, so this index catches up at each search. It holds
what a job may read, for people too.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import PurePosixPath
from typing import NamedTuple

from spacekeeper.adapters.documents.formats import suffix_of
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.corpus import Corpus
from spacekeeper.records.shares import shelf, texts
from spacekeeper.records.team import given
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.kinds import INDEXED_TOP_NAMES, kind_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.search import passages
from spacekeeper.store.search.full_text import LEAST_SCORED, FullText

_TEXT = FullText("passage")
_SCHEMA = f"""
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, hash TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, path TEXT, first INT, last INT, page INT, heading TEXT,
        text TEXT);
    CREATE INDEX IF NOT EXISTS passages_by_path ON passages (path);
    {_TEXT.schema}
"""
_FOUND = """
    SELECT hash, path, first, last, page, heading, text FROM passages JOIN files USING (path)
    WHERE number = ?
"""
_MOST_RESULTS = 1000


class Passage(NamedTuple):
    path: str
    version: int
    start_line: int
    end_line: int
    page: int | None
    heading: str
    text: str

    @property
    def citation(self) -> str:
        lines = f"{self.start_line}" + (
            f"-{self.end_line}" if self.end_line > self.start_line else ""
        )
        place = f"`{self.path}:{lines}`" if " " in self.path else f"{self.path}:{lines}"
        facts = [self.page and f"page {self.page}", self.version and f"version {self.version}"]
        said = ", ".join(fact for fact in facts if isinstance(fact, str))
        return f"{place} ({said})" if said else place


class Passages:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._file = store.cache.folder / "passages-1.sqlite"

    def search(self, query: str, limit: int = 8, *, as_typed: bool = False) -> list[Passage]:
        """Best first."""
        store, limit = self._store, max(0, min(limit, _MOST_RESULTS))
        with self._index() as db:
            if as_typed:
                numbers = _TEXT.search_as_typed(db, query, limit)
            else:
                by_words = _TEXT.scored(db, query, max(limit, LEAST_SCORED))
                numbers = store.wiring.rank(_corpus(db), query, by_words, limit)
            rows = [row for number in numbers for row in db.execute(_FOUND, (number,))]
        version_of, mask = cache(partial(shelf.version_of, store)), store.gate().mask
        return [
            Passage(path, version_of(path, hashed), first, last, page or None, *map(mask, words))
            for hashed, path, first, last, page, *words in rows
            # It may have been revoked while the index caught up.
            if (file := store.cache.file(path)) and file.hash == hashed
        ]

    @contextmanager
    def corpus(self) -> Iterator[Corpus]:
        with self._index() as db:
            yield _corpus(db)

    def catch_up(self) -> None:
        with self._index():
            pass

    def forget_all(self) -> None:
        texts.forget_all(self._store)
        self._file.unlink(missing_ok=True)

    @contextmanager
    def _index(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as db:
            indexed, files = dict(db.execute("SELECT path, hash FROM files")), self._files()
            for path in indexed.keys() - files.keys():
                with db:
                    _remove(db, path)
            for file in files.values():
                if indexed.get(file.path) != file.hash:
                    self._add(db, file)
            yield db

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._file, 120)
        try:
            db.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
        except sqlite3.DatabaseError as error:
            db.close()
            if isinstance(error, sqlite3.OperationalError):
                raise
            self._file.unlink()
            return self._connect()
        return db

    def _files(self) -> dict[str, Tracked]:
        files = (file for top in INDEXED_TOP_NAMES for file in self._store.cache.at_or_below(top))
        return {f.path: f for f in files if kind_of(f.path).is_indexed and "/." not in f.path}

    def _add(self, db: sqlite3.Connection, file: Tracked) -> None:
        cuts: list[passages.Cut] = []
        pages: tuple[int, ...] = ()
        with suppress(SpaceError):  # It has no text, as the Shared page says.
            data = given.as_given(file.path, self._store.content(file))
            text, pages, _ = texts.text_of(self._store, file.path, data)
            text, by_item = self._store.own_secrets.mask(text), file.path in given.FILTERED
            is_table = suffix_of(file.path) in (".csv", ".tsv")
            cuts += (
                passages.table(text) if is_table else passages.prose(text, pages, by_item=by_item)
            )
        name = PurePosixPath(file.path).stem
        with db:
            _remove(db, file.path)
            db.execute("INSERT INTO files VALUES (?, ?)", (file.path, file.hash))
            for first, last, heading, words in cuts:
                row = (file.path, first, last, bisect_right(pages, first), heading, words)
                added = db.execute("INSERT INTO passages VALUES (NULL,?,?,?,?,?,?)", row)
                _TEXT.add(db, added.lastrowid or 0, heading, f"{words}\n{name}")


def _corpus(db: sqlite3.Connection) -> Corpus:
    """A passage is known by its words, so a new line in a long file leaves the others indexed."""

    def text(number: int) -> tuple[str, str] | None:
        found = db.execute(
            "SELECT heading || ' ' || text FROM passages WHERE number = ?", (number,)
        )
        return next(((content_hash(words.encode()), words) for (words,) in found), None)

    def entries() -> Iterator[tuple[int, str]]:
        rows = db.execute("SELECT number, heading || ' ' || text FROM passages").fetchall()
        return ((number, content_hash(words.encode())) for number, words in rows)

    state = db.execute("SELECT group_concat(hash), (SELECT total(number) FROM passages) FROM files")
    return Corpus("files", str(state.fetchone()), entries, text)


def _remove(db: sqlite3.Connection, path: str) -> None:
    db.execute("DELETE FROM files WHERE path = ?", (path,))
    for (number,) in db.execute("SELECT number FROM passages WHERE path = ?", (path,)).fetchall():
        _TEXT.remove(db, number)
    db.execute("DELETE FROM passages WHERE path = ?", (path,))
