"""`space.team_memory`: proposing, promoting and reverting the team's learnings."""

import builtins
from collections.abc import Sequence

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text import list_fields
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.roster.checked_line import checked_line
from spacekeeper.records.team import decision_log, offers, smriti
from spacekeeper.records.team.offers import LEARNING
from spacekeeper.records.team.smriti import TeamLearning, gist
from spacekeeper.store.core.actors import OUTSIDE, Actor
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.content import check_record
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import Inbox, rejected_in
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submission import changing

LONGEST_LEARNING = 2000
_MOST_FROM_ONE_EDIT = 100
_TITLE = 80


class TeamMemory:
    """The team's learnings, and those that wait to be promoted."""

    def __init__(self, store: Store, inbox: Inbox) -> None:
        self._store = store
        self._inbox = inbox

    def list(self) -> list[TeamLearning]:
        """Oldest first. Only a person sees the reverted ones."""
        read = smriti.parse if self._store.actor.is_person else smriti.standing
        mask = self._store.own_secrets.mask
        return [item._replace(text=mask(item.text)) for item in read(self._store.read(smriti.PATH))]

    def waiting(self) -> builtins.list[Proposal]:
        return [proposal for proposal in self._inbox.list() if proposal.kind == LEARNING]

    def propose(self, text: str, *, thread: str = "", source: str = "", job: str = "") -> Outcome:
        """It waits for promotion, whoever proposes it. `source` is a path, or a citation."""
        store = self._store
        return propose(store, store.actor, text, thread=thread, source=source, job=job)

    def promote(self, proposal_id: str, text: str | None = None) -> Outcome:
        """With `text`, in the person's own words."""
        self._store.actor.require_person("promote a learning")
        return self._inbox.apply(self._proposal(proposal_id).id, text=text)

    def keep_out(self, proposal_id: str, note: str = "") -> Outcome:
        return self._inbox.reject(self._proposal(proposal_id).id, note=note)

    def revert(self, learning_id: str, note: str = "") -> Outcome:
        store = self._store
        store.actor.require_person("revert a learning")
        store.gate().check(note, "The note")
        with changing(store, smriti.PATH, decision_log.PATH) as draft:
            if (found := self._learning(learning_id)).is_reverted:
                return Outcome("applied", learning_id)
            # Two machines can each have promoted the same words.
            content, today = store.read(smriti.PATH) or b"", f"{clock.now():%Y-%m-%d}"
            for item in reversed(self.list()):
                is_same = item.id == learning_id or gist(item.text) == gist(found.text)
                if is_same and not item.is_reverted:
                    content = smriti.with_struck(content, item, today, str(store.actor))
            draft.write(smriti.PATH, content)
            reason = f"Reverted from team memory: {found.text}" + (f" ({note})" if note else "")
            decision_log.append(
                draft, store.actor, reason, decision_log.REVERT, learning=learning_id
            )
            return draft.submit("learning.revert", reason, learning_id)

    def restore(self, learning_id: str) -> Outcome:
        """Bring a reverted learning back, where it stood."""
        store = self._store
        store.actor.require_person("bring a learning back")
        with changing(store, smriti.PATH, decision_log.PATH) as draft:
            content = store.read(smriti.PATH) or b""
            found = self._learning(learning_id)
            if any(gist(i.text) == gist(found.text) for i in self.list() if not i.is_reverted):
                return Outcome("applied", learning_id)
            draft.write(smriti.PATH, smriti.with_unstruck(content, found))
            reason = f"Brought back to team memory: {found.text}"
            decision_log.append(
                draft, store.actor, reason, decision_log.PROMOTION, learning=learning_id
            )
            return draft.submit("learning.restore", reason, learning_id)

    def _learning(self, learning_id: str) -> TeamLearning:
        if found := next((item for item in self.list() if item.id == learning_id), None):
            return found
        raise SpaceError("not_found", f"Team memory has no learning {learning_id!r}.")

    def _proposal(self, proposal_id: str) -> Proposal:
        if (proposal := self._inbox.get(proposal_id)).kind != LEARNING:
            raise SpaceError("not_found", f"{proposal_id} is not a proposed learning.")
        return proposal


def propose(
    store: Store,
    actor: Actor,
    text: str,
    *,
    thread: str = "",
    source: str = "",
    job: str = "",
    evidence: Evidence | None = None,
) -> Outcome:
    """Words that wait already, or that team memory holds, are not proposed twice.

    It raises `kept_out` if a person has kept them out or reverted them, unless a person asks.
    """
    text = checked(store, text)
    source = source and checked_line(store, source, "Its source", 500)
    with store.writing():
        if known := _known(store, actor, text):
            return known
        title, evidence = shorten(text, _TITLE), evidence or Evidence(job=job)
        summary = Summary(LEARNING, title, "", text, evidence, source)
        change = Change(actor, "learning.propose", "Proposed for team memory", ())
        return offers.offer(store, change, summary, f"{change.reason}: {text}", thread)


def checked(store: Store, text: str) -> str:
    return checked_line(store, text, "A learning", LONGEST_LEARNING)


def settle(store: Store, proposal: Proposal, is_promoted: bool, draft: Draft) -> None:
    """What deciding a proposed learning adds to the deciding Change."""
    if not is_promoted:
        return
    store.catch_up([smriti.PATH, decision_log.PATH])
    content = draft.read(smriti.PATH)
    if gist(proposal.text) in {gist(item.text) for item in smriti.standing(content)}:
        return
    fields = {
        "id": proposal.id,
        "promoted": f"{clock.now():%Y-%m-%d}",
        "by": str(store.actor),
        "from": proposal.actor,
        "source": proposal.summary.source or proposal.summary.evidence.job,
    }
    line = smriti.line_for(proposal.text, fields)
    draft.write(smriti.PATH, (content or b"") + list_fields.addition(content, smriti.HEADER, line))
    said = f"Promoted to team memory: {proposal.text}"
    about = {"learning": proposal.id, "proposed_by": proposal.actor}
    decision_log.append(draft, store.actor, said, decision_log.PROMOTION, **about)


def new_lines(before: bytes | None, after: bytes | None) -> list[str]:
    """The learnings that an edit of the file would add."""
    known = {gist(item.text) for item in smriti.parse(before)}
    added = (item.text for item in smriti.standing(after) if gist(item.text) not in known)
    texts = list(dict.fromkeys(added))
    if len(texts) > _MOST_FROM_ONE_EDIT:
        many = counted(len(texts), "line")
        raise SpaceError("too_many", f"It added {many}; one edit proposes {_MOST_FROM_ONE_EDIT}.")
    return texts


def take_outside_edit(store: Store, edited: bytes | None) -> None:
    """The file has been put back. Its new lines become proposals, and any other loss is said."""
    recorded = store.read(smriti.PATH)
    masked = None if edited is None else store.gate().mask_file(edited)
    kept = {(item.text, item.is_reverted) for item in smriti.parse(masked)}
    is_lossy = any((item.text, item.is_reverted) not in kept for item in smriti.parse(recorded))
    is_lossy |= bool(smriti.asides(masked) - smriti.asides(recorded or smriti.HEADER.encode()))
    try:
        check_record(smriti.PATH, edited or b"")
        causes = _propose_each(store, new_lines(recorded, masked))
    except SpaceError as error:
        causes = [error.message]
    if is_lossy or causes:
        why = "".join(f". {cause.rstrip('.')}" for cause in dict.fromkeys(causes))
        store.kept.put_back(smriti.PATH, masked, why)


def _propose_each(store: Store, texts: Sequence[str]) -> list[str]:
    """Why some were not proposed."""
    causes = []
    for text in texts:
        try:
            if "[masked: " in text:
                raise SpaceError("secret", "A line with a secret was not proposed.")
            propose(store, OUTSIDE, text, source=smriti.PATH)
        except SpaceError as error:
            causes.append(error.message)
    return causes


def _known(store: Store, actor: Actor, text: str) -> Outcome | None:
    wanted = gist(text)
    same = [item for item in smriti.parse(store.read(smriti.PATH)) if gist(item.text) == wanted]
    if held := next((item for item in same if not item.is_reverted), None):
        return Outcome("applied", held.id, None, ("Team memory holds this already.",))
    for proposal in offers.waiting(store, LEARNING):
        if gist(proposal.text) == wanted:
            return Outcome("proposed", proposal.id, None, ("It was proposed already.",))
    if not actor.is_person:
        rejected = (p for p in rejected_in(store) if p.kind == LEARNING)
        if same or any(gist(proposal.text) == wanted for proposal in rejected):
            raise SpaceError("kept_out", "A person has kept this out of team memory.")
    return None
