"""Taking in a connection's jobs: those that its hooks queued, and those that they missed."""

from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.adapters.agents.history import earlier_jobs
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.log import explained
from spacekeeper.base.system.repositories import with_worktrees
from spacekeeper.records.jobs import receipts
from spacekeeper.records.shares.acknowledgements import acknowledge
from spacekeeper.services.connect import registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.job_notes import forget_old_jobs
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.store.core.store import Store


class Capture:
    def __init__(self, store: Store, past_jobs: PastJobs, connection: Connection) -> None:
        self._store = store
        self._past_jobs = past_jobs
        self._connection = connection
        self._has_failed = False

    def note_given(self, event: dict[str, Any]) -> None:
        if session := event["session"]:
            skills = [f"skills/{name}" for name in self._connection.read("skills").get("names", ())]
            paths, agent = [*event["given"], *skills], self._connection.agent
            receipts.note(self._store, agent, session, receipts.GIVEN, paths, at=event["at"])
            listed = event.get("listed", ())
            receipts.note(self._store, agent, session, receipts.LISTED, listed, at=event["at"])
        forget_old_jobs(self._connection)
        acknowledge(self._store, self._connection.agent, event["given"], event["at"])

    def take_queued(self, events: list[dict[str, Any]]) -> None:
        for path in dict.fromkeys(Path(e["transcript"]) for e in events if e.get("transcript")):
            turns = [e for e in events if e["event"] == "turn" and e["transcript"] == str(path)]
            # An agent that is closed before its first prompt names a file that it never wrote.
            if turns or path.exists():
                self._take(path, "")

    def take_missed(self) -> None:
        """Whatever has changed since the last look, unless it is older than the connection."""
        connection = self._connection
        seen = connection.read("seen").get("jobs", {})
        nearer = [
            other.project
            for other in registry.every()
            if other.agent == connection.agent and other.project != connection.project
            if any(map(other.project.is_relative_to, with_worktrees(connection.project)))
        ]
        # A connected project inside this one, or a connected worktree, keeps its jobs to itself.
        home = PROGRAMS[connection.agent].home
        theirs = {job.session for inner in nearer for job in home.earlier_jobs(inner)}
        now = {}
        for job in earlier_jobs(connection.project, [connection.agent]):
            if job.modified >= connection.record["since"] and job.session not in theirs:
                state = [job.modified, job.size]
                if seen.get(job.session) == state or self._take(job.path, job.session):
                    now[job.session] = state
        connection.write("seen", jobs=now)

    def _take(self, path: Path, session: str) -> bool:
        connection = self._connection
        try:
            job = self._past_jobs.capture(open_transcript(path, session), connection.project)
        except Exception as error:
            failure = explained(error, "worker, capture")
            if failure.code == "empty_transcript":
                return True
            self._fail(failure)
            return False
        if job:
            connection.write("capture", job=job.id, run=job.run)
        else:
            connection.write("excluded")
        if not self._has_failed:
            connection.succeed("capture")
        return True

    def _fail(self, failure: SpaceError) -> None:
        self._has_failed = True
        message = self._store.gate().mask(f"A job was not captured. {failure.message}")
        self._connection.fail("capture", failure.code, message)
