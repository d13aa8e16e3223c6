"""`space.inbox`: deciding proposals."""

import builtins
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.store.core.change import PROPOSAL_MOVE, Change, Outcome, new_id
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.paths import require_safe
from spacekeeper.store.core.replay import FileChange, ReplayedFile, following_renames, replay
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import answers, table
from spacekeeper.store.review.choices import ChoiceList, Selection, state_of
from spacekeeper.store.review.evidence import later_evidence
from spacekeeper.store.review.kind import ProposalKind
from spacekeeper.store.review.order import ranked
from spacekeeper.store.review.proposal import Evidence, Proposal
from spacekeeper.store.review.submission import locking
from spacekeeper.store.review.submit import submit

REJECT = "proposal.reject"
_OVERTAKEN = ", overtaken by later changes"


class Inbox:
    """The proposals of a space and of its roots, as one queue."""

    def __init__(self, store: Store, kinds: Sequence[ProposalKind]) -> None:
        self._store = store
        self._kinds = {kind.name: kind for kind in kinds}

    def list(self) -> list[Proposal]:
        """Best first. An agent sees only its own, as nobody has allowed the others yet."""
        return ranked(self._seen(lambda store: [*self._filed(store), *self._questions(store)]))

    def take_news(self) -> builtins.list[str]:
        """A notification for each kind that has something new for this person, once."""
        store = self._store
        news = {f"new {p.id}": said for p in self.list() if (said := self.kind_of(p).news)}
        if store.read_only or not news.keys() - store.local.get("announced"):
            return []
        with store.writing():
            fresh = sorted(news.keys() - store.local.get("announced"))
            store.local.add("announced", *fresh)
        return list(dict.fromkeys(news[key] for key in fresh))

    def get(self, proposal_id: str) -> Proposal:
        filed = self._seen(lambda store: filter(None, [table.find(store.cache.db, proposal_id)]))
        for proposal in chain(filed, self._seen(self._questions)):
            if proposal.id == proposal_id:
                return proposal
        raise SpaceError("not_found", f"No proposal {proposal_id!r} is waiting.")

    def rejected(self) -> builtins.list[Proposal]:
        """The space's own, and not its roots'."""
        return rejected_in(self._store)

    def kind_of(self, proposal: Proposal) -> ProposalKind:
        return self._kinds.get(proposal.kind) or ProposalKind(proposal.kind)

    def changes(self, proposal_id: str) -> builtins.list[FileChange]:
        """What applying it would do to today's files."""
        proposal = self.get(proposal_id)
        store = self._store_of(proposal)
        return _replay(store, proposal, Draft(store))

    def is_stale(self, proposal: Proposal) -> bool:
        cache = self._store_of(proposal).cache
        files = ((p.base, cache.file(p.source)) for p in proposal.planned if p.base)
        return any(file is None or file.hash != base for base, file in files)

    def review(self, proposal_id: str) -> ChoiceList:
        """Its changes as numbered choices. Pass its `state` back as `seen` when applying."""
        return ChoiceList.of(self.changes(proposal_id))

    def disputed(self, proposal_id: str, review: ChoiceList) -> set[int]:
        """Of the choices in files with a conflict, those that would replace a newer edit."""
        proposal = self.get(proposal_id)
        store, clean = self._store_of(proposal), []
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

    def later_evidence(self, proposal: Proposal) -> builtins.list[Evidence]:
        return later_evidence(self._store_of(proposal), proposal)

    def apply(
        self,
        *proposal_ids: str,
        seen: str | None = None,
        hunks: Collection[int] | None = None,
        take: Collection[str] = (),
        text: str | None = None,
        file: str = "",
        contents: Mapping[str, bytes] | None = None,
    ) -> Outcome:
        """Apply proposals whole. Or one of them, dropping the rest of it:

        - `hunks`: only the choices of these numbers.
        - `take`: with the proposal's side of the conflicts in these files.
        - `text`: as the whole of a skill's `file`, and otherwise as what is below the front matter.
        - `contents`: with the person's own version of these files, if any. It comes of a review
          that showed the conflicts, so here choosing among the `hunks` settles them.
        """
        self._store.actor.require_person("apply a proposal")
        selection = Selection(hunks=hunks, take=take, text=text, file=file, contents=contents)
        if len(proposal_ids) > 1 and (seen or selection != Selection()):
            raise SpaceError("invalid", "Several proposals can only be applied whole.")
        filed, asked = self._filed_and_asked(proposal_ids)
        if len(asked) == 1 and not filed:
            return self._answer(asked[0], allows=True)
        left = tuple(f"{p.title} still waits: open it to allow it by itself." for p in asked)
        if not filed:
            raise SpaceError("invalid", " ".join(left))
        outcome = self._decide(filed, partial(self._applying, selection, seen))
        return replace(outcome, id=filed[0].summary.subject, warnings=(*outcome.warnings, *left))

    def reject(self, *proposal_ids: str, note: str = "") -> Outcome:
        self._store.actor.require_person("reject a proposal")
        filed, asked = self._filed_and_asked(proposal_ids)
        given = [self._answer(question, allows=False) for question in asked]
        if not filed:
            return given[-1]
        why = f": {note}" if note else ""
        return self._decide(filed, partial(self._dropping, REJECT, "Rejected", why))

    def clear(self, *proposal_ids: str) -> Outcome:
        """Take proposals away without rejecting them, so that no reader learns from it."""
        self._store.actor.require_person("clear a proposal")
        dropping = partial(self._dropping, "proposal.clear", "Cleared", _OVERTAKEN)
        return self._decide(self._get_all(proposal_ids), dropping)

    def _decide(
        self, proposals: Sequence[Proposal], draft: Callable[[Store, Sequence[Proposal]], Change]
    ) -> Outcome:
        """One Change in each place that holds any of them. They share an id, so undo finds all."""
        places: dict[Store, builtins.list[str]] = {}
        for proposal in proposals:
            places.setdefault(self._store_of(proposal), []).append(proposal.id)
        with locking(*places):
            changes = {store: draft(store, self._get_all(ids)) for store, ids in places.items()}
            shared_id = new_id()
            outcomes = [
                submit(store, replace(change, id=shared_id), proposals[0].id)
                for store, change in changes.items()
            ]
        warnings = dict.fromkeys(said for outcome in outcomes for said in outcome.warnings)
        return replace(outcomes[-1], warnings=tuple(warnings))

    def _applying(
        self, selection: Selection, seen: str | None, store: Store, proposals: Sequence[Proposal]
    ) -> Change:
        _catch_up(store, proposals)
        kind, draft = self.kind_of(proposals[0]), Draft(store)
        if selection.text is not None:
            store.gate().check(selection.text, "The text")
            if kind.reword:
                summary = replace(proposals[0].summary, text=kind.reword(store, selection.text))
                proposals, selection = [replace(proposals[0], summary=summary)], Selection()
        for proposal in proposals:
            changes = _replay(store, proposal, draft)
            if seen not in (None, state_of(changes)):
                message = f"“{proposal.title}” has changed since it was shown. Look again."
                raise SpaceError("conflict", message)
            self._make(store, proposal, selection.of(changes), draft)
            self._settle(store, proposal, True, draft)
        reason = f"{selection.verb(changes)} {_named(proposals)}"
        if len(proposals) > 1:
            return Change(store.actor, "proposal.apply", reason, draft.edits)
        if kind.keeps_reason:
            job = proposal.summary.evidence.job
            reason += f": {proposal.reason}" + (f" (job {job})" if job else "")
        reason = kind.reason.format(proposal=proposal) or reason
        return Change(store.actor, kind.action, reason, draft.edits)

    def _dropping(
        self, action: str, verb: str, why: str, store: Store, proposals: Sequence[Proposal]
    ) -> Change:
        _catch_up(store, [proposal for proposal in proposals if not proposal.planned])
        draft = Draft(store)
        for proposal in proposals:
            self._settle(store, proposal, False, draft)
        return Change(store.actor, action, f"{verb} {_named(proposals)}{why}", draft.edits)

    def _make(
        self, store: Store, proposal: Proposal, changes: Sequence[FileChange], draft: Draft
    ) -> None:
        for change in changes:
            if change.conflict:
                raise _conflict(proposal, change)
            change.make(draft)
        for kind in self._kinds.values():
            if kind.finish:
                kind.finish(store, proposal, changes, draft)

    def _settle(self, store: Store, proposal: Proposal, is_applied: bool, draft: Draft) -> None:
        if settle := self.kind_of(proposal).settle:
            settle(store, proposal, is_applied, draft)
        draft.delete_folder(proposal.folder)

    def _answer(self, question: Proposal, *, allows: bool) -> Outcome:
        questions = self.kind_of(question).questions
        assert questions
        store = self._store_of(question)
        give = partial(questions.answer, store, question.id, allows)
        return answers.noting(store, question.title, give)

    def _filed(self, store: Store) -> Iterator[Proposal]:
        for proposal in table.select(store.cache.db):
            is_for = self.kind_of(proposal).is_for
            if not (is_for and store.actor.is_person) or is_for(store, proposal):
                yield proposal

    def _questions(self, store: Store) -> builtins.list[Proposal]:
        sources = (kind.questions for kind in self._kinds.values() if kind.questions)
        return [question for source in sources for question in source.waiting(store)]

    def _seen(self, look: Callable[[Store], Iterable[Proposal]]) -> Iterator[Proposal]:
        """What `look` finds in each place, as this actor sees it from here."""
        actor = self._store.actor
        for root, store in {"": self._store, **self._store.roots.existing()}.items():
            for proposal in look(store):
                if actor.is_person or proposal.actor == str(actor):
                    yield replace(proposal, root=root, own_headline=self.kind_of(proposal).headline)

    def _store_of(self, proposal: Proposal) -> Store:
        return self._store.roots.get(proposal.root) if proposal.root else self._store

    def _get_all(self, proposal_ids: Sequence[str]) -> builtins.list[Proposal]:
        if not proposal_ids:
            raise SpaceError("invalid", "Name at least one proposal.")
        return [self.get(proposal_id) for proposal_id in dict.fromkeys(proposal_ids)]

    def _filed_and_asked(
        self, proposal_ids: Sequence[str]
    ) -> tuple[builtins.list[Proposal], builtins.list[Proposal]]:
        proposals = self._get_all(proposal_ids)
        asked = [proposal for proposal in proposals if self.kind_of(proposal).questions]
        return [proposal for proposal in proposals if proposal not in asked], asked


def rejected_in(store: Store) -> list[Proposal]:
    """Read from history, so a rejection that was undone no longer counts.

    One that was moved elsewhere is not wanted here either.
    """
    found = (
        Proposal.parse(touch.path, store.history.content(touch.before))
        for revision in (*store.timeline.standing(REJECT), *store.timeline.standing(PROPOSAL_MOVE))
        for touch in store.timeline.touches(revision)
        if touch.before and table.is_description(touch.path)
    )
    return [proposal for proposal in found if proposal]


def _catch_up(store: Store, proposals: Sequence[Proposal]) -> None:
    paths = [file.source for proposal in proposals for file in proposal.planned]
    paths += [proposal.path for proposal in proposals if not proposal.planned]
    # A skill is judged whole, and may have another name by now.
    store.catch_up({"skills" if skill_of(path) else path for path in paths})


def _replay(store: Store, proposal: Proposal, draft: Draft) -> list[FileChange]:
    if not proposal.planned:
        return []
    *_, filed = store.timeline.versions(proposal.path)
    steps = []
    for planned in proposal.planned:
        require_safe(planned.path)
        content = None if planned.deletes else store.read(proposal.file_for(planned))
        copy = store.cache.file(proposal.base_for(planned))
        base = copy.hash if copy else planned.base
        steps.append(ReplayedFile(planned.source, base, planned.path, content, planned.executable))
    steps = following_renames(store, steps, filed.revision)
    return [replay(store, draft, step, filed.revision) for step in steps]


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
