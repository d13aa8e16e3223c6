"""The vectors of a space's texts, in a cache file of their own. Loading this loads numpy."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spacekeeper.base.text.corpus import Corpus

Floats = NDArray[np.float32]
DIMENSIONS = 384
_SCHEMA = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS means (corpus TEXT, key TEXT, mean BLOB, UNIQUE (corpus, key));
    CREATE TABLE IF NOT EXISTS tokens (key TEXT PRIMARY KEY, signs BLOB);
"""
# As if this many texts had a vector of zero, so that a handful do not cancel themselves out.
_PRIOR = 20


@dataclass
class Table:
    """A corpus's vectors as they were at one version."""

    version: str
    keys: dict[int, str]  # By number, for every entry.
    rows: dict[str, int]  # By key, for those that have a vector.
    matrix: Floats

    @cached_property
    def missing(self) -> list[int]:
        return list({key: n for n, key in self.keys.items() if key not in self.rows}.values())

    @cached_property
    def numbers(self) -> list[list[int]]:
        """By row, as two entries can have one text."""
        found: list[list[int]] = [[] for _ in self.rows]
        for number, key in self.keys.items():
            if key in self.rows:
                found[self.rows[key]].append(number)
        return found

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.matrix.sum(axis=0) / (len(self.rows) + _PRIOR), np.float32)

    @cached_property
    def distances(self) -> Floats:
        """Of each row from the centre."""
        squares = 1 - 2 * (self.matrix @ self.centre) + self.centre @ self.centre
        return np.asarray(np.sqrt(np.maximum(squares, 1e-6)), np.float32)


# They outlast a space's closing, as the MCP server opens it anew after a pause.
_tables: dict[tuple[Path, str], Table] = {}


class Vectors:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self._db = _connect(file)
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):
                raise
            file.unlink()
            self._db = _connect(file)

    def close(self) -> None:
        self._db.close()

    def table(self, corpus: Corpus) -> Table:
        """Reads only the vectors that are new since the last call, and drops those not needed."""
        db, old = self._db, _tables.get((self._file, corpus.name))
        (newest,) = db.execute("SELECT max(rowid) FROM means").fetchone()
        version = f"{corpus.version} {newest}"
        if old and old.version == version:
            return old
        keys, stored = dict(corpus.entries()), "SELECT key, rowid FROM means WHERE corpus = ?"
        known, wanted = dict(db.execute(stored, (corpus.name,))), set(keys.values())
        with db:
            for key in known.keys() - wanted:
                db.execute("DELETE FROM means WHERE rowid = ?", (known.pop(key),))
                db.execute("DELETE FROM tokens WHERE key = ?", (f"{corpus.name} {key}",))
        kept = {key: row for key, row in old.rows.items() if key in known} if old else {}
        new = json.dumps([rowid for key, rowid in known.items() if key not in kept])
        read = "SELECT key, mean FROM means WHERE rowid IN (SELECT value FROM json_each(?))"
        blobs = dict(db.execute(read, (new,)))
        matrix = np.frombuffer(b"".join(blobs.values()), np.float16).reshape(-1, DIMENSIONS)
        parts = [old.matrix[list(kept.values())]] if old else []
        rows = {key: row for row, key in enumerate((*kept, *blobs))}
        table = Table(version, keys, rows, np.concatenate([*parts, matrix], dtype=np.float32))
        _tables[self._file, corpus.name] = table
        return table

    def add(self, corpus: str, encoded: Sequence[tuple[str, Floats]]) -> None:
        """Each text's key, with a vector for each token, of which only the signs are kept."""
        with self._db as db:
            for key, tokens in encoded:
                mean, signs = unit_mean(tokens).astype(np.float16), np.packbits(tokens[1:-1] > 0)
                db.execute(
                    "INSERT OR IGNORE INTO means VALUES (?,?,?)", (corpus, key, mean.tobytes())
                )
                db.execute("REPLACE INTO tokens VALUES (?,?)", (f"{corpus} {key}", signs.tobytes()))

    def signs(self, corpus: str, key: str) -> bytes:
        found = self._db.execute("SELECT signs FROM tokens WHERE key = ?", (f"{corpus} {key}",))
        return next((bytes(signs) for (signs,) in found), b"") or bytes(DIMENSIONS // 8)


def unit_mean(tokens: Floats) -> Floats:
    mean = tokens.mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean), np.float32)


def _connect(file: Path) -> sqlite3.Connection:
    db = sqlite3.connect(file, 60)
    try:
        db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    return db
