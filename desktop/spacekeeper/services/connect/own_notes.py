"""The notes that an agent saves in its own memory for a connected project, only ever read."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.adapters.agents.connector import NotesFolder
from spacekeeper.adapters.importers.items import fingerprint
from spacekeeper.adapters.importers.sources import SourceFile, read_source
from spacekeeper.base.system.state_files import read_state
from spacekeeper.records.jobs import run_file, shared_projects
from spacekeeper.records.jobs.exclusions import Exclusions, project_over
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory.import_preview import (
    ImportCandidate,
    ImportPreview,
    SkippedItem,
    candidates,
)
from spacekeeper.services.connect import registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.notes import NoteProposer
from spacekeeper.store.core.store import Store

_LOSS = "It listed which of an agent's own notes had been seen, so some may be proposed again."


class _Note(NamedTuple):
    key: str  # The same for each version of a topic file.
    version: str
    content: ImportCandidate | SkippedItem


class OwnNotes:
    """One connection's view of the folder, which other worktrees and projects may share."""

    def __init__(
        self, store: Store, jobs: Jobs, connection: Connection, folder: NotesFolder
    ) -> None:
        self._store = store
        self._jobs = jobs
        self._connection = connection
        self._folder = folder
        self._state = jobs.folder / f"{registry.name_for('notes', self._folder.path).name}.json"

    def leave_earlier_ones(self) -> None:
        """Once for each folder: what it held before the connection is left to Import."""
        if self._connection.read("notes").get("folder") == str(self._folder.path):
            return
        with self._store.writing():
            seen = self._seen()
            for file, modified in self._files():
                # The lines of a list have no dates of their own.
                is_list = not all(item.has_identity for item in file.contents.items)
                if is_list or modified < self._connection.record["since"]:
                    seen |= {note.key: note.version for note in self._notes_in(file)}
            self._save(seen)
        self._connection.write("notes", folder=str(self._folder.path))

    def propose_new_ones(self) -> None:
        for file, modified in self._files():
            notes = self._notes_in(file)
            if _unseen(notes, self._seen()):
                with (homes := Homes(self._store)).locked():
                    self._take(homes, file, modified, notes)

    def _take(self, homes: Homes, file: SourceFile, modified: float, notes: list[_Note]) -> None:
        found = re.search(self._folder.session_pattern, file.text)
        origin = found[1] if found else ""
        jobs, seen = self._its_jobs(), self._seen()
        job = _writer(jobs, file.path, modified, origin)
        if self._is_left_out(modified, origin, is_of_a_job=job is not None):
            self._save(seen | {note.key: note.version for note in notes})
            return
        job = job or self._likely_writer(jobs, modified, origin)
        if job is None:
            return  # Its job may yet come in.
        proposer = NoteProposer(homes, self._jobs, job, PROGRAMS[job.agent].title)
        for note in _unseen(notes, seen):
            if isinstance(note.content, SkippedItem):
                proposer.refuse(note.content.source, note.content.reason)
            else:
                proposer.file(note.content, {each.version for each in notes})
            seen[note.key] = note.version
            self._save(seen)

    def _is_left_out(self, modified: float, origin: str, *, is_of_a_job: bool) -> bool:
        """What an excluded job saved is excluded with it."""
        connection, exclusions = self._connection, Exclusions.of(self._store)
        if project_over(exclusions.projects, str(connection.project)):
            return True
        if is_of_a_job:
            return False
        is_named = id_of(connection.agent, origin) in exclusions.jobs
        return is_named or modified <= connection.read("excluded").get("time", 0)

    def _likely_writer(self, jobs: list[Job], modified: float, origin: str) -> Job | None:
        """An agent may also save notes in the background, which no transcript shows."""
        if not jobs:
            return None
        job, store = jobs[0], self._store
        is_older = modified < datetime.fromisoformat(job.time).timestamp()
        is_of_ours = any(each.session == origin for each in jobs) if origin else not is_older
        if self._folder.is_for_all_projects and not is_of_ours:
            return None
        # A proposal travels with its job, so a guess must not fall on one that was shared singly.
        is_project_shared = project_over(shared_projects.load(store), job.project)
        return None if run_file.is_shared(store, job.run) and not is_project_shared else job

    def _its_jobs(self) -> list[Job]:
        """The one that was last at work comes first."""
        project, last = self._connection.project, self._connection.read("capture").get("job")
        agent = self._connection.agent
        jobs = (j for j in self._jobs.list() if j.agent == agent and Path(j.project) == project)
        return sorted(jobs, key=lambda job: (job.id == last, job.updated), reverse=True)

    def _files(self) -> Iterator[tuple[SourceFile, float]]:
        for file in read_source(self._folder.path) if any(self._folder.path.glob("*.md")) else ():
            with suppress(FileNotFoundError):
                if file.path.suffix.lower() == ".md":
                    yield file, file.path.stat().st_mtime

    def _notes_in(self, file: SourceFile) -> list[_Note]:
        rest = ImportPreview()
        notes = [
            _Note(
                fingerprint(note.source) if note.item.has_identity else note.version,
                note.version,
                note,
            )
            for note in candidates(file, self._store.gate(), rest)
        ]
        return notes + [_Note(fingerprint(s.source), s.reason, s) for s in rest.skipped]

    def _seen(self) -> dict[str, str]:
        return read_state(self._state, lambda stored: dict(stored.items()), _LOSS) or {}

    def _save(self, seen: dict[str, str]) -> None:
        if seen:
            self._jobs.write(self._state, json.dumps(seen).encode())


def _unseen(notes: list[_Note], seen: dict[str, str]) -> list[_Note]:
    """A note that has only moved to another file is not new."""
    versions = set(seen.values())
    return [
        note
        for note in notes
        if seen.get(note.key) != note.version
        if note.key in seen or isinstance(note.content, SkippedItem) or note.version not in versions
    ]


def _writer(jobs: list[Job], file: Path, modified: float, origin: str) -> Job | None:
    """A job that had ended by then wrote an earlier version at most."""
    for job in jobs:
        if datetime.fromisoformat(job.updated or job.added).timestamp() < int(modified):
            continue
        if (origin and job.session == origin) or file in (Path(job.project, f) for f in job.files):
            return job
    return None
