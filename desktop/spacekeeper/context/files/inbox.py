"""`space.inbox`: the space's proposals and those of the Agent and User roots, as one queue."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.table import any_has_powers
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table
from spacekeeper.store.review.choices import ChoiceList
from spacekeeper.store.review.inbox import Inbox
from spacekeeper.store.review.order import ranked
from spacekeeper.store.review.proposal import Evidence, Proposal


class JointInbox(Inbox):
    """`waiting` and `rejected` stay the space's own, as they go into files that a team reads."""

    def __init__(
        self,
        store: Store,
        settle_skills: Callable[[Proposal, Sequence[FileChange], Draft], None],
        inbox_of: Callable[[str], Inbox],
    ) -> None:
        super().__init__(store, settle_skills)
        self._inbox_of = inbox_of

    def list(self) -> list[Proposal]:
        found = [*super().list(), *self._questions()]
        for name in self._store.roots.existing():
            found += [replace(proposal, root=name) for proposal in self._inbox_of(name).list()]
        return ranked(found)

    def get(self, proposal_id: str) -> Proposal:
        if name := self._root_of(proposal_id):
            return replace(self._inbox_of(name).get(proposal_id), root=name)
        return self._question(proposal_id) or super().get(proposal_id)

    def changes(self, proposal_id: str) -> builtins.list[FileChange]:
        if self._question(proposal_id):
            return []
        return self._at(self._root_of(proposal_id)).changes(proposal_id)

    def is_stale(self, proposal: Proposal) -> bool:
        return self._at(proposal.root).is_stale(replace(proposal, root=""))

    def later_evidence(self, proposal: Proposal) -> builtins.list[Evidence]:
        return self._at(proposal.root).later_evidence(replace(proposal, root=""))

    def disputed(self, proposal_id: str, review: ChoiceList) -> set[int]:
        return self._at(self._root_of(proposal_id)).disputed(proposal_id, review)

    def apply_with_text(
        self, proposal_id: str, text: str, *, file: str = "", seen: str | None = None
    ) -> Outcome:
        inbox = self._at(self._root_of(proposal_id))
        return inbox.apply_with_text(proposal_id, text, file=file, seen=seen)

    def reject(self, *proposal_ids: str, note: str = "") -> Outcome:
        self._store.actor.require_person("reject a proposal")
        asked = [p for p in self._get_all(proposal_ids) if self._question(p.id)]
        answers = [self._answer(question, allows=False) for question in asked]
        rest = [key for key in proposal_ids if all(key != question.id for question in asked)]
        if not rest:
            return answers[-1]
        return self._in_each(rest, lambda inbox, ids: inbox.reject(*ids, note=note))

    def clear(self, *proposal_ids: str) -> Outcome:
        return self._in_each(proposal_ids, lambda inbox, ids: inbox.clear(*ids))

    def _apply(
        self,
        proposal_ids: Sequence[str],
        verb: str,
        choose: Callable[[Sequence[FileChange]], Sequence[FileChange]],
        seen: str | None,
    ) -> Outcome:
        self._store.actor.require_person("apply a proposal")
        proposals = self._get_all(proposal_ids)
        if len(proposals) == 1 and proposals[0].kind == "powers":
            if proposals[0].root:
                return self._inbox_of(proposals[0].root).apply(*proposal_ids)
            return self._answer(proposals[0], allows=True)
        # Several at once are not shown, and a skill's powers must be.
        held = [proposal for proposal in proposals if proposal.kind == "powers"]
        left = tuple(f"{p.title} still waits: open it to allow it by itself." for p in held)
        if not (rest := [proposal.id for proposal in proposals if proposal not in held]):
            raise SpaceError("invalid", " ".join(left))
        outcome = self._in_each(rest, lambda inbox, ids: inbox._apply(ids, verb, choose, seen))
        return replace(outcome, warnings=(*outcome.warnings, *left))

    def _questions(self, store: Store | None = None) -> builtins.list[Proposal]:
        """About the skills that are held back on this machine."""
        if not any_has_powers(store := store or self._store):
            return []
        from spacekeeper.records.skills import questions

        return questions.waiting(store)

    def _question(self, proposal_id: str) -> Proposal | None:
        if table.select(self._store.cache.db, "WHERE id = ?", proposal_id):
            return None
        return next((asked for asked in self._questions() if asked.id == proposal_id), None)

    def _answer(self, question: Proposal, *, allows: bool) -> Outcome:
        from spacekeeper.records.skills import questions

        with self._store.writing():
            self._store.catch_up(["skills"])
            return questions.answer(self._store, self.get(question.id), allows=allows)

    def _in_each(
        self, proposal_ids: Sequence[str], decide: Callable[[Inbox, Sequence[str]], Outcome]
    ) -> Outcome:
        """One Change in each place that holds any of them."""
        places: dict[str, builtins.list[str]] = {}
        for proposal in self._get_all(proposal_ids):
            places.setdefault(proposal.root, []).append(proposal.id)
        return [decide(self._at(name), ids) for name, ids in places.items()][-1]

    def _at(self, root: str) -> Inbox:
        if root:
            return self._inbox_of(root)
        own = Inbox(self._store, self._settle_skills)
        own.on_decision = self.on_decision
        return own

    def _root_of(self, proposal_id: str) -> str:
        query = "SELECT 1 FROM proposals WHERE id = ?"
        stores = {"": self._store, **self._store.roots.existing()}.items()
        holding = (n for n, s in stores if s.cache.db.execute(query, (proposal_id,)).fetchone())
        asking = (n for n, s in stores if any(q.id == proposal_id for q in self._questions(s)))
        return next(chain(holding, asking), "")
