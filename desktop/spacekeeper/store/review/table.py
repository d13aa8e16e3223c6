"""The waiting proposals, in the cache."""

import re
import sqlite3
from dataclasses import replace
from functools import lru_cache

from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.review.proposal import DESCRIPTION, Proposal

_DESCRIPTION_PATH = re.compile(rf"proposals/[^/]+/{re.escape(DESCRIPTION)}")
_FOLDER = f"substr(proposals.path, 1, length(proposals.path) - {len(DESCRIPTION)})"
# A range of the index of paths, as "0" is the character after "/".
_LATER_JOBS = f"""
    SELECT count(*) FROM files
    WHERE files.path > {_FOLDER} || 'evidence/' AND files.path < {_FOLDER} || 'evidence0'
"""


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
    query = f"SELECT path, content, ({_LATER_JOBS}) FROM proposals {where} ORDER BY time, path"
    return [proposal for row in db.execute(query, values) if (proposal := _parsed(*row))]


def find(db: sqlite3.Connection, proposal_id: str) -> Proposal | None:
    return next(iter(select(db, "WHERE id = ?", proposal_id)), None)


@lru_cache(maxsize=4096)  # The window lists them after every change.
def _parsed(path: str, content: bytes, later_jobs: int) -> Proposal | None:
    proposal = Proposal.parse(path, content)
    return replace(proposal, later_jobs=later_jobs) if proposal else None
