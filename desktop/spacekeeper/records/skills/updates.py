"""Merging a newer copy from a skill's source with the edits made here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.records.skills.arrival import Arrival, Blob, missing_from, said_of
from spacekeeper.records.skills.entries import IMPORTED, Entries, SkillEntry, write_entries
from spacekeeper.records.skills.format import with_name
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.past import SkillPast
from spacekeeper.records.skills.soundness import require_sound
from spacekeeper.records.skills.trust import withheld
from spacekeeper.records.skills.writer import Why
from spacekeeper.store.core.change import Change, Edit, Outcome, new_id
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.choices import state_of
from spacekeeper.store.review.proposal import Evidence, Summary
from spacekeeper.store.review.submission import Submission
from spacekeeper.store.review.submit import filing, submit


@dataclass(frozen=True)
class PendingUpdate:
    """What updating would do. Taking it uses this very copy, whatever the source does meanwhile."""

    name: str
    changes: tuple[FileChange, ...]
    conflicts: tuple[str, ...]  # Files that stay as they are; the source's wait in the Inbox.
    arrival: Arrival = field(repr=False)

    @property
    def state(self) -> str:
        return state_of(self.changes)


@dataclass
class UpdateCheck:
    pending: list[PendingUpdate] = field(default_factory=list)
    current: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # Each a skill's name, and why.


class SkillUpdate:
    """One update, under the lock.

    The source's copy lands as a revision of its own, as the next update needs it in history to
    merge against. The edits made here come back on top of it in a second revision.
    """

    def __init__(self, store: Store, name: str, arrival: Arrival, why: Why) -> None:
        self._store, self._name, self._arrival, self._why = store, name, arrival, why
        self._entry = Entries(store).of(name)
        self._theirs, self._notes = arrival.mended(name)
        self._ours = {
            file.path.split("/", 2)[2]: Blob(store.content(file), file.executable)
            for file in store.cache.files(folder_of(name))
        }
        is_imported = self._entry.origin == IMPORTED
        self._recorded = SkillPast(store, name).as_imported(self._entry) if is_imported else {}
        self._base = {
            path: Blob(store.history.content(file.hash), file.executable)
            for path, file in self._recorded.items()
        }
        if main := self._base.get(SKILL_FILE):
            renamed = encode_exactly(with_name(decode_exactly(main.data), name))
            self._base[SKILL_FILE] = main._replace(data=renamed)
        self._reason = why.reason or f"Updated {name} from {arrival.found.place}"

    def preview(self) -> PendingUpdate | None:
        if not (changed := self._changed()):
            return None
        merged, conflicts = self._merged(changed)
        changes = []
        for path in changed:
            old, new = (
                self._ours.get(path),
                (self._theirs if path in conflicts else merged).get(path),
            )
            full, runs = f"{folder_of(self._name)}/{path}", bool(new and new.executable)
            sides = (old.data if old else None, new.data if new else None)
            could_run = bool(old and old.executable)
            changes.append(
                FileChange(full, full, *sides, runs, path in conflicts, False, could_run)
            )
        return PendingUpdate(self._name, tuple(changes), tuple(conflicts), self._arrival)

    def _changed(self) -> list[str]:
        paths = sorted(self._base.keys() | self._theirs.keys())
        return [path for path in paths if self._base.get(path) != self._theirs.get(path)]

    def run(self, action: str) -> Outcome:
        store, name, found = self._store, self._name, self._arrival.found
        changed = self._changed()
        entry = replace(self._entry, source=found.source, inside=found.inside)
        if not changed:
            draft = Submission(store)
            if store.actor.is_person:
                write_entries(draft, {name: entry})
            return draft.submit(action, self._reason, name)
        merged, conflicts = self._merged(changed)
        require_sound(store, self._draft_of(merged))
        if store.actor.is_person:
            outcome = self._land(action, entry, merged, conflicts, changed)
        else:
            about = Summary("skill", name, name, "", Evidence(job=self._why.job))
            about = replace(about, source=found.source, inside=found.inside)
            outcome = submit(store, self._offer(changed), about, wait=True)
        originals = {p: held for p, held in self._arrival.originals.items() if p in changed}
        replace(self._arrival, originals=originals).quarantine(store, name)
        warnings = (*self._arrival.warnings, *self._notes, *outcome.warnings)
        warnings += tuple(missing_from(store, merged))
        if withheld(store, name):
            warnings += ("No agent gets it until you allow what it runs, in the Inbox.",)
        return replace(outcome, warnings=tuple(said_of(name, warnings)))

    def _merged(self, changed: list[str]) -> tuple[dict[str, Blob], list[str]]:
        """Where both sides changed the same lines, ours stays."""
        merged, conflicts = dict(self._ours), []
        for path in changed:
            base, ours, theirs = (side.get(path) for side in (self._base, self._ours, self._theirs))
            data, conflict = merge_contents(
                path, *(side.data if side else None for side in (base, ours, theirs))
            )
            if conflict:
                conflicts.append(path)
            elif data is None:
                merged.pop(path, None)
            else:
                keeps_bit = base and theirs and base.executable == theirs.executable
                decides = ours if keeps_bit else theirs
                merged[path] = Blob(data, bool(decides and decides.executable))
        return merged, conflicts

    def _land(
        self,
        action: str,
        entry: SkillEntry,
        merged: Mapping[str, Blob],
        conflicts: list[str],
        changed: list[str],
    ) -> Outcome:
        store, name = self._store, self._name
        hides_text = bool(set(self._arrival.invisible) & set(changed))
        entry = replace(entry, origin=IMPORTED, reviewed=False, base=new_id())
        entry = replace(entry, enabled=entry.enabled and not hides_text)
        warnings = ["It is switched off until you switch it on."] if hides_text else []
        proposal, filed = None, list[Edit]()
        if conflicts:
            reason = f"The source and this space both changed {', '.join(conflicts)}"
            offer = replace(self._offer(conflicts), reason=reason)
            proposal, filed = filing(store, offer, Summary("skill", name, name))
            warnings.append(f"{reason}. Yours is kept; the source's waits as {proposal.id}.")
        # Whatever could refuse the second revision must do so before the first has landed.
        store.check_contents(Change(store.actor, action, "", self._draft_of(merged).edits))
        first = self._draft_of(self._theirs)
        write_entries(first, {name: entry})
        landed = store.apply(Change(store.actor, action, self._reason, first.edits, id=entry.base))
        edits = (*self._draft_of(merged).edits, *filed)
        store.apply(
            Change(store.actor, "skill.merge", f"Kept the edits made to {name} here", edits)
        )
        revision = landed.revision if landed else None
        if proposal:
            return Outcome("proposed", proposal.id, revision, tuple(warnings))
        return Outcome("applied", name, revision, tuple(warnings))

    def _draft_of(self, files: Mapping[str, Blob]) -> Draft:
        draft = Draft(self._store)
        for file in self._store.cache.files(folder_of(self._name)):
            draft.delete(file.path)
        for path, blob in files.items():
            draft.write(f"{folder_of(self._name)}/{path}", blob.data, executable=blob.executable)
        return draft

    def _offer(self, paths: list[str]) -> Change:
        """The source's changes against its earlier copy; the Inbox merges them onto today's."""
        edits = []
        for path in paths:
            base, theirs = self._recorded.get(path), self._theirs.get(path)
            data, runs = theirs or (None, False)
            full = f"{folder_of(self._name)}/{path}"
            edits.append(Edit(full, data, base.hash if base else None, runs))
        return Change(self._store.actor, "skill.update", self._reason, tuple(edits))
