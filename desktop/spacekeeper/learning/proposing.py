"""Turning what a reader found into proposals, and saying why the rest was dropped."""

from collections.abc import Sequence
from dataclasses import replace

from spacekeeper.agents.conversation import Turn
from spacekeeper.errors import SpaceError
from spacekeeper.learning import checks
from spacekeeper.learning.jobs import Job
from spacekeeper.learning.reader import Candidate, Dropped, Known, Reading
from spacekeeper.memory import table
from spacekeeper.memory.drafting import checked, document_of, draft_new
from spacekeeper.memory.shelf import Shelf
from spacekeeper.review import evidence
from spacekeeper.review import table as proposal_table
from spacekeeper.review.inbox import rejected_in
from spacekeeper.review.proposal import Evidence, Proposal, Summary
from spacekeeper.review.submit import propose
from spacekeeper.store.actors import Actor
from spacekeeper.store.change import Change
from spacekeeper.store.config import Config
from spacekeeper.store.draft import Draft
from spacekeeper.store.store import Store
from spacekeeper.text.lines import shorten

_MOST_RELATED = 8
_DROPPED_EXCERPT = 300


class Proposer:
    def __init__(self, store: Store, job: Job, reader: Actor) -> None:
        self._store = store
        self._job = job
        self._reader = reader
        self.applied: list[str] = []  # The ids of the memories that needed no review.

    def related(self, text: str) -> list[Known]:
        db = self._store.cache.db
        found = table.TEXT[False].search(db, text, _MOST_RELATED)
        return [Known(m.id, m.title, m.text) for m in table.select(db, *table.in_order(found))]

    def file(self, reading: Reading, turns: Sequence[Turn]) -> tuple[list[Proposal], list[Dropped]]:
        store = self._store
        offers, dropped = [], list(reading.dropped)
        with store.writing():
            waiting, rejected = self._offered_before() if reading.candidates else ([], [])
            for candidate in reading.candidates:
                verdict = checks.check(candidate, turns, self.related, waiting, rejected)
                if isinstance(verdict, checks.Repeated):
                    self._add_evidence(verdict)
                if isinstance(verdict, Dropped):
                    dropped.append(verdict)
                    continue
                try:
                    change, summary = self._offer(verdict, candidate)
                    if self._needs_no_review(verdict):
                        reason = f"{change.reason}, in the person's own words: “{summary.title}”"
                        store.apply(replace(change, reason=reason, is_own_words=True))
                        self.applied.append(summary.subject)
                    else:
                        offers.append((change, summary))
                        waiting.append(verdict.text)
                except SpaceError as error:
                    reason = checks.SECRET if error.code == "secret" else error.message
                    dropped.append(Dropped(verdict.text, reason))
            proposals = propose(store, offers)
        mask = store.gate().mask
        return proposals, [
            Dropped(shorten(mask(d.text), _DROPPED_EXCERPT), d.reason) for d in dropped
        ]

    def _needs_no_review(self, kept: checks.Kept) -> bool:
        target = Shelf(self._store).find(kept.updates or "")
        is_allowed = kept.is_own_words and Config(self._store).applies_own_words()
        return is_allowed and not (target and target.pinned)

    def _add_evidence(self, repeated: checks.Repeated) -> None:
        store, source = self._store, repeated.source
        quote = store.gate().mask(source.quote[: checks.LONGEST_QUOTE])
        said = Evidence(quote, source.speaker, source.pasted, self._job.run)
        twins = (p for p in proposal_table.select(store.cache.db) if p.text == repeated.twin)
        twin = next((p for p in twins if p.planned), None)
        if twin and (edit := evidence.addition(store, twin, said)):
            reason = f"Found more evidence for “{twin.title}” in “{self._job.title}”"
            store.apply(Change(self._reader, "proposal.evidence", reason, (edit,)))

    def _offered_before(self) -> tuple[list[str], list[str]]:
        """The texts that wait, and those that were rejected."""
        waiting, rejected = proposal_table.select(self._store.cache.db), rejected_in(self._store)
        return _texts(waiting), _texts(rejected)

    def _offer(self, kept: checks.Kept, candidate: Candidate) -> tuple[Change, Summary]:
        store, run = self._store, self._job.run
        # Whole, as cutting it to length could leave a part of a secret that passes the gate.
        store.gate().check(candidate.title, "The title")
        # A title that only repeats the text is not stored, or it would outlive a correction.
        text, name = checked(store, kept.text, kept.title if candidate.title else "")
        draft = Draft(store)
        if memory := Shelf(store).find(kept.updates or ""):
            document = document_of(store, draft, memory).with_value("source", run)
            draft.write(memory.path, str(document.with_text(text)).encode())
        else:
            memory = draft_new(store, draft, text, name=name, type=kept.type, source=run)
        action = "memory.edit" if kept.updates else "memory.add"
        change = Change(self._reader, action, f"Learned from “{self._job.title}”", draft.edits)
        store.check_contents(change)
        said = Evidence(store.gate().mask(kept.quote), kept.speaker, kept.pasted, run)
        return change, Summary("memory", memory.title, memory.id, text, said)


def _texts(proposals: Sequence[Proposal]) -> list[str]:
    """One to merge or archive holds the words of memories, and offers none."""
    return [p.text for p in proposals if p.text and not p.action.endswith((".merge", ".archive"))]
