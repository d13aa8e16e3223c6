"""Turning what a reader found into proposals, and saying why the rest was dropped."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.jobs.findings import Dropped, Trap
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory.drafts import checked, document_of, draft_new
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.reach import is_about_the_person, speaks_of_oneself
from spacekeeper.records.memory.record import Memory, holds_in
from spacekeeper.services.learning import checks
from spacekeeper.services.learning.answered import Answers
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.known import KnownTexts
from spacekeeper.services.learning.lessons import (
    FEWEST_JOBS,
    Lesson,
    Sighting,
    blames_set_up,
    lesson_from,
    sightings_of,
)
from spacekeeper.services.learning.next_step import next_step
from spacekeeper.services.learning.reader import Candidate, Reading
from spacekeeper.services.learning.titles import title_for
from spacekeeper.services.learning.trial import try_on_past_jobs
from spacekeeper.services.learning.triggers import Trigger, trigger_of_correction, trigger_of_trap
from spacekeeper.store.care.config import Config
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import evidence
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submit import propose
from spacekeeper.store.secrets.gate import SecretError

DECIDED = "A lesson about this failure was proposed before."
_DROPPED_EXCERPT = 300
_MOST_COMMANDS = 200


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
    """Files what one part of a job shows. Call it with the homes locked."""

    def __init__(self, homes: Homes, jobs: Jobs, job: Job, reader: Actor) -> None:
        self._homes, self._store = homes, homes.space
        self._jobs = jobs
        self._job = job
        self._reader = reader
        self.knowledge = KnownTexts(homes, jobs, job)
        self.filed = FiledProposals()
        self._projects, self._project = Projects(self._store), self.knowledge.project
        self._commands: list[str] = []  # The last ones that the job ran.

    def file(self, reading: Reading, turns: Sequence[Turn]) -> None:
        for item in reading.dropped:
            self._drop(item)
        self._commands = [turn.command for turn in turns if turn.command][-_MOST_COMMANDS:]
        rejected = self._homes.rejected(self._project) if reading.candidates else []
        for candidate in reading.candidates:
            waiting = {proposal.text: proposal for proposal in self._homes.offers(self._project)}
            verdict = checks.check(candidate, turns, self.knowledge.related, [*waiting], rejected)
            if isinstance(verdict, checks.MoreEvidence):
                self._add_evidence(waiting[verdict.twin], [self._here(verdict.evidence)])
                self._note_taught(verdict.trap, waiting[verdict.twin])
                if not waiting[verdict.twin].updates:
                    self._note_said(verdict.evidence, waiting[verdict.twin].summary.subject)
            elif isinstance(verdict, checks.SaidAgain):
                self._said_again(verdict, candidate)
            if isinstance(verdict, Dropped):
                self._drop(verdict)
            elif verdict.trap and self._lesson_for(verdict.trap):
                self._repeat_lesson(verdict, verdict.trap)
            else:
                self._keep(verdict, candidate)

    def file_repeated_failures(self, traps: Sequence[Trap]) -> None:
        """Each is more evidence for its lesson, or with those of other jobs makes one."""
        answers = Answers(self._homes)
        for trap in traps:
            sightings = sightings_of(trap.key, self._jobs.list())
            if memory := answers.to(sightings, self._project):
                self._failed_again(memory, trap, sightings, answers.kept_since(memory))
                continue
            if not self._lesson_for(trap) and (lesson := self._lesson_from(sightings)):
                self._propose_lesson(lesson)
            if waiting := self._homes.find_waiting(self._lesson_for(trap)):
                its = (
                    s
                    for s in sightings
                    if holds_in(waiting.project, self._projects.of(s.job.project))
                )
                self._add_evidence(waiting, map(_evidence_of, its))

    def _lesson_from(self, sightings: Sequence[Sighting]) -> Lesson | None:
        """Of this project's jobs if they are enough. Only a fault of the set-up reaches further."""
        own = [each for each in sightings if self._projects.of(each.job.project) == self._project]
        lesson = lesson_from(sightings, self._projects)
        if lesson and (lesson.project or not self._project or blames_set_up(lesson.example.trap)):
            return lesson
        return lesson_from(own, self._projects)

    def _failed_again(
        self, memory: Memory, trap: Trap, sightings: list[Sighting], since: str
    ) -> None:
        if self._job.time > since or len(sightings) >= FEWEST_JOBS:
            alike = (each.trap for each in sightings if each.trap.culprit[:2] == trap.culprit[:2])
            solved = next((each for each in alike if each.remedy), trap)
            shown = Evidence(trap.failed, "tool", job=self._job.run, worked=solved.worked)
            self._propose_next_step(memory, trigger_of_trap(solved), shown, since)

    def _said_again(self, said: checks.SaidAgain, candidate: Candidate) -> None:
        memory = self._homes.find(said.memory)
        if memory and memory.source != self._job.run and self._note_said(said.evidence, memory.id):
            trigger = trigger_of_correction(
                said.evidence.quote, memory.text, candidate.when, self._commands
            )
            if self._job.time > (since := Answers(self._homes).kept_since(memory)):
                self._propose_next_step(memory, trigger, self._here(said.evidence), since)

    def _propose_next_step(
        self, memory: Memory, trigger: Trigger | None, shown: Evidence, since: str
    ) -> None:
        offer = next_step(
            self._homes, self._jobs, self._reader, memory, trigger, self._masked(shown)
        )
        # A job from before the memory shows what a trigger would do, but no need for a pin.
        if offer and (self._job.time > since or offer[0].action != "memory.pin"):
            with suppress(SecretError):
                self._propose(self._homes.original(memory)[0], *offer)

    def _note_said(self, found: Evidence, memory_id: str, job_id: str = "") -> bool:
        if is_typed := found.speaker == "person" and not found.pasted:
            job = self._jobs.get(job_id or self._job.id)
            self._jobs.update(job.id, said=tuple(dict.fromkeys([*job.said, memory_id])))
        return is_typed

    def _propose_lesson(self, lesson: Lesson) -> None:
        shown, trap = _evidence_of(lesson.example), lesson.example.trap
        known = [*self.knowledge.related(lesson.text), *self.knowledge.instructions]
        told = next((k for k in known if k.kind != "remark" and lesson.is_told_by(k.text)), None)
        if told and told.kind == "instructions":
            self._drop(checks.told_already(lesson.text, told, shown))
        elif told and told.kind == "memory":
            self._drop(Dropped(lesson.text, checks.KNOWN))
        elif told:
            self._note_taught(trap, self._homes.find_waiting(told.id))
        elif lesson.text in self._homes.rejected(self._project):
            self._drop(Dropped(lesson.text, checks.REJECTED))
        else:
            kept = checks.CheckedCandidate(
                lesson.text, title_for(lesson.title), "lesson", shown, trap=trap
            )
            self._keep(kept, Candidate(lesson.text, shown.quote, lesson.title), lesson.project)
            if not lesson.project and self._lesson_for(trap):
                self._clear_narrower(trap)

    def _clear_narrower(self, trap: Trap) -> None:
        """A lesson for everywhere takes the place of those that wait for single projects."""
        draft = Draft(self._store)
        for key, proposal_id in (pair for job in self._jobs.list() for pair in job.taught):
            narrow = key.startswith(f"{trap.key} ") and self._homes.find_waiting(proposal_id)
            if narrow and not narrow.root:
                draft.delete_folder(narrow.folder)
        if draft.edits:
            reason = "Cleared a proposal, as its lesson turned out to hold in every project"
            self._store.apply(
                Change(SUPERVISOR, "proposal.clear", reason, draft.edits, withdraws=True)
            )

    def _repeat_lesson(self, kept: checks.CheckedCandidate, trap: Trap) -> None:
        waiting = self._homes.find_waiting(self._lesson_for(trap))
        if waiting:
            self._add_evidence(waiting, [self._here(kept.evidence)])
        self._drop(Dropped(kept.text, checks.WAITING if waiting else DECIDED))

    def _keep(
        self, kept: checks.CheckedCandidate, candidate: Candidate, project: str | None = None
    ) -> None:
        try:
            keys = self._keys(kept, candidate, project)
            target = self._homes.find(kept.updates)
            home, memory = self._homes.original(target) if target else (self._store, None)
            if not (memory or keys.project) and _is_personal(kept, candidate):
                home = self._homes.of_the_person(self._job)
            change, summary = self._offer(home, memory, kept, candidate, keys)
            if not kept.updates:  # A fact that has changed is no repeat.
                self._note_said(kept.evidence, summary.subject)
            if self._needs_no_review(kept, memory) and not keys.guard:
                reason = f"{change.reason}, in the person's own words: “{summary.title}”"
                home.apply(replace(change, reason=reason, is_own_words=True))
                self.filed.applied.append(summary.subject)
                return
            proposal = self._propose(home, change, summary)
        except SpaceError as error:
            self._drop(
                Dropped(kept.text, checks.SECRET if error.code == "secret" else error.message)
            )
            return
        self._note_taught(kept.trap, proposal)
        if (remark := candidate.repeats) and remark.kind == "remark":
            self._add_evidence(proposal, [Evidence(remark.text, "person", job=remark.title)])
            self._note_said(
                Evidence(speaker="person"), summary.subject, remark.id.partition(":")[0]
            )

    def _propose(self, home: Store, change: Change, summary: Summary) -> Proposal:
        [filed] = propose(home, [(change, summary)])
        self.filed.proposals.append(proposal := replace(filed, root=home.root_name))
        return proposal

    def _keys(
        self, kept: checks.CheckedCandidate, candidate: Candidate, project: str | None
    ) -> Keys:
        gate, quote = self._store.gate(), kept.evidence.quote
        cues = [cue for cue in candidate.cues if not gate.findings(cue)] or None
        if kept.updates:
            return Keys(cues=cues)
        if project is None:
            is_own = kept.type == "preference" and is_about_the_person(
                f"{kept.text} {quote}", self._project
            )
            project = (
                ""
                if (is_own if candidate.is_general is None else candidate.is_general)
                else self._project
            )
        keys, trigger = Keys(project=project, cues=cues), None
        if kept.trap:
            keys, trigger = replace(keys, failure=kept.trap.key), trigger_of_trap(kept.trap)
        elif kept.evidence.speaker == "person" and not kept.evidence.pasted:
            trigger = trigger_of_correction(quote, kept.text, candidate.when, self._commands)
        if trigger is None:
            return keys
        trial = try_on_past_jobs(self._jobs, self._projects, trigger.when, project)
        return replace(keys, when=trigger.when, guard=trigger.may_guard(trigger.when, trial))

    def _drop(self, item: Dropped) -> None:
        text = shorten(self._store.gate().mask(item.text), _DROPPED_EXCERPT)
        self.filed.dropped.append(Dropped(text, item.reason, item.ignored))

    def _needs_no_review(self, kept: checks.CheckedCandidate, target: Memory | None) -> bool:
        is_allowed = kept.is_own_words and Config(self._store).applies_own_words()
        return is_allowed and not (target and (target.pinned or target.guard))

    def _add_evidence(self, proposal: Proposal, found: Iterable[Evidence]) -> None:
        store = self._homes.stores[proposal.root]
        additions = (evidence.addition(store, proposal, self._masked(each)) for each in found)
        if proposal.planned and (edits := tuple(edit for edit in additions if edit)):
            reason = f"Found more evidence for “{proposal.title}” in {counted(len(edits), 'job')}"
            store.apply(Change(self._reader, "proposal.evidence", reason, edits))
            self.filed.proposals = [
                self._homes.find_waiting(p.id) or p for p in self.filed.proposals
            ]

    def _lesson_for(self, trap: Trap) -> str:
        """The id of the proposal that was made for this failure, whatever has become of it."""
        keys = (trap.key, f"{trap.key} {self._project}")
        taught = (pair for job in self._jobs.list() for pair in job.taught)
        return next((proposal_id for key, proposal_id in taught if key in keys), "")

    def _note_taught(self, trap: Trap | None, proposal: Proposal | None) -> None:
        if trap and proposal:
            taught = self._jobs.get(self._job.id).taught
            key = f"{trap.key} {self._project}" if proposal.project else trap.key
            self._jobs.update(self._job.id, taught=(*taught, (key, proposal.id)))

    def _here(self, found: Evidence) -> Evidence:
        return replace(found, job=found.job or self._job.run)

    def _masked(self, found: Evidence) -> Evidence:
        mask = self._store.gate().mask
        return replace(found, quote=mask(found.quote), worked=mask(found.worked))

    def _offer(
        self,
        home: Store,
        memory: Memory | None,
        kept: checks.CheckedCandidate,
        candidate: Candidate,
        keys: Keys,
    ) -> tuple[Change, Summary]:
        store, shown = self._store, self._masked(self._here(kept.evidence))
        # Whole, as cutting it to length could leave a part of a secret that passes the gate.
        store.gate().check(candidate.title, "The title")
        # A title that only repeats the text is not stored, or it would outlive a correction.
        text, name = checked(store, kept.text, kept.title if candidate.title else "")
        draft, source = Draft(home), "" if home.root_name else shown.job  # Runs are the space's.
        if memory:
            document = document_of(home, draft, memory)
            document = document.with_value("source", source) if source else document
            draft.write(memory.path, str(keys.put_into(document).with_text(text)).encode())
        else:
            memory = draft_new(home, draft, text, keys, name=name, type=kept.type, source=source)
        action = "memory.edit" if kept.updates else "memory.add"
        change = Change(self._reader, action, f"Learned from “{self._job.title}”", draft.edits)
        store.check_contents(change)
        return change, Summary("memory", memory.title, memory.id, text, shown)


def _evidence_of(sighting: Sighting) -> Evidence:
    return Evidence(sighting.trap.failed, "tool", job=sighting.job.run, worked=sighting.trap.worked)


def _is_personal(kept: checks.CheckedCandidate, candidate: Candidate) -> bool:
    if candidate.is_general is None:
        return bool(kept.trap) or speaks_of_oneself(kept.evidence.quote)
    return candidate.is_general
