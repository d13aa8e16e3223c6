"""Deciding proposals."""

import builtins
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import counted
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.paths import require_safe
from spacekeeper.store.core.replay import (
    FileChange,
    ReplayedFile,
    following_renames,
    merge_contents,
    replay,
)
from spacekeeper.store.core.rules import skill_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table
from spacekeeper.store.review.choices import ChoiceList, edited, file_named, state_of
from spacekeeper.store.review.evidence import later_evidence
from spacekeeper.store.review.order import ranked
from spacekeeper.store.review.proposal import Evidence, Proposal

REJECT, MOVE = "proposal.reject", "proposal.move"
# By kind, where applying is a deed with a name of its own: its action, and its reason.
_OWN_DEEDS = {
    "learning": ("learning.promote", "Promoted to team memory: {0.text}"),
    "decision": ("decision.record", "Decided: {0.text}"),
    "member": ("member.add", "Added {0.title} to the team"),
}


class Inbox:
    def __init__(
        self, store: Store, settle_skills: Callable[[Proposal, Sequence[FileChange], Draft], None]
    ) -> None:
        """`settle_skills` adds what a proposal may not hold itself, or refuses the result."""
        self._store = store
        self._settle_skills = settle_skills
        # By kind: told of a decision just before it lands, and may add to its Change or refuse it.
        self.on_decision: dict[str, Callable[[Proposal, bool, Draft], None]] = {}

    def list(self) -> list[Proposal]:
        """Best first. An agent sees only its own, as nobody has allowed the others yet."""
        return ranked(proposal for proposal in self.waiting() if self._may_see(proposal))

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

    def review(self, proposal_id: str) -> ChoiceList:
        """Its changes as numbered choices. Pass its `state` back as `seen` when applying."""
        return ChoiceList.of(self.changes(proposal_id))

    def disputed(self, proposal_id: str, review: ChoiceList) -> set[int]:
        """Of the choices in files with a conflict, those that would replace a newer edit."""
        proposal, store, clean = self.get(proposal_id), self._store, []
        for planned, change in zip(proposal.planned, review.changes, strict=True):
            if change.conflict and planned.base and not planned.deletes and change.before:
                # With the sides swapped, today's text wins wherever they meet.
                sides = (
                    store.history.content(planned.base),
                    store.read(proposal.file_for(planned)),
                )
                after, _ = merge_contents(change.path, *sides, change.before)
                clean.append(replace(change, after=after))
        agreed = {choice.identity for choice in ChoiceList.of(clean).choices}
        return {c.number for c in review.choices if c.conflict and c.identity not in agreed}

    def apply(self, *proposal_ids: str, seen: str | None = None) -> Outcome:
        return self._apply(proposal_ids, "Applied", lambda changes: changes, seen)

    def apply_hunks(
        self, proposal_id: str, numbers: Collection[int], *, seen: str | None = None
    ) -> Outcome:
        """Apply the choices of these numbers, and drop the rest of the proposal."""
        return self._apply(
            [proposal_id],
            "Applied part of",
            lambda changes: ChoiceList.of(changes).only(numbers),
            seen,
        )

    def apply_edited(
        self, proposal_id: str, contents: Mapping[str, bytes | None], *, seen: str | None = None
    ) -> Outcome:
        """Apply with the person's own version of some files, which also settles their conflicts."""

        verb = "Edited and applied" if contents else "Applied"
        return self._apply([proposal_id], verb, lambda changes: edited(changes, contents), seen)

    def apply_chosen(
        self,
        proposal_id: str,
        numbers: Collection[int],
        contents: Mapping[str, bytes],
        *,
        seen: str,
    ) -> Outcome:
        """Apply these choices, and the person's own version of some files.

        Having seen a conflict, choosing among its hunks settles it.
        """
        is_part = len(numbers) < len(self.review(proposal_id).choices)
        verb = "Edited and applied" if contents else "Applied part of" if is_part else "Applied"
        return self._apply(
            [proposal_id],
            verb,
            lambda changes: ChoiceList.of(changes).chosen(numbers, contents),
            seen,
        )

    def apply_taking(
        self, proposal_id: str, paths: Collection[str], *, seen: str | None = None
    ) -> Outcome:
        """Apply, settling the conflicts in these files with the proposal's side."""

        def take(changes: Sequence[FileChange]) -> Sequence[FileChange]:
            taken = {file_named(changes, path).path for path in paths}
            return [replace(c, conflict=c.conflict and c.path not in taken) for c in changes]

        return self._apply([proposal_id], "Applied", take, seen)

    def apply_with_text(
        self, proposal_id: str, text: str, *, file: str = "", seen: str | None = None
    ) -> Outcome:
        """`text` is the whole of a skill's file, and otherwise what is below the front matter."""
        self._store.actor.require_person("apply a proposal")
        self._store.gate().check(text, "The text")
        with self._store.writing():
            changes = self._fresh_changes(self.get(proposal_id))
            if not text.strip() or not (file or len(changes) == 1):
                raise SpaceError("invalid", "This needs a text, and the one file that it is for.")
            change = file_named(changes, file) if file else changes[0]
            if not skill_of(change.path):
                if change.after is None:
                    raise SpaceError("invalid", f"This proposal writes no text to {change.path}.")
                text = str(Document.parse(change.after.decode()).with_text(text))
            return self.apply_edited(proposal_id, {change.path: text.encode()}, seen=seen)

    def reject(self, *proposal_ids: str, note: str = "") -> Outcome:
        store = self._store
        store.actor.require_person("reject a proposal")
        with store.writing():
            proposals = self._get_all(proposal_ids)
            self._catch_up([proposal for proposal in proposals if not proposal.planned])
            draft = Draft(store)
            for proposal in proposals:
                self._decide(proposal, False, draft)
            reason = f"Rejected {_named(proposals)}" + (f": {note}" if note else "")
            landed = store.apply(Change(store.actor, REJECT, reason, draft.edits))
        return Outcome("applied", proposals[0].id, landed.revision if landed else None)

    def clear(self, *proposal_ids: str) -> Outcome:
        """Take proposals away without rejecting them, so that no reader learns from it."""
        store = self._store
        store.actor.require_person("clear a proposal")
        with store.writing():
            proposals, draft = self._get_all(proposal_ids), Draft(store)
            for proposal in proposals:
                self._decide(proposal, False, draft)
            reason = f"Cleared {_named(proposals)}, overtaken by later changes"
            landed = store.apply(Change(store.actor, "proposal.clear", reason, draft.edits))
        return Outcome("applied", proposals[0].id, landed.revision if landed else None)

    def later_evidence(self, proposal: Proposal) -> builtins.list[Evidence]:
        return later_evidence(self._store, proposal)

    def rejected(self) -> builtins.list[Proposal]:
        return rejected_in(self._store)

    def _apply(
        self,
        proposal_ids: Sequence[str],
        verb: str,
        choose: Callable[[Sequence[FileChange]], Sequence[FileChange]],
        seen: str | None,
    ) -> Outcome:
        store = self._store
        store.actor.require_person("apply a proposal")
        with store.writing():
            proposals = self._get_all(proposal_ids)
            self._catch_up(proposals)
            draft = Draft(store)
            for proposal in proposals:
                changes = self._replay(proposal, draft)
                if seen not in (None, state_of(changes)):
                    message = f"“{proposal.title}” has changed since it was shown. Look again."
                    raise SpaceError("conflict", message)
                chosen = choose(changes)
                for change in chosen:
                    if change.conflict:
                        raise _conflict(proposal, change)
                    change.make(draft)
                if any(skill_of(change.path) for change in chosen):
                    self._settle_skills(proposal, chosen, draft)
                self._decide(proposal, True, draft)
            action, reason = "proposal.apply", f"{verb} {_named(proposals)}{_why(proposals)}"
            if len(proposals) == 1 and (deed := _OWN_DEEDS.get(proposals[0].kind)):
                action, reason = deed[0], deed[1].format(proposals[0])
            landed = store.apply(Change(store.actor, action, reason, draft.edits))
        return Outcome("applied", proposals[0].summary.subject, landed.revision if landed else None)

    def _fresh_changes(self, proposal: Proposal) -> builtins.list[FileChange]:
        self._catch_up([proposal])
        return self._replay(proposal, Draft(self._store))

    def _catch_up(self, proposals: Sequence[Proposal]) -> None:
        paths = [file.source for proposal in proposals for file in proposal.planned]
        paths += [proposal.path for proposal in proposals if not proposal.planned]
        # A skill is judged whole, and may have another name by now.
        self._store.catch_up({"skills" if skill_of(path) else path for path in paths})

    def _replay(self, proposal: Proposal, draft: Draft) -> builtins.list[FileChange]:
        if not proposal.planned:
            return []
        *_, filed = self._store.timeline.versions(proposal.path)
        steps = []
        for planned in proposal.planned:
            require_safe(planned.path)
            content = None if planned.deletes else self._store.read(proposal.file_for(planned))
            copy = self._store.cache.file(proposal.base_for(planned))
            base = copy.hash if copy else planned.base
            steps.append(
                ReplayedFile(planned.source, base, planned.path, content, planned.executable)
            )
        steps = following_renames(self._store, steps, filed.revision)
        return [replay(self._store, draft, step, filed.revision) for step in steps]

    def _get_all(self, proposal_ids: Sequence[str]) -> builtins.list[Proposal]:
        if not proposal_ids:
            raise SpaceError("invalid", "Name at least one proposal.")
        return [self.get(proposal_id) for proposal_id in dict.fromkeys(proposal_ids)]

    def _decide(self, proposal: Proposal, is_applied: bool, draft: Draft) -> None:
        if settle := self.on_decision.get(proposal.kind):
            settle(proposal, is_applied, draft)
        for file in self._store.cache.files(proposal.folder):
            draft.delete(file.path)

    def _may_see(self, proposal: Proposal) -> bool:
        return self._store.actor.is_person or proposal.actor == str(self._store.actor)


def rejected_in(store: Store) -> list[Proposal]:
    """Read from history, so a rejection that was undone no longer counts.

    One that was moved elsewhere is not wanted here either.
    """
    found = (
        Proposal.parse(touch.path, store.history.content(touch.before))
        for revision in (*store.timeline.standing(REJECT), *store.timeline.standing(MOVE))
        for touch in store.timeline.touches(revision)
        if touch.before and table.is_description(touch.path)
    )
    return [proposal for proposal in found if proposal]


def _named(proposals: Sequence[Proposal]) -> str:
    if len(proposals) > 1:
        return counted(len(proposals), "proposal")
    return f"“{proposals[0].title}” from {proposals[0].actor}"


def _why(proposals: Sequence[Proposal]) -> str:
    """A skill's history is read for its reasons, so the proposer's own goes along."""
    if len(proposals) > 1 or proposals[0].kind != "skill":
        return ""
    job = proposals[0].summary.evidence.job
    return f": {proposals[0].reason}" + (f" (job {job})" if job else "")


def _conflict(proposal: Proposal, change: FileChange) -> SpaceError:
    return SpaceError(
        "conflict",
        f"{change.source} has changed in the same place since “{proposal.title}” was proposed. "
        "Edit the proposal to settle it, or reject it.",
    )
