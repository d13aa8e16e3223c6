"""Proposing a note from an agent's own memory, so that every agent has it."""

import posixpath
import re
from collections.abc import Container
from dataclasses import replace

from spacekeeper.adapters.importers.items import fingerprint
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory.drafts import document_of, draft_new
from spacekeeper.records.memory.holders import holder_of
from spacekeeper.records.memory.import_preview import IMPORTED, ImportCandidate
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.reach import is_about_the_person
from spacekeeper.records.memory.record import Memory
from spacekeeper.services.learning import checks
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.known import KnownTexts
from spacekeeper.services.learning.revision import keep_the_rest
from spacekeeper.services.learning.similarity import already_says, is_revision, overlap
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import evidence
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submit import filing

ARCHIVED = "Its memory was archived."
_CLEARED = "Cleared a proposal whose note has changed"
_REWORDED = 0.5  # The least share of its words that a changed line keeps.
# Claude Code follows a note's point with these, in words that nothing else will share.
_EXPLANATION = re.compile(r"\s+\**(?:Why|How to apply)\**:")


class NoteProposer:
    """Files the notes that one job saved, and lists them on it. Call it with the homes locked."""

    def __init__(self, homes: Homes, jobs: Jobs, job: Job, agent_title: str) -> None:
        self._homes = homes
        self._jobs = jobs
        self._job = job
        self._agent_title = agent_title
        self._project = Projects(homes.space).of(job.project)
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

        waiting = self._homes.offers(self._project)
        outdated = [
            p for p in waiting if p.planned and is_earlier(p.summary.source, p.text, _file_of(p))
        ]
        of_its_file = self._homes.select("WHERE instr(source, ?) = 1", note.file)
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

        if twin:
            home = self._homes.stores[twin.root]
            added = evidence.addition(home, twin, replace(self._evidence, quote=claim))
            said = f"Found a note for “{twin.title}”"
            self._replace(outdated, home, "proposal.evidence", said, added)
            return checks.WAITING
        if reason:
            self._replace(outdated, self._homes.space, "proposal.clear", _CLEARED)
            return reason
        home, change, summary = self._offer(note, target)
        self._homes.space.check_contents(change)
        proposal, edits = filing(home, change, summary)
        self._replace(outdated, home, "proposal.add", f"Proposed “{proposal.title}”", *edits)
        job = self._jobs.get(self._job.id)
        self._jobs.update(job.id, proposed=tuple(dict.fromkeys([*job.proposed, proposal.title])))
        return ""

    def _compared_with_known(self, claim: str) -> tuple[str, Memory | None]:
        """What says it already, or else the memory that it corrects."""
        known = KnownTexts(self._homes, self._jobs, self._job).related(claim)
        lines = [each for each in known if each.kind == "instructions"]
        if lines and already_says("\n\n".join(line.text for line in lines), claim):
            return checks.told_already(claim, lines[0], self._evidence).reason, None
        memories = [each for each in known if each.kind == "memory"]
        if any(already_says(memory.text, claim) for memory in memories):
            return checks.KNOWN, None
        corrected = next((memory.id for memory in memories if is_revision(memory.text, claim)), "")
        return "", self._homes.find(corrected)

    def _version_in(self, path: str) -> str:
        """The fingerprint of the note that a memory's file was made from."""
        holder, inside = holder_of(self._homes.space, path)
        return Document.parse(decode(holder.read(inside) or b"")).get(IMPORTED)

    def _updated(self, memory: Memory, note: ImportCandidate) -> str:
        is_only_the_note = self._version_in(memory.path) == fingerprint(memory.text)
        return note.text if is_only_the_note else keep_the_rest(memory.text, note.text, "")

    def _why_no_update(self, memory: Memory, note: ImportCandidate) -> str:
        if memory.archived:
            return ARCHIVED
        is_same = fingerprint(self._updated(memory, note)) == fingerprint(memory.text)
        return checks.KNOWN if is_same else ""

    def _was_rejected(self, claim: str) -> bool:
        return any(already_says(text, claim) for text in self._homes.rejected(self._project))

    def _offer(self, note: ImportCandidate, target: Memory | None) -> tuple[Store, Change, Summary]:
        """It is marked as an import would be, so that Import knows it later."""
        if target:
            (home, memory), text = self._homes.original(target), self._updated(target, note)
            document = document_of(home, draft := Draft(home), memory)
            document = document.with_value("source", note.source).with_value(IMPORTED, note.version)
            draft.write(memory.path, str(document.with_text(text)).encode())
        else:
            # A name such as `feedback_testing` says less than the text's first words.
            name, text = note.title if " " in note.item.title else "", note.text
            keys = {"name": name, "type": note.type, "source": note.source, IMPORTED: note.version}
            is_general = note.type == "preference" and is_about_the_person(text, self._project)
            place = Keys(project="" if is_general else self._project)
            home = self._homes.of_the_person(self._job) if is_general else self._homes.space
            memory = draft_new(home, draft := Draft(home), text, place, **keys)
        action = "memory.edit" if target else "memory.add"
        reason = f"{self._agent_title} saved this in its own memory: {note.source}"
        change = Change(Actor.agent(self._job.agent), action, reason, draft.edits)
        summary = Summary("memory", memory.title, memory.id, text, self._evidence, note.source)
        return home, change, summary

    def _replace(
        self, outdated: list[Proposal], home: Store, action: str, reason: str, *edits: Edit | None
    ) -> None:
        """The edits are for `home`. Outdated proposals go from wherever they wait."""
        for name, store in self._homes.stores.items():
            draft = Draft(store)
            for proposal in (each for each in outdated if each.root == name):
                draft.delete_folder(proposal.folder)
            if made := (*draft.edits, *(edit for edit in edits if edit and store is home)):
                what = (action, reason) if store is home else ("proposal.clear", _CLEARED)
                store.apply(Change(SUPERVISOR, *what, made, withdraws=True))

    def _drop(self, item: Dropped) -> None:
        job = self._jobs.get(self._job.id)
        self._jobs.update(job.id, dropped=tuple(dict.fromkeys([*job.dropped, item])))


def _file_of(proposal: Proposal) -> str:
    return posixpath.join(proposal.root, proposal.file_for(proposal.planned[0]))
