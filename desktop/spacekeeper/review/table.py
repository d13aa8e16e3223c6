"""The waiting proposals, in the cache."""

import re
import sqlite3
from functools import lru_cache

from spacekeeper.review.proposal import DESCRIPTION, Proposal
from spacekeeper.store.cache import Tracked

_DESCRIPTION_PATH = re.compile(rf"proposals/[^/]+/{re.escape(DESCRIPTION)}")
# The window lists them after every change.
_parsed = lru_cache(maxsize=4096)(Proposal.parse)


def is_description(path: str) -> bool:
    return _DESCRIPTION_PATH.fullmatch(path) is not None


class ProposalTable:
    schema = """
        CREATE TABLE IF NOT EXISTS proposals (
            path TEXT PRIMARY KEY, id TEXT, time TEXT, content BLOB) WITHOUT ROWID;
        CREATE INDEX IF NOT EXISTS proposals_by_id ON proposals (id);
    """

    def wants(self, path: str) -> bool:
        return is_description(path)

    def add(self, db: sqlite3.Connection, file: Tracked, content: bytes, time: str) -> None:
        if proposal := Proposal.parse(file.path, content):
            row = (file.path, proposal.id, proposal.time, content)
            db.execute("INSERT INTO proposals VALUES (?, ?, ?, ?)", row)

    def remove(self, db: sqlite3.Connection, path: str) -> None:
        db.execute("DELETE FROM proposals WHERE path = ?", (path,))

    def clear(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM proposals")


def select(db: sqlite3.Connection, where: str = "", *values: str) -> list[Proposal]:
    rows = db.execute(f"SELECT path, content FROM proposals {where} ORDER BY time, path", values)
    return [proposal for row in rows if (proposal := _parsed(*row))]
