"""A round of the worker: receipts, jobs, skills' copies, and agents' own notes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.skills.skills import Skills
from spacekeeper.services.connect import installer, own_notes, project, registry
from spacekeeper.services.connect.capture import Capture
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.failures import recorded
from spacekeeper.services.connect.installer import skills_folder
from spacekeeper.services.connect.skill_copies import SkillCopies
from spacekeeper.services.connect.skill_state import skills_revision
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.services.sync.sync import Sync
from spacekeeper.store.core.claims import Claims
from spacekeeper.store.core.store import Store


class Rounds:
    def __init__(self, store: Store, skills: Skills, past_jobs: PastJobs) -> None:
        self._store = store
        self._skills = skills
        self._past_jobs = past_jobs
        self._jobs = Jobs(store)

    @contextmanager
    def run(self) -> Iterator[list[Connection]]:
        store = self._store
        if store.read_only:
            raise SpaceError("read_only", store.read_only)
        claims = Claims(store.root)
        store.catch_up()
        claims.drop_ended()
        connections = registry.with_hooks(store.root)
        events = {connection: self.take_in(connection) for connection in connections}
        # Before the skills are copied, so that the copies have what it brings.
        if starting := [connection for connection in events if "start" in events[connection]]:
            with recorded("record", starting):
                sync = Sync(store, self.refresh_skills)
                if (warning := sync.before_job()) and not sync.status().is_manual:
                    raise SpaceError("sync", warning)
        for connection, kinds in events.items():
            if kinds - {"tool"}:
                self.sync_skills(connection)
                self.look_at_notes(connection, proposes=False)
            # Any agent's start will do, since one whose hooks never run has no start of its own.
            if any({"start", "look"} & kinds for kinds in events.values()):
                with recorded("search", [connection]):
                    Capture(store, self._past_jobs, connection).take_missed()
        yield connections
        # After the reading, since the person's own words are better evidence for the same thing.
        for connection, kinds in events.items():
            if kinds - {"tool"}:
                self.look_at_notes(connection, proposes=True)

    def take_in(self, connection: Connection) -> set[str]:
        """Empty its queue, and answer with the kinds of event that were in it."""
        names = connection.queued()
        events = [event for event in map(connection.read, names) if event]
        capturing = Capture(self._store, self._past_jobs, connection)
        with recorded("search", [connection] if events else []):
            for event in events:
                if event["event"] == "start":
                    capturing.note_given(event)
            capturing.take_queued(events)
            capturing.take_unnamed(events)
        for name in names:
            connection.forget(name)
        if jobs := [event for event in events if event["event"] != "look"]:
            connection.write("active", at=jobs[-1]["time"])
        return {event["event"] for event in events}

    def look_at_notes(self, connection: Connection, *, proposes: bool) -> None:
        with recorded("notes", [connection]):
            folder = installer.connector_of(connection).notes()
            if folder is None:
                return
            notes = own_notes.OwnNotes(self._store, self._jobs, connection, folder)
            notes.leave_earlier_ones()
            if proposes and self._store.settings.switch("memory.save_after_job"):
                notes.propose_new_ones()

    def refresh_skills(self) -> None:
        for connection in registry.with_hooks(self._store.root):
            if connection.read("skills").get("revision") != skills_revision(self._store):
                self.sync_skills(connection)

    def sync_skills(self, connection: Connection) -> None:
        for step, work in (("skills", self._sync), ("configs", _upgrade), ("git", _hide)):
            with recorded(step, [connection]), self._store.writing():
                # It may have been disconnected while this waited for the lock.
                if connection.folder.is_dir() and connection.project.is_dir():
                    work(connection)

    def _sync(self, connection: Connection) -> None:
        sharing = project.sharing_skills(connection)
        if any(other.space != connection.space for other in sharing):
            message = f"{skills_folder(connection)} also holds the skills of another space."
            raise SpaceError("copy_refused", message)
        # Where agents share the folder, the edits are those of the last one at work.
        author = max([connection, *sharing], key=lambda each: each.read("active").get("at", 0))
        folder, run = skills_folder(connection), self._last_run(author)
        copies = SkillCopies(self._store, self._skills, folder, author.agent, run)
        wanted = copies.wanted(connection.project)
        new = [
            n for n in wanted if n not in copies.folder.copies and not copies.folder.is_foreign(n)
        ]
        try:
            if new:
                # A failure shows in the step below, and must not keep a withdrawn skill in place.
                with suppress(SpaceError):
                    project.keep_out_of_git(connection.project, [folder / name for name in new])
            copies.sync(wanted)
        finally:
            left = sorted(filter(copies.folder.is_left_over, copies.folder.copies))
            names = sorted(copies.folder.copies.keys() - left)
            facts = {"names": names, "skipped": sorted(set(wanted) - set(names)), "left": left}
            for each in sharing:
                each.write("skills", revision=skills_revision(self._store), **facts)
        if copies.refusals:
            raise SpaceError("copy_refused", " ".join(copies.refusals))

    def _last_run(self, connection: Connection) -> str:
        """The run file of the job that the connection's last hook belongs to, if it is in."""
        capture = connection.read("capture")
        is_latest = capture.get("time", 0) >= connection.read("active").get("at", 0)
        return str(capture.get("run", "")) if is_latest else ""


def _upgrade(connection: Connection) -> None:
    with registry.lock():
        installer.upgrade(Connection(connection.folder))


def _hide(connection: Connection) -> None:
    project.keep_out_of_git(connection.project)
    project.require_no_overlooked_edits(Connection(connection.folder))
