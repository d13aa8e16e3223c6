"""Handing in a Change: it lands at once, or waits as a proposal, as the rules say."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.base.text.names import slug
from spacekeeper.store.core.actors import PERSONAL, job_thread
from spacekeeper.store.core.change import Change, Edit, Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal, Summary, plan

_NAME_LENGTH = 32


def submit(store: Store, change: Change, about: Summary | str, *, wait: bool = False) -> Outcome:
    """With `wait`, it becomes a proposal even where the rules would let it land."""
    subject = about if isinstance(about, str) else about.subject
    with store.writing():
        if not (store.must_wait(change) or wait):
            landed = store.apply(change)
            warnings = (
                said for kind in store.wiring.kinds for said in kind.warnings(store, change)
            )
            return Outcome("applied", subject, landed.revision if landed else None, tuple(warnings))
        altered = [edit.path for edit in change.edits if store.alters(edit)]
        if not altered:
            return Outcome("applied", subject)
        summary = Summary("file", altered[0], altered[0]) if isinstance(about, str) else about
        (proposal,) = propose(store, [(change, summary)])
        return Outcome("proposed", proposal.id, store.timeline.newest_first(1)[0].revision)


def propose(store: Store, offers: Sequence[tuple[Change, Summary]]) -> list[Proposal]:
    """File one actor's Changes for review, in a single Change."""
    proposals, edits = [], []
    with store.writing():
        for change, summary in offers:
            proposal, files = filing(store, change, summary)
            proposals.append(proposal)
            edits += files
        if proposals:
            what = f"“{proposals[0].title}”" if len(offers) == 1 else counted(len(offers), "change")
            store.apply(
                Change(offers[0][0].actor, "proposal.add", f"Proposed {what}", tuple(edits))
            )
    return proposals


def filing(store: Store, change: Change, summary: Summary) -> tuple[Proposal, list[Edit]]:
    """The Change as a proposal, and the edits that put that in the Inbox."""
    store.check_contents(change)
    proposal = _describe(store, change, summary)
    contents = {edit.path: edit.content for edit in change.edits}
    files = [Edit(proposal.file_for(p), contents[p.path]) for p in proposal.planned]
    read = store.history.content
    files += [Edit(proposal.base_for(p), read(p.base)) for p in proposal.planned if p.base]
    return proposal, [Edit(proposal.path, proposal.render()), *files]


def _describe(store: Store, change: Change, summary: Summary) -> Proposal:
    proposal_id = os.urandom(6).hex()
    files = (store.cache.file(edit.path) for edit in change.edits)
    proposal = Proposal(
        id=proposal_id,
        folder=f"proposals/{slug(summary.title[:_NAME_LENGTH], summary.kind)}-{proposal_id[:6]}",
        time=timestamp(datetime.now(UTC)),
        actor=str(change.actor),
        action=change.action,
        reason=one_line(change.reason),
        summary=summary,
        planned=plan(change.edits, {file.path for file in files if file and file.executable}),
        thread=job_thread(),
        is_personal=change.actor.id == PERSONAL,
    )
    content = next((edit.content for edit in change.edits if edit.content), b"")
    return proposal.about_memory(content) if summary.kind == "memory" else proposal
