"""`space.inbox`: the space's proposals and those of the Agent and User roots, as one queue."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import replace

from spacekeeper.review.choices import Review
from spacekeeper.review.inbox import Inbox
from spacekeeper.review.proposal import Evidence, Proposal
from spacekeeper.review.ranking import ranked
from spacekeeper.store.change import Outcome
from spacekeeper.store.draft import Draft
from spacekeeper.store.replay import FileChange
from spacekeeper.store.store import Store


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
        found = super().list()
        for name in self._store.roots.existing():
            found += [replace(proposal, root=name) for proposal in self._inbox_of(name).list()]
        return ranked(found)

    def get(self, proposal_id: str) -> Proposal:
        if name := self._root_of(proposal_id):
            return replace(self._inbox_of(name).get(proposal_id), root=name)
        return super().get(proposal_id)

    def changes(self, proposal_id: str) -> builtins.list[FileChange]:
        return self._at(self._root_of(proposal_id)).changes(proposal_id)

    def is_stale(self, proposal: Proposal) -> bool:
        return self._at(proposal.root).is_stale(replace(proposal, root=""))

    def later_evidence(self, proposal: Proposal) -> builtins.list[Evidence]:
        return self._at(proposal.root).later_evidence(proposal)

    def disputed(self, proposal_id: str, review: Review) -> set[int]:
        return self._at(self._root_of(proposal_id)).disputed(proposal_id, review)

    def apply_with_text(
        self, proposal_id: str, text: str, *, file: str = "", seen: str | None = None
    ) -> Outcome:
        inbox = self._at(self._root_of(proposal_id))
        return inbox.apply_with_text(proposal_id, text, file=file, seen=seen)

    def reject(self, *proposal_ids: str, note: str = "") -> Outcome:
        self._store.actor.require_person("reject a proposal")
        return self._in_each(proposal_ids, lambda inbox, ids: inbox.reject(*ids, note=note))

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
        return self._in_each(proposal_ids, lambda inbox, ids: inbox._apply(ids, verb, choose, seen))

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
        return next(holding, "")
