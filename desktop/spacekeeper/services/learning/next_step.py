"""What to propose when a memory was not enough: a trigger, then a guard, then a pin."""

from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.memory.drafts import document_of
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.patterns import matching
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.record import Memory
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.trial import try_on_past_jobs
from spacekeeper.services.learning.triggers import Trigger
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Evidence, Summary

_STEPS = ("memory.trigger", "memory.guard", "memory.pin")


def next_step(
    homes: Homes,
    jobs: Jobs,
    reader: Actor,
    memory: Memory,
    trigger: Trigger | None,
    evidence: Evidence,
) -> tuple[Change, Summary] | None:
    """None while a step waits, and once each has been taken or rejected."""
    store, memory = homes.original(memory)
    if any(
        p.summary.subject == memory.id and p.action in _STEPS
        for p in proposals.select(store.cache.db)
    ):
        return None
    refused = {p.action for p in rejected_in(store) if p.summary.subject == memory.id}
    draft, steps = Draft(store), {}
    document = document_of(store, draft, memory)
    if trigger:
        is_new = not matching(memory.when, trigger.pattern.replace("*", ""))
        when = (*memory.when, *trigger.when) if is_new else memory.when
        trial = try_on_past_jobs(jobs, Projects(homes.space), when, memory.project)
        if trigger.may_guard(when, trial) and (is_new or not memory.guard):
            steps["memory.guard"] = Keys(when=when, guard=True).put_into(document)
        if is_new and not memory.guard:
            steps["memory.trigger"] = Keys(when=when).put_into(document)
    if not (memory.pinned or memory.guard):
        steps["memory.pin"] = document.with_value("pinned", True)
    if not (action := next((step for step in steps if step not in refused), "")):
        return None
    draft.write(memory.path, str(steps[action]).encode())
    reason = f"It came up again, though “{memory.title}” is kept"
    summary = Summary("memory", memory.title, memory.id, memory.text, evidence)
    return Change(reader, action, reason, draft.edits), summary
