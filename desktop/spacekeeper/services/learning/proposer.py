"""Turning what a reader found into proposals, and saying why the rest was dropped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.jobs.findings import Dropped, Trap
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory.drafts import checked, document_of, draft_new
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.services.learning import checks
from spacekeeper.services.learning.known import KnownTexts, offers_among
from spacekeeper.services.learning.lessons import Lesson, Sighting, lesson_from
from spacekeeper.services.learning.reader import Candidate, Reading
from spacekeeper.services.learning.titles import title_for
from spacekeeper.store.care.config import Config
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import evidence
from spacekeeper.store.review import table as proposal_table
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submit import propose

DECIDED = "A lesson about this failure was proposed before."
_DROPPED_EXCERPT = 300


@dataclass
class FiledProposals:
    proposals: list[Proposal] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    applied: list[str] = field(default_factory=list)  # The ids of memories that needed no review.

    def add(self, item: Proposal | Dropped) -> None:
        if isinstance(item, Proposal):
            self.proposals.append(item)
        else:
            self.dropped.append(item)


class Proposer:
    """Files what one part of a job shows. Call it under the store's lock."""

    def __init__(self, store: Store, jobs: Jobs, job: Job, reader: Actor) -> None:
        self._store = store
        self._jobs = jobs
        self._job = job
        self._reader = reader
        self.knowledge = KnownTexts(store, jobs, job)
        self.filed = FiledProposals()

    def file(self, reading: Reading, turns: Sequence[Turn]) -> None:
        for item in reading.dropped:
            self._drop(item)
        rejected = self._rejected() if reading.candidates else []
        for candidate in reading.candidates:
            waiting = {proposal.text: proposal for proposal in self._waiting()}
            verdict = checks.check(candidate, turns, self.knowledge.related, [*waiting], rejected)
            if isinstance(verdict, checks.MoreEvidence):
                self._add_evidence(waiting[verdict.twin], [self._here(verdict.evidence)])
                self._note_taught(verdict.trap, waiting[verdict.twin])
            if isinstance(verdict, Dropped):
                self._drop(verdict)
            elif verdict.trap and self._lesson_for(verdict.trap):
                self._repeat_lesson(verdict, verdict.trap)
            else:
                self._keep(verdict, candidate)

    def file_repeated_failures(self, traps: Sequence[Trap]) -> None:
        """Each is more evidence for its lesson, or with those of other jobs makes one."""
        for trap in traps:
            sightings = [
                Sighting(job, seen)
                for job in self._jobs.list()
                for seen in job.traps
                if seen.key == trap.key
            ]
            if not self._lesson_for(trap) and (lesson := lesson_from(sightings)):
                self._propose_lesson(lesson)
            if waiting := self._find_waiting(self._lesson_for(trap)):
                self._add_evidence(waiting, map(_evidence_of, sightings))

    def _propose_lesson(self, lesson: Lesson) -> None:
        shown, trap = _evidence_of(lesson.example), lesson.example.trap
        known = [*self.knowledge.related(lesson.text), *self.knowledge.instructions]
        told = next((k for k in known if k.kind != "remark" and lesson.is_told_by(k.text)), None)
        if told and told.kind == "instructions":
            self._drop(checks.told_already(lesson.text, told, shown))
        elif told and told.kind == "memory":
            self._drop(Dropped(lesson.text, checks.KNOWN))
        elif told:
            self._note_taught(trap, self._find_waiting(told.id))
        elif lesson.text in self._rejected():
            self._drop(Dropped(lesson.text, checks.REJECTED))
        else:
            kept = checks.CheckedCandidate(
                lesson.text, title_for(lesson.title), "lesson", shown, trap=trap
            )
            self._keep(kept, Candidate(lesson.text, shown.quote, lesson.title))

    def _repeat_lesson(self, kept: checks.CheckedCandidate, trap: Trap) -> None:
        waiting = self._find_waiting(self._lesson_for(trap))
        if waiting:
            self._add_evidence(waiting, [self._here(kept.evidence)])
        self._drop(Dropped(kept.text, checks.WAITING if waiting else DECIDED))

    def _keep(self, kept: checks.CheckedCandidate, candidate: Candidate) -> None:
        try:
            change, summary = self._offer(kept, candidate)
            if self._needs_no_review(kept):
                reason = f"{change.reason}, in the person's own words: “{summary.title}”"
                self._store.apply(replace(change, reason=reason, is_own_words=True))
                self.filed.applied.append(summary.subject)
                return
            [proposal] = propose(self._store, [(change, summary)])
        except SpaceError as error:
            self._drop(
                Dropped(kept.text, checks.SECRET if error.code == "secret" else error.message)
            )
            return
        self.filed.proposals.append(proposal)
        self._note_taught(kept.trap, proposal)
        if (remark := candidate.repeats) and remark.kind == "remark":
            self._add_evidence(proposal, [Evidence(remark.text, "person", job=remark.title)])

    def _drop(self, item: Dropped) -> None:
        text = shorten(self._store.gate().mask(item.text), _DROPPED_EXCERPT)
        self.filed.dropped.append(Dropped(text, item.reason, item.ignored))

    def _needs_no_review(self, kept: checks.CheckedCandidate) -> bool:
        target = MemoryShelf(self._store).find(kept.updates or "")
        is_allowed = kept.is_own_words and Config(self._store).applies_own_words()
        return is_allowed and not (target and target.pinned)

    def _add_evidence(self, proposal: Proposal, found: Iterable[Evidence]) -> None:
        store = self._store
        additions = (evidence.addition(store, proposal, self._masked(each)) for each in found)
        if proposal.planned and (edits := tuple(edit for edit in additions if edit)):
            reason = f"Found more evidence for “{proposal.title}” in {counted(len(edits), 'job')}"
            store.apply(Change(self._reader, "proposal.evidence", reason, edits))
            self.filed.proposals = [self._find_waiting(p.id) or p for p in self.filed.proposals]

    def _lesson_for(self, trap: Trap) -> str:
        """The id of the proposal that was made for this failure, whatever has become of it."""
        taught = (pair for job in self._jobs.list() for pair in job.taught)
        return next((proposal_id for key, proposal_id in taught if key == trap.key), "")

    def _note_taught(self, trap: Trap | None, proposal: Proposal | None) -> None:
        if trap and proposal:
            taught = self._jobs.get(self._job.id).taught
            self._jobs.update(self._job.id, taught=(*taught, (trap.key, proposal.id)))

    def _waiting(self) -> list[Proposal]:
        return list(offers_among(proposal_table.select(self._store.cache.db)))

    def _find_waiting(self, proposal_id: str) -> Proposal | None:
        return next(
            iter(proposal_table.select(self._store.cache.db, "WHERE id = ?", proposal_id)), None
        )

    def _rejected(self) -> list[str]:
        return [proposal.text for proposal in offers_among(rejected_in(self._store))]

    def _here(self, found: Evidence) -> Evidence:
        return replace(found, job=found.job or self._job.run)

    def _masked(self, found: Evidence) -> Evidence:
        mask = self._store.gate().mask
        return replace(found, quote=mask(found.quote), worked=mask(found.worked))

    def _offer(self, kept: checks.CheckedCandidate, candidate: Candidate) -> tuple[Change, Summary]:
        store, shown = self._store, self._masked(self._here(kept.evidence))
        # Whole, as cutting it to length could leave a part of a secret that passes the gate.
        store.gate().check(candidate.title, "The title")
        # A title that only repeats the text is not stored, or it would outlive a correction.
        text, name = checked(store, kept.text, kept.title if candidate.title else "")
        draft = Draft(store)
        if memory := MemoryShelf(store).find(kept.updates or ""):
            document = document_of(store, draft, memory).with_value("source", shown.job)
            draft.write(memory.path, str(document.with_text(text)).encode())
        else:
            memory = draft_new(store, draft, text, name=name, type=kept.type, source=shown.job)
        action = "memory.edit" if kept.updates else "memory.add"
        change = Change(self._reader, action, f"Learned from “{self._job.title}”", draft.edits)
        store.check_contents(change)
        return change, Summary("memory", memory.title, memory.id, text, shown)


def _evidence_of(sighting: Sighting) -> Evidence:
    return Evidence(sighting.trap.failed, "tool", job=sighting.job.run, worked=sighting.trap.worked)
