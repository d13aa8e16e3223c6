"""A full-text index of titled documents, in SQLite's FTS5."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from spacekeeper.store.search.words import indexable, telling, terms

_WORDS = "unicode61 remove_diacritics 0 categories 'L* M* N*'"
_TITLE_WEIGHT = 3.0
_MOST_COMPLETIONS = 24
# A word this short is whole in every stem that it begins, so the stems can complete it.
_SURE_PREFIX = 3
# Ranking by meaning wants the scores of this many, however few results are asked for.
LEAST_SCORED = 200


class Among(NamedTuple):
    """A query for the keys that a search may find."""

    query: str = ""
    values: Sequence[object] = ()


_ALL = Among()


class FullText:
    """Stems find other forms of a word. The words as written complete a half-typed one."""

    def __init__(self, name: str) -> None:
        self._stems, self._words = f"{name}_stems", f"{name}_words"
        self.schema = f"""
            CREATE VIRTUAL TABLE IF NOT EXISTS {self._stems}
                USING fts5(title, body, tokenize = "porter {_WORDS}", prefix = '1 2');
            CREATE VIRTUAL TABLE IF NOT EXISTS {self._words}
                USING fts5(text, content = '', detail = none, tokenize = "{_WORDS}");
            CREATE VIRTUAL TABLE IF NOT EXISTS {self._words}_list
                USING fts5vocab({self._words}, row);
        """

    def add(self, db: sqlite3.Connection, key: int, title: str, body: str) -> None:
        title, body = indexable(title), indexable(body)
        db.execute(
            f"INSERT INTO {self._stems} (rowid, title, body) VALUES (?,?,?)", (key, title, body)
        )
        db.execute(
            f"INSERT INTO {self._words} (rowid, text) VALUES (?,?)", (key, f"{title} {body}")
        )

    def remove(self, db: sqlite3.Connection, key: int) -> None:
        db.execute(
            f"INSERT INTO {self._words} ({self._words}, rowid, text) "
            f"SELECT 'delete', rowid, title || ' ' || body FROM {self._stems} WHERE rowid = ?",
            (key,),
        )
        db.execute(f"DELETE FROM {self._stems} WHERE rowid = ?", (key,))

    def clear(self, db: sqlite3.Connection) -> None:
        db.execute(f"DELETE FROM {self._stems}")
        db.execute(f"INSERT INTO {self._stems} ({self._stems}) VALUES ('rebuild')")
        db.execute(f"INSERT INTO {self._words} ({self._words}) VALUES ('delete-all')")

    def search(
        self, db: sqlite3.Connection, query: str, limit: int, among: Among = _ALL
    ) -> list[int]:
        """Best first. Any of the words is a match, as questions hold words that answers lack."""
        return [key for key, _ in self.scored(db, query, limit, among)]

    def scored(
        self, db: sqlite3.Connection, query: str, limit: int, among: Among = _ALL
    ) -> list[tuple[int, float]]:
        """As `search`, each with a score that is higher for a better match."""
        words = telling(terms(query))
        found = self._scored(db, " OR ".join(map(_quoted, words)), limit, among) if words else []
        return found or [
            (key, 1 / n) for n, key in enumerate(self.search_as_typed(db, query, limit, among), 1)
        ]

    def body(self, db: sqlite3.Connection, key: int) -> str:
        """Folded, as it is indexed."""
        rows = db.execute(f"SELECT body FROM {self._stems} WHERE rowid = ?", (key,))
        return next((str(body) for (body,) in rows), "")

    def holders(self, db: sqlite3.Connection, word: str, most: int) -> list[int]:
        """The documents that have one of a query's `terms`, in any form."""
        query = f"SELECT rowid FROM {self._stems} WHERE {self._stems} MATCH ? LIMIT ?"
        return [key for (key,) in db.execute(query, (_quoted(word), most))]

    def search_as_typed(
        self, db: sqlite3.Connection, query: str, limit: int, among: Among = _ALL
    ) -> list[int]:
        """Each word narrows the result while anything has them all; the last may be unfinished."""
        return self.as_typed(db, query, limit, among)[0]

    def as_typed(
        self, db: sqlite3.Connection, query: str, limit: int, among: Among = _ALL
    ) -> tuple[list[int], bool]:
        """With whether they have all of the words."""
        if not (words := terms(query)):
            return self._containing(db, query.strip(), limit, among), True
        parts = [_quoted(word) for word in telling(words) if word != words[-1]]
        parts.append(self._completed(db, words[-1]))
        for joint in (" AND ", " OR "):
            if found := self._scored(db, joint.join(parts), limit, among):
                return [key for key, _ in found], joint == " AND "
        return [], True

    def _completed(self, db: sqlite3.Connection, start: str) -> str:
        if len(start) < _SURE_PREFIX or " " in start:
            return f"{_quoted(start)}*"
        query = f"SELECT term FROM {self._words}_list WHERE term > ? AND term < ? LIMIT ?"
        rows = db.execute(query, (start, f"{start}\U0010ffff", _MOST_COMPLETIONS)).fetchall()
        # A star goes on from the stem, so with one "PRs" would find all that begins with "pr".
        first = _quoted(start) + ("*" if len(rows) == _MOST_COMPLETIONS else "")
        return f"({' OR '.join([first, *(_quoted(word) for (word,) in rows)])})"

    def _scored(
        self, db: sqlite3.Connection, expression: str, limit: int, among: Among
    ) -> list[tuple[int, float]]:
        query = (
            f"SELECT rowid, -bm25({self._stems}, {_TITLE_WEIGHT}, 1.0) AS score FROM {self._stems} "
            f"WHERE {self._stems} MATCH ? {_only(among)} ORDER BY score DESC LIMIT ?"
        )
        return db.execute(query, (expression, *among.values, limit)).fetchall()

    def _containing(
        self, db: sqlite3.Connection, signs: str, limit: int, among: Among
    ) -> list[int]:
        """For a query of punctuation or emoji alone, which the index has no words for."""
        if not signs.isprintable() or not signs:
            return []
        query = (
            f"SELECT rowid FROM {self._stems} WHERE instr(title || body, ?) {_only(among)} LIMIT ?"
        )
        return [key for (key,) in db.execute(query, (indexable(signs), *among.values, limit))]


def _quoted(word: str) -> str:
    return f'"{word}"'


def _only(among: Among) -> str:
    # Without the plus, the index would be asked once for each key.
    return among.query and f"AND +rowid IN ({among.query})"
