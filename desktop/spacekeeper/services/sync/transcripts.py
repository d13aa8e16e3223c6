"""Transcripts, for those who choose to share them. They are on the remote but in no history here.

Each is one file: a line about the job, and then its turns.
"""

import json
import re
from dataclasses import replace
from datetime import datetime

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.jobs import run_file
from spacekeeper.records.jobs.jobs import Job, Jobs, line_of, turn_from
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import TRANSCRIPTS
from spacekeeper.services.sync.state import State
from spacekeeper.store.core.git_tree import FILE, TreeFile
from spacekeeper.store.core.kinds import MEGABYTE
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.core.store import Store

_NAME = re.compile(r"(\w{1,64})\.jsonl", re.ASCII)
_ABOUT = ("title", "agent", "run", "added", "started", "state", "request", "outcome")
_LARGEST = 50 * MEGABYTE


class Transcripts:
    """The state keeps, for each job, the remote's hash and the signature of the file here."""

    def __init__(
        self, store: Store, contents: ContentsByHash, state: State, notices: list[str]
    ) -> None:
        self._store = store
        self._contents = contents
        self._known = state.transcripts
        self._notices = notices
        self._jobs = Jobs(store)
        self._sending: dict[str, list[str]] = {}

    def take(self, remote_tree: str | None) -> None:
        trees = self._contents.trees
        for name, _, file in trees.differences(None, trees.subfolder(remote_tree, TRANSCRIPTS)):
            found = _NAME.fullmatch(name)
            if found and file and self._known.get(found[1], [""])[0] != file.hash:
                try:
                    is_ours_longer = self._take(found[1], file)
                except (ValueError, KeyError, TypeError, RecursionError, SpaceError):
                    self._notices.append(f"{TRANSCRIPTS}/{name}: It is not a transcript.")
                    is_ours_longer = False
                signature = "" if is_ours_longer else self._signature(found[1])
                self._known[found[1]] = [file.hash, signature]

    def to_send(self) -> dict[str, TreeFile | None]:
        files = {}
        for job in self._jobs.list():
            if not run_file.is_shared(self._store, job.run):
                continue
            signature, known = self._signature(job.id), self._known.get(job.id, ["", ""])
            if job.state == "running" or signature in ("", known[1]):
                continue
            about = json.dumps({name: getattr(job, name) for name in _ABOUT}).encode()
            content = about + b"\n" + self._jobs.transcript_file(job.id).read_bytes()
            if len(content) > _LARGEST:
                self._notices.append(f"The transcript of “{job.title}” is over 50 MB, and stays.")
            elif (file := self._contents.add(content)) and file.hash != known[0]:
                files[f"{TRANSCRIPTS}/{job.id}.jsonl"] = file
                known = [file.hash]
            self._sending[job.id] = [known[0], signature]
        return dict(files)

    def note_sent(self) -> None:
        self._known.update(self._sending)

    def _signature(self, job_id: str) -> str:
        return disk.signature_of(self._jobs.transcript_file(job_id))

    def _take(self, job_id: str, file: TreeFile) -> bool:
        """Whether this machine has more of it than the remote."""
        if file.mode != FILE or self._contents.size(file) > _LARGEST:
            raise ValueError(job_id)
        mask = self._store.gate().mask
        first, *lines = (self._contents.read(file) or b"").splitlines()
        about = {name: mask(str(value)) for name, value in dict(json.loads(first)).items()}
        stored = [line_of(turn_from(line).masked(mask)) for line in lines]
        size = sum(turn_from(line).size for line in stored)
        with self._store.writing():
            job = self._jobs.find(job_id)
            if job and (job.size >= size or job.deleted_turns or job.is_waiting):
                return job.size > size
            self._jobs.write(self._jobs.transcript_file(job_id), b"\n".join([*stored, b""]))
            # The machine that ran it has read it for memories.
            self._jobs.save(replace(job or _job(job_id, about), size=size, read=size))
        return False


def _job(job_id: str, about: dict[str, str]) -> Job:
    added, started = (
        timestamp(datetime.fromisoformat(about[name] or about["added"]))
        for name in ("added", "started")
    )
    return Job(
        job_id,
        shorten(about["title"], 200),
        shorten(about["agent"], 80),
        about["run"] if is_safe(about["run"]) and about["run"].startswith("runs/") else "",
        added,
        0,
        "failed" if about["state"] == "failed" else "done",
        started=started,
        request=about["request"],
        outcome=about["outcome"],
        reading="done",
    )
