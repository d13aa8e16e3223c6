"""What belongs to a job from a person's own terminal, and so stays on this machine."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line
from spacekeeper.records.jobs import receipt_file, run_file
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.store.core.actors import PERSONAL, is_of_this_account
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.paths import below
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import DESCRIPTION, Proposal

_RUN = re.compile(rb"runs/(?:\d{4}-\d\d[-\d]*/)?\d{4}-\d\d-\d\d-[-\w\x80-\xff]+\.md")
_MESSAGE = re.compile(r"threads/[^/]+/messages/.+")
_LAST_VERSIONS = """
    SELECT path, coalesce(after, before), max(number) FROM touches
    WHERE path > ? AND path < ? GROUP BY path
"""


class Privacy:
    """What cannot be shown to be the team's is private."""

    def __init__(self, store: Store, is_on_remote: Callable[[str], object]) -> None:
        self._store = store
        self._is_on_remote = is_on_remote
        self._kept_folders: dict[str, bool] = {}

    def keeps(self, path: str) -> bool:
        """Whether the file stays here. One that is gone is judged as it last was."""
        top, name, inside = (*path.split("/", 2), "", "")[:3]
        if top == "runs":
            return self._keeps_run(path)
        if top == "proposals" and inside:
            is_evidence = inside.startswith("evidence/") and not self._is_on_remote(path)
            if is_evidence and not run_file.is_shared(self._store, self._last(path).get("job")):
                return True
            return self._keeps_proposal(f"{top}/{name}")
        if _MESSAGE.fullmatch(path) and not self._is_on_remote(path):
            return self._is_card_of_kept(self._last(path).get("about"))
        return False

    def keeps_reason(self, revision: Revision) -> bool:
        """An agent words a skill's reason itself, from its job. An undo repeats the reason."""
        if self._is_named_in(revision.reason):
            return True
        seen = set()  # What arrives by sync can say anything, a circle of undos too.
        while revision.undoes and revision.change not in seen:
            seen.add(revision.change)
            revision = self._store.timeline.of_change(revision.undoes) or revision
        return revision.actor_id == PERSONAL and revision.action.startswith("skill.")

    def _is_named_in(self, reason: str) -> bool:
        """Whether a Change's reason quotes the title of a private job, or of an excluded one."""
        if self.without_titles(reason.encode()) != reason.encode():
            return True
        return "“" in reason and any(f"“{title}”" in reason for title in self._titles)

    def without_titles(self, content: bytes) -> bytes:
        """With each private run file under a name that does not hold its job's title."""

        def renamed(found: re.Match[bytes]) -> bytes:
            return self.untitled_name(decode_exactly(found[0])).encode() or found[0]

        return _RUN.sub(renamed, content) if self.titled_runs else content

    def untitled_name(self, run: str) -> str:
        """Empty unless it is among `titled_runs`."""
        if run not in self.titled_runs:
            return ""
        return run_file.untitled(run, self._last(run).get("job"))

    @cached_property
    def titled_runs(self) -> set[str]:
        """The private run files, past ones too, that are named after their jobs' titles."""
        return {
            run
            for run in self._runs
            if not (run_file.is_untitled(run) or self._is_on_remote(run)) and self._keeps_run(run)
        }

    def _keeps_run(self, path: str) -> bool:
        job = run_file.facts(self._store, self._runs[path]).job if path in self._runs else ""
        if job not in self._jobs:  # It was excluded, so only its removal is left to send.
            return bool(job) and not self._is_on_remote(path)
        return not self._jobs[job]

    def _keeps_proposal(self, folder: str) -> bool:
        if folder not in self._kept_folders:
            path = f"{folder}/{DESCRIPTION}"
            is_kept = not self._is_on_remote(path) and self._is_personal(self._proposal(path))
            self._kept_folders[folder] = is_kept
        return self._kept_folders[folder]

    def _is_personal(self, proposal: Proposal | None) -> bool:
        if proposal is None:
            return True
        copied = (planned.source for planned in proposal.planned if planned.base)
        gone = [p for p in copied if not (self._store.cache.file(p) or self._is_on_remote(p))]
        # A conflict can wait unsent after a fetch, and a teammate's deletion hides nothing of it.
        is_conflict = proposal.action == "sync.conflict"
        if not all(is_conflict and self._was_removed_elsewhere(path) for path in gone):
            return True  # It holds a copy of what was taken out of the space.
        kind, _, name = proposal.actor.partition(":")
        evidence = proposal.summary.evidence
        if evidence.job.startswith("runs/"):
            if not run_file.is_shared(self._store, evidence.job):
                return True
            # It may have been found in one job, with its evidence from another.
            own = one_line(self._last(evidence.job).get("name"))
            return self._is_named_in(proposal.reason.replace(f"“{own}”", ""))
        is_of_no_job = evidence.speaker == "document" or proposal.action.startswith("sync.")
        if kind != "agent" or proposal.thread or is_of_no_job:
            return False
        if call := self._calls.get(proposal.id):
            return call not in self._shared_calls
        return proposal.is_personal or name in CONNECTABLE

    def _was_removed_elsewhere(self, path: str) -> bool:
        """A revision is named after its first commit, which history has if it was made here."""
        last = next(self._store.timeline.versions(path), None)
        if last is None or is_of_this_account(last.revision.actor, last.revision.actor_id):
            return False
        return not self._store.history.has(last.revision.revision)

    def _is_card_of_kept(self, proposal_id: str) -> bool:
        query = "SELECT path FROM proposals WHERE id = ?"
        paths = self._store.cache.db.execute(query, (proposal_id,)).fetchall()
        return any(self.keeps(path) for (path,) in paths)

    def _proposal(self, path: str) -> Proposal | None:
        return Proposal.parse(path, self._last_content(path))

    def _last(self, path: str) -> Document:
        return Document.parse(decode_exactly(self._last_content(path)))

    def _last_content(self, path: str) -> bytes:
        version = next(self._store.timeline.versions(path), None)
        content_hash = version and (version.touch.after or version.touch.before)
        return self._store.history.content(content_hash) if content_hash else b""

    @cached_property
    def _runs(self) -> Mapping[str, str]:
        """The hash of every run file that history has had, as it last was."""
        rows = self._store.cache.db.execute(_LAST_VERSIONS, below("runs"))
        return {path: content_hash for path, content_hash, _ in rows}

    @cached_property
    def _jobs(self) -> Mapping[str, bool]:
        """Whether each job that has a run file today is shared."""
        found = (run_file.facts(self._store, file.hash) for file in self._store.cache.files("runs"))
        return {facts.job: facts.is_shared for facts in found if facts.job}

    @cached_property
    def _titles(self) -> set[str]:
        store = self._store
        query = "SELECT path, after FROM touches WHERE path > ? AND path < ? AND after NOT NULL"
        versions = store.cache.db.execute(query, below("runs")).fetchall()
        facts = (run_file.facts(store, content_hash) for _, content_hash in versions)
        return {
            one_line(fact.title) for fact in facts if fact.title and not self._jobs.get(fact.job)
        }

    @cached_property
    def _calls(self) -> Mapping[str, str]:
        return receipt_file.proposing_calls(self._store)

    @cached_property
    def _shared_calls(self) -> set[str]:
        jobs = (job for job in Jobs(self._store).list() if self._jobs.get(job.id))
        return {call for job in jobs for call in job.calls}
