"""Proposals as a reader files them, without a reader."""

from spacekeeper.records.memory.drafts import draft_new
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.review import evidence
from spacekeeper.store.review.proposal import Evidence, Summary
from spacekeeper.store.review.submit import propose


def learned(reader, text, *, jobs=1, speaker="person", quote="", worked="", pasted=False):
    """`reader` is a space that an agent has open."""
    store = reader._store
    runs = [f"runs/{text[:12]}-{number}.md" for number in range(jobs)]
    first, *later = (Evidence(quote or text, speaker, pasted, run, worked) for run in runs)
    with store.writing():
        draft = Draft(store)
        memory = draft_new(store, draft, text, name="", type="lesson" if worked else "fact")
        change = Change(store.actor, "memory.add", "Learned", draft.edits)
        summary = Summary("memory", memory.title, memory.id, text, first)
        (proposal,) = propose(store, [(change, summary)])
        if edits := tuple(evidence.addition(store, proposal, said) for said in later):
            store.apply(Change(store.actor, "proposal.evidence", "Found more", edits))
    return proposal.id
