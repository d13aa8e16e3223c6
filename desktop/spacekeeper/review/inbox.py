"""Deciding proposals."""

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spacekeeper.errors import SpaceError
from spacekeeper.review import table
from spacekeeper.review.proposal import Proposal
from spacekeeper.store.change import Change, Outcome
from spacekeeper.store.draft import Draft
from spacekeeper.store.paths import require_safe
from spacekeeper.store.replay import FileChange, Step, replay
from spacekeeper.store.store import Store
from spacekeeper.text.front_matter import Document
from spacekeeper.text.lines import counted

_REJECT = "proposal.reject"


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self) -> list[Proposal]:
        """Oldest first. An agent sees only its own, as nobody has allowed the others yet."""
        return [proposal for proposal in self.waiting() if self._may_see(proposal)]

    def waiting(self) -> builtins.list[Proposal]:
        return table.select(self._store.cache.db)

    def get(self, proposal_id: str) -> Proposal:
        for proposal in table.select(self._store.cache.db, "WHERE id = ?", proposal_id):
            if self._may_see(proposal):
                return proposal
        raise SpaceError("not_found", f"No proposal {proposal_id!r} is waiting.")

    def changes(self, proposal_id: str) -> builtins.list[FileChange]:
        """What applying it would do to today's files."""
        return self._replay(self.get(proposal_id), Draft(self._store))

    def is_stale(self, proposal: Proposal) -> bool:
        files = ((p.base, self._store.cache.file(p.source)) for p in proposal.planned if p.base)
        return any(file is None or file.hash != base for base, file in files)

    def apply(self, *proposal_ids: str) -> Outcome:
        return self._apply(proposal_ids, {})

    def apply_edited(self, proposal_id: str, contents: Mapping[str, bytes | None]) -> Outcome:
        """Apply with the person's own version of some files, which also settles their conflicts."""
        return self._apply([proposal_id], contents)

    def apply_with_text(self, proposal_id: str, text: str) -> Outcome:
        """Apply a proposal of one Markdown file, with `text` below its front matter."""
        self._store.actor.require_person("apply a proposal")
        self._store.gate().check(text, "The text")
        with self._store.writing():
            changes = self.changes(proposal_id)
            if len(changes) != 1 or changes[0].after is None or not text.strip():
                raise SpaceError(
                    "invalid", "This needs a text, and a proposal that writes one file."
                )
            edited = Document.parse(changes[0].after.decode()).with_text(text)
            return self.apply_edited(proposal_id, {changes[0].path: str(edited).encode()})

    def reject(self, *proposal_ids: str, note: str = "") -> Outcome:
        store = self._store
        store.actor.require_person("reject a proposal")
        with store.writing():
            proposals = self._get_all(proposal_ids)
            draft = Draft(store)
            for proposal in proposals:
                self._remove(proposal, draft)
            reason = f"Rejected {_named(proposals)}" + (f": {note}" if note else "")
            landed = store.apply(Change(store.actor, _REJECT, reason, draft.edits))
        return Outcome("applied", proposals[0].id, landed.revision if landed else None)

    def rejected(self) -> builtins.list[Proposal]:
        """Read from history, so a rejection that was undone no longer counts."""
        timeline, history = self._store.timeline, self._store.history
        found = (
            Proposal.parse(touch.path, history.content(touch.before))
            for revision in timeline.standing(_REJECT)
            for touch in timeline.touches(revision)
            if touch.before and table.is_description(touch.path)
        )
        return [proposal for proposal in found if proposal]

    def _apply(self, proposal_ids: Sequence[str], edited: Mapping[str, bytes | None]) -> Outcome:
        store = self._store
        store.actor.require_person("apply a proposal")
        with store.writing():
            proposals = self._get_all(proposal_ids)
            store.catch_up([file.source for proposal in proposals for file in proposal.planned])
            draft = Draft(store)
            for proposal in proposals:
                for change in self._replay(proposal, draft):
                    if change.conflict and change.path not in edited:
                        raise _conflict(proposal, change)
                    replace(change, after=edited.get(change.path, change.after)).make(draft)
                self._remove(proposal, draft)
            reason = f"{'Edited and applied' if edited else 'Applied'} {_named(proposals)}"
            landed = store.apply(Change(store.actor, "proposal.apply", reason, draft.edits))
        return Outcome("applied", proposals[0].summary.subject, landed.revision if landed else None)

    def _replay(self, proposal: Proposal, draft: Draft) -> builtins.list[FileChange]:
        *_, filed = self._store.timeline.versions(proposal.path)
        changes = []
        for planned in proposal.planned:
            require_safe(planned.path)
            content = None if planned.deletes else self._store.read(proposal.file_for(planned))
            step = Step(planned.source, planned.base, planned.path, content, planned.executable)
            changes.append(replay(self._store, draft, step, filed.revision))
        return changes

    def _get_all(self, proposal_ids: Sequence[str]) -> builtins.list[Proposal]:
        if not proposal_ids:
            raise SpaceError("invalid", "Name at least one proposal.")
        return [self.get(proposal_id) for proposal_id in dict.fromkeys(proposal_ids)]

    def _remove(self, proposal: Proposal, draft: Draft) -> None:
        for file in self._store.cache.files(proposal.folder):
            draft.delete(file.path)

    def _may_see(self, proposal: Proposal) -> bool:
        return self._store.actor.is_person or proposal.actor == str(self._store.actor)


def _named(proposals: Sequence[Proposal]) -> str:
    if len(proposals) > 1:
        return counted(len(proposals), "proposal")
    return f"“{proposals[0].title}” from {proposals[0].actor}"


def _conflict(proposal: Proposal, change: FileChange) -> SpaceError:
    return SpaceError(
        "conflict",
        f"{change.source} has changed in the same place since “{proposal.title}” was proposed. "
        "Edit the proposal to settle it, or reject it.",
    )
