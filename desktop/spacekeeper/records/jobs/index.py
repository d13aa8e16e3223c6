"""An index of the stored transcripts and the receipts. It is cache: the files decide."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.system.disk import signatures_in
from spacekeeper.base.text.corpus import Corpus
from spacekeeper.base.text.lines import cut
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.jobs import Jobs, turn_from
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.full_text import FullText

Result = TypeVar("Result")
_PASSAGE = 1500
# What was injected repeats the space as it was, and tool output is bulky and nobody's word.
SPOKEN = ("person", "assistant")
_MOST_PASSAGES = 20_000
_TEXT = FullText("passage")
_PRAGMAS = "PRAGMA secure_delete = ON; PRAGMA cache_size = -32000;"
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS sources (
        kind TEXT, key TEXT, signature TEXT, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS passages (
        number INTEGER PRIMARY KEY, job TEXT, turn INT, offset INT, start INT, end INT);
    CREATE INDEX IF NOT EXISTS passages_by_job ON passages (job);
    CREATE TABLE IF NOT EXISTS uses (key TEXT, call INT, identity TEXT, how TEXT, time TEXT);
    CREATE INDEX IF NOT EXISTS uses_by_key ON uses (key);
    CREATE INDEX IF NOT EXISTS uses_by_identity ON uses (identity);
    {_TEXT.schema}
"""


class JobPassage(NamedTuple):
    job: str
    turn: int  # From 1.
    offset: int  # Of the turn's line in the stored transcript.
    start: int  # In the turn's text.
    end: int


class Index:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store, self._jobs = store, jobs
        self._receipts = receipts.folder_of(store)

    def search(self, query: str, *, as_typed: bool = False) -> list[JobPassage]:
        """Each job's best passage, best first."""

        def find(db: sqlite3.Connection) -> list[JobPassage]:
            self._follow_transcripts(db)
            if as_typed:
                numbers = _TEXT.search_as_typed(db, query, _MOST_PASSAGES)
            else:
                by_words = _TEXT.scored(db, query, _MOST_PASSAGES)
                numbers = self._store.wiring.rank(_corpus(db), query, by_words, _MOST_PASSAGES)
            best: dict[str, JobPassage] = {}
            select = "SELECT job, turn, offset, start, end FROM passages WHERE number = ?"
            for number in numbers:
                passage = JobPassage(*db.execute(select, (number,)).fetchone())
                best.setdefault(passage.job, passage)
            return list(best.values())

        return self._with_db(find)

    @contextmanager
    def corpus(self) -> Iterator[Corpus]:
        """In no transaction, as encoding it can take minutes."""
        self._with_db(self._follow_transcripts)
        with closing(sqlite3.connect(self._jobs.index_file, 120)) as db:
            yield _corpus(db)

    def uses(self, identity: str) -> list[tuple[str, int, str, str]]:
        """The key, call, manner and time of each use, latest first."""

        def find(db: sqlite3.Connection) -> list[tuple[str, int, str, str]]:
            self._follow_receipts(db)
            query = "SELECT key, call, how, time FROM uses WHERE identity = ? ORDER BY time DESC"
            return db.execute(query, (identity,)).fetchall()

        return self._with_db(find)

    def asked_for(self) -> list[tuple[str, str, int]]:
        """The identity, key and call of all that jobs have loaded or fetched."""

        def find(db: sqlite3.Connection) -> list[tuple[str, str, int]]:
            self._follow_receipts(db)
            query = "SELECT DISTINCT identity, key, call FROM uses WHERE how IN (?, ?)"
            return db.execute(query, (receipts.LOADED, receipts.FETCHED)).fetchall()

        return self._with_db(find)

    def follow(self) -> None:
        """Do now what the next search would have to. If this fails, that search says why."""
        with suppress(sqlite3.OperationalError):
            self._with_db(self._follow_receipts)
            self._with_db(self._follow_transcripts)

    def purge(self) -> None:
        """Leave no word of a deleted transcript in the file."""

        def merge(db: sqlite3.Connection) -> None:
            self._follow_transcripts(db)
            for table in ("passage_stems", "passage_words"):
                db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

        if self._jobs.index_file.exists():
            self._with_db(merge)

    def _follow_receipts(self, db: sqlite3.Connection) -> None:
        for key in _changed(db, "receipts", self._receipts):
            db.execute("DELETE FROM uses WHERE key = ?", (key,))
            lines = receipts.lines_in(self._receipts / f"{key}.jsonl")
            rows = ((key, line.call, line.identity, line.how, line.time) for line in lines)
            db.executemany("INSERT INTO uses VALUES (?, ?, ?, ?, ?)", rows)

    def _follow_transcripts(self, db: sqlite3.Connection) -> None:
        for job_id in _changed(db, "transcript", self._jobs.transcripts):
            query = "SELECT number FROM passages WHERE job = ?"
            for (number,) in db.execute(query, (job_id,)).fetchall():
                _TEXT.remove(db, number)
            db.execute("DELETE FROM passages WHERE job = ?", (job_id,))
            job = self._jobs.find(job_id)
            title = job.title if job and not job.deleted_turns else ""
            for passage, text in _passages(job_id, self._jobs.transcript_file(job_id)):
                added = db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", passage)
                _TEXT.add(db, added.lastrowid or 0, title if title in text else "", text)

    def _with_db(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        try:
            return self._in_transaction(work)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            self._jobs.index_file.unlink(missing_ok=True)
            return self._in_transaction(work)

    def _in_transaction(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        self._jobs.index_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._jobs.index_file.exists():
            self._jobs.index_file.touch(0o600)
        self._jobs.index_file.chmod(0o600)
        with closing(sqlite3.connect(self._jobs.index_file, 120, isolation_level=None)) as db, db:
            db.executescript(f"{_PRAGMAS} BEGIN IMMEDIATE; {_SCHEMA}")
            return work(db)


def searched_text(turn: Turn) -> str:
    said = turn.text if turn.speaker in SPOKEN else command_of(turn)
    return "\n".join([said, *turn.files]).strip()


def command_of(turn: Turn) -> str:
    """Not one of our own program's, which repeats the space."""
    return turn.command if turn.speaker == "tool" else ""


def _corpus(db: sqlite3.Connection) -> Corpus:
    """The latest passages. Older ones are found by their words alone."""
    keyed = "SELECT number, job || ' ' || offset || ' ' || start || ' ' || end FROM passages"

    def text(number: int) -> tuple[str, str] | None:
        row = db.execute(f"{keyed} WHERE number = ?", (number,)).fetchone()
        return row and (row[1], _TEXT.body(db, number))

    state = db.execute(
        "SELECT group_concat(signature), (SELECT total(number + end) FROM passages) "
        "FROM sources WHERE kind = 'transcript'"
    )
    latest = f"{keyed} ORDER BY number DESC LIMIT {_MOST_PASSAGES}"
    return Corpus("jobs", str(state.fetchone()), lambda: db.execute(latest).fetchall(), text)


def _changed(db: sqlite3.Connection, kind: str, folder: Path) -> list[str]:
    """The files that are new, altered or gone since they were last asked for."""
    known = dict(db.execute("SELECT key, signature FROM sources WHERE kind = ?", (kind,)))
    found = signatures_in(folder, ".jsonl")
    gone = known.keys() - found.keys()
    altered = [key for key, now in found.items() if not now or now != known.get(key)]
    db.executemany("DELETE FROM sources WHERE kind = ? AND key = ?", ((kind, k) for k in gone))
    db.executemany("REPLACE INTO sources VALUES (?, ?, ?)", ((kind, k, found[k]) for k in altered))
    return [*gone, *altered]


def _passages(job_id: str, file: Path) -> Iterator[tuple[JobPassage, str]]:
    try:
        lines = file.open("rb")
    except FileNotFoundError:
        return
    with lines:
        offset = 0
        for number, line in enumerate(lines, 1):
            text, start = searched_text(turn_from(line)), 0
            while start < len(text):
                end = cut(text, start, _PASSAGE)
                yield JobPassage(job_id, number, offset, start, end), text[start:end]
                start = end
            offset += len(line)
