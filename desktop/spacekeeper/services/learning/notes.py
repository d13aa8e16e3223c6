"""Proposing a note from an agent's own memory, so that every agent has it."""

import re
from collections.abc import Container
from dataclasses import replace

from spacekeeper.adapters.importers.items import fingerprint
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory import table
from spacekeeper.records.memory.drafts import document_of, draft_new
from spacekeeper.records.memory.import_preview import IMPORTED, ImportCandidate
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.reach import is_about_the_person
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.services.learning import checks
from spacekeeper.services.learning.known import KnownTexts, offers_among
from spacekeeper.services.learning.revision import keep_the_rest
from spacekeeper.services.learning.similarity import already_says, is_revision, overlap
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import evidence
from spacekeeper.store.review import table as proposal_table
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submit import filing

ARCHIVED = "Its memory was archived."
_REWORDED = 0.5  # The least share of its words that a changed line keeps.
# Claude Code follows a note's point with these, in words that nothing else will share.
_EXPLANATION = re.compile(r"\s+\**(?:Why|How to apply)\**:")


class NoteProposer:
    """Files the notes that one job saved, and lists them on it. Call it under the store's lock."""

    def __init__(self, store: Store, jobs: Jobs, job: Job, agent_title: str) -> None:
        self._store = store
        self._jobs = jobs
        self._job = job
        self._agent_title = agent_title
        self._project = Projects(store).of(job.project)
        self._evidence = Evidence(speaker="assistant", job=job.run)

    def file(self, note: ImportCandidate, standing: Container[str]) -> None:
        """`standing` has the fingerprint of each note that its file holds today."""
        try:
            reason = self._file(note, standing)
        except SpaceError as error:
            if error.code not in ("secret", "too_large", "invalid"):
                raise
            self.refuse(note.source, error.message)
            return
        if reason:
            self._drop(Dropped(f"{self._agent_title}’s note: {note.title}", reason))

    def refuse(self, source: str, reason: str) -> None:
        """Name it by its place alone, as its text may hold a secret."""
        self._drop(Dropped(f"{self._agent_title}’s note in {source}", reason))

    def _file(self, note: ImportCandidate, standing: Container[str]) -> str:
        """Answers with the reason, if it is not proposed."""

        def is_earlier(source: str, text: str, path: str) -> bool:
            if note.item.has_identity:
                return source == note.source
            is_alike = source.startswith(f"{note.file}, ") and overlap(text, note.text) >= _REWORDED
            return is_alike and self._version_in(path) not in standing

        db = self._store.cache.db
        waiting = list(offers_among(proposal_table.select(db), self._project))
        outdated = [
            p
            for p in waiting
            if p.planned and is_earlier(p.summary.source, p.text, p.file_for(p.planned[0]))
        ]
        of_its_file = table.select(db, "WHERE instr(source, ?) = 1", note.file)
        target = next((m for m in of_its_file if is_earlier(m.source, m.text, m.path)), None)
        if target:
            reason, claim = self._why_no_update(target, note), note.text
        else:
            claim = _EXPLANATION.split(note.item.bare or note.text)[0]
            reason, target = self._compared_with_known(claim)
        if not reason and self._was_rejected(claim):
            reason = checks.REJECTED
        others = (p for p in waiting if p not in outdated)
        twin = None if reason else next((p for p in others if already_says(p.text, claim)), None)

        removal = self._removal(outdated)
        if twin:
            added = evidence.addition(self._store, twin, replace(self._evidence, quote=claim))
            self._apply("proposal.evidence", f"Found a note for “{twin.title}”", *removal, added)
            return checks.WAITING
        if reason:
            self._apply("proposal.clear", "Cleared a proposal whose note has changed", *removal)
            return reason
        proposal, edits = filing(self._store, *self._offer(note, target))
        self._apply("proposal.add", f"Proposed “{proposal.title}”", *removal, *edits)
        job = self._jobs.get(self._job.id)
        self._jobs.update(job.id, proposed=tuple(dict.fromkeys([*job.proposed, proposal.title])))
        return ""

    def _removal(self, proposals: list[Proposal]) -> tuple[Edit, ...]:
        draft = Draft(self._store)
        for proposal in proposals:
            draft.delete_folder(proposal.folder)
        return draft.edits

    def _compared_with_known(self, claim: str) -> tuple[str, Memory | None]:
        """What says it already, or else the memory that it corrects."""
        known = KnownTexts(self._store, self._jobs, self._job).related(claim)
        lines = [each for each in known if each.kind == "instructions"]
        if lines and already_says("\n\n".join(line.text for line in lines), claim):
            return checks.told_already(claim, lines[0], self._evidence).reason, None
        memories = [each for each in known if each.kind == "memory"]
        if any(already_says(memory.text, claim) for memory in memories):
            return checks.KNOWN, None
        corrected = next((memory.id for memory in memories if is_revision(memory.text, claim)), "")
        return "", MemoryShelf(self._store).find(corrected)

    def _version_in(self, path: str) -> str:
        """The fingerprint of the note that a memory's file was made from."""
        content = self._store.read(path) or b""
        return Document.parse(decode(content)).get(IMPORTED)

    def _updated(self, memory: Memory, note: ImportCandidate) -> str:
        is_only_the_note = self._version_in(memory.path) == fingerprint(memory.text)
        return note.text if is_only_the_note else keep_the_rest(memory.text, note.text, "")

    def _why_no_update(self, memory: Memory, note: ImportCandidate) -> str:
        if memory.archived:
            return ARCHIVED
        is_same = fingerprint(self._updated(memory, note)) == fingerprint(memory.text)
        return checks.KNOWN if is_same else ""

    def _was_rejected(self, claim: str) -> bool:
        return any(
            already_says(p.text, claim)
            for p in offers_among(rejected_in(self._store), self._project)
        )

    def _offer(self, note: ImportCandidate, target: Memory | None) -> tuple[Change, Summary]:
        """It is marked as an import would be, so that Import knows it later."""
        store, draft, text = self._store, Draft(self._store), note.text
        if memory := target:
            document, text = document_of(store, draft, target), self._updated(target, note)
            document = document.with_value("source", note.source).with_value(IMPORTED, note.version)
            draft.write(target.path, str(document.with_text(text)).encode())
        else:
            # A name such as `feedback_testing` says less than the text's first words.
            name = note.title if " " in note.item.title else ""
            keys = {"name": name, "type": note.type, "source": note.source, IMPORTED: note.version}
            is_general = note.type == "preference" and is_about_the_person(text, self._project)
            place = Keys(project="" if is_general else self._project)
            memory = draft_new(store, draft, text, place, **keys)
        action = "memory.edit" if target else "memory.add"
        reason = f"{self._agent_title} saved this in its own memory: {note.source}"
        change = Change(Actor.agent(self._job.agent), action, reason, draft.edits)
        return change, Summary("memory", memory.title, memory.id, text, self._evidence, note.source)

    def _apply(self, action: str, reason: str, *edits: Edit | None) -> None:
        if made := tuple(edit for edit in edits if edit):
            self._store.apply(Change(SUPERVISOR, action, reason, made, withdraws=True))

    def _drop(self, item: Dropped) -> None:
        job = self._jobs.get(self._job.id)
        self._jobs.update(job.id, dropped=tuple(dict.fromkeys([*job.dropped, item])))
