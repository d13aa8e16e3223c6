"""The `inbox` commands."""

from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import runs, tasks
from spacekeeper.cli.arguments import NOTE, PLACE, arg, flag, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, as_logged, done, written
from spacekeeper.cli.memory_keys import MEMORY_KEYS, key_data, key_lines, memory_keys
from spacekeeper.space import Space
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.review.choices import Choice
from spacekeeper.store.review.order import backlog
from spacekeeper.store.review.proposal import Proposal

commands = Commands()
_IDS = arg("ids", "proposals' ids", metavar="ID", nargs="+")
_SIGNS = {"context": " ", "removed": "-", "added": "+"}
_KINDS = {
    "hunk": "",
    "add": " (new)",
    "delete": " (deleted)",
    "replace": " (replaced; not text)",
    "move": " (moved here)",
    "run_bit": " (its run bit changes)",
}


@commands.in_space("inbox list", flag("--all", "also the learned ones after the best ten"))
def list_all(space: Space, arguments: Arguments) -> Answer:
    """List the proposals that wait, best first."""
    proposals = space.inbox.list()
    overtaken = space.overtaken(proposals)
    notes = {key: f"\n  Overtaken: {why}." for key, why in overtaken.items()}
    hidden = set() if arguments.all else {p.id for p in backlog(proposals, overtaken)}
    lines = [
        f"{p.id}  {p.headline}: {p.title}  ({p.recurrence or p.actor}){_place(p)}"
        + notes.get(p.id, "")
        for p in proposals
        if p.id not in hidden
    ]
    if hidden:
        lines.append(f"{len(hidden):,} more. `inbox list --all` shows them.")
    data = [
        data_of(p) | {"overtaken": overtaken.get(p.id), **_later(space, p), **_keys(space, p)}
        for p in proposals
    ]
    return Answer(data, "\n".join([*(lines or ["Nothing to review."]), *_unheeded(space)]))


def _unheeded(space: Space) -> list[str]:
    from spacekeeper.services.learning.unheeded import HEADING, unheeded_in

    found = unheeded_in(space.jobs.list(), space.projects) if space.actor.is_person else []
    lines = [f"  “{item.text}”  ({item.summary})" for item in found]
    return [f"\n{HEADING}:", *lines] if lines else []


@commands.in_space("inbox clear")
def clear(space: Space, _arguments: Arguments) -> Answer:
    """Take away the proposals that later changes have overtaken."""
    if not (overtaken := space.overtaken()):
        return done("inbox", "No proposal is overtaken.")
    data = written(space.inbox.clear(*overtaken)).data | {"cleared": [*overtaken]}
    return Answer(data, f"Cleared {counted(len(overtaken), 'proposal')}.")


@commands.in_space("inbox show", arg("id", "a proposal's id"))
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a proposal: its evidence, and what it would change."""
    proposal = space.inbox.get(arguments.id)
    review = space.inbox.review(arguments.id)
    conflicts = [change.path for change in review.changes if change.conflict]
    warnings = tuple(f"{path} has since changed in the same place." for path in conflicts)
    hunks = list(map(_hunk_data, review.choices))
    data = data_of(proposal) | {
        "diff": "".join(map(patch_of, review.changes)),
        "conflicts": conflicts,
        "hunks": hunks,
        "state": review.state,
        **_later(space, proposal),
        **(keys := _keys(space, proposal)),
    }
    shown = [f"[{h['number']}] {h['path']}{_KINDS[h['kind']]}\n{h['diff']}" for h in hunks]
    later = space.inbox.later_evidence(proposal)
    again = "".join(f"\n  Again in {said.job}: “{said.quote}”" for said in later)
    memory = space.memories_in(proposal.root).proposed(proposal)
    triggers = [*(key_lines(memory) if memory else ()), *filter(None, [keys.get("tried")])]
    again += "".join(f"\n  {line}" for line in triggers)
    lines = [f"{text_for(proposal)}{again}\n  State: {review.state}\n", *shown]
    if proposal.kind == "skill":
        found = (space.root(proposal.root) if proposal.root else space).skills.assess(
            review.changes
        )
        warnings += tuple(caution.message for caution in found.cautions)
        data |= fields(found, "added", "removed", "cautions") | {"warnings": warnings}
        lines.insert(1, f"{found.lines}\n")
    return Answer(data, "\n".join(lines).rstrip(), warnings)


def hunk_numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


@commands.in_space(
    "inbox apply",
    _IDS,
    arg("--hunks", "only these, as `inbox show` numbers them", metavar="1,3", type=hunk_numbers),
    text_arg("--text", "apply one with this text"),
    arg("--file", "the file that --text is for", metavar="PATH", default=""),
    arg("--take", "settle a conflict with the proposal's side", metavar="PATH", action="append"),
    arg("--seen", "refuse if it has changed since `inbox show`", metavar="STATE"),
    *MEMORY_KEYS,
)
def apply(space: Space, arguments: Arguments) -> Answer:
    """Apply proposals: whole, in part, or edited."""
    inbox = space.inbox
    has_actions = any(inbox.get(name).kind == "action" for name in arguments.ids)
    starting = ("task", "unfinished") if len(arguments.ids) == 1 else ("task",)
    confirmed = [p.summary.subject for p in map(inbox.get, arguments.ids) if p.kind in starting]
    seen = arguments.seen
    if keys := memory_keys(arguments):
        if seen and any(inbox.review(name).state != seen for name in arguments.ids):
            raise SpaceError("conflict", "It has changed since it was shown. Look again.")
        for proposal in map(inbox.get, arguments.ids):
            space.memories_in(proposal.root).amend(proposal, **keys)
        seen = None
    outcome = inbox.apply(
        *arguments.ids,
        seen=seen,
        hunks=arguments.hunks,
        take=arguments.take or (),
        text=arguments.text,
        file=arguments.file,
    )
    answer = as_logged(space, outcome)
    for task_id in confirmed:
        answer = tasks.started(space, arguments, task_id, answer)
    return runs.resumed(space, arguments, arguments.ids, answer) if has_actions else answer


@commands.in_space("inbox reject", _IDS, NOTE)
def reject(space: Space, arguments: Arguments) -> Answer:
    """Reject proposals, so that they are not proposed again."""
    return as_logged(space, space.inbox.reject(*arguments.ids, note=arguments.note))


@commands.in_space("inbox move", arg("id", "a proposal's id"), PLACE)
def move(space: Space, arguments: Arguments) -> Answer:
    """Move a proposal for a new memory to another space, or to User/memory/. It waits there."""
    proposal = space.inbox.get(arguments.id)
    return written(space.workspace.move_proposal(proposal, arguments.to), "Moved")


def _later(space: Space, proposal: Proposal) -> dict[str, Any]:
    found = space.inbox.later_evidence(proposal)
    return {"later_evidence": [{"job": said.job, "quote": said.quote} for said in found]}


def _keys(space: Space, proposal: Proposal) -> dict[str, Any]:
    if not (memory := space.memories_in(proposal.root).proposed(proposal)):
        return {}
    trial = space.effects.trial(memory)
    return key_data(memory) | {"tried": trial and trial.sentence(is_guard=memory.guard)}


def _place(proposal: Proposal) -> str:
    where = f"{proposal.root}/" if proposal.root else proposal.project
    return where and f"  in {where}"


def data_of(proposal: Proposal) -> dict[str, Any]:
    keys = ("id", "kind", "actor", "title", "text", "quote", "updates", "action", "reason", "time")
    evidence = proposal.summary.evidence
    return fields(proposal, *keys, "path", "jobs") | {
        "type": "lesson" if evidence.worked else proposal.type or None,
        "project": proposal.project or None,
        "guard": proposal.is_guard,
        "worked": evidence.worked or None,
        "root": proposal.root or None,
        "speaker": evidence.speaker or None,
        "pasted": evidence.pasted,
        "job": evidence.job or None,
    }


def text_for(proposal: Proposal) -> str:
    evidence = proposal.summary.evidence
    lines = [f"{proposal.id}  {proposal.headline}: {proposal.title}{_place(proposal)}"]
    if proposal.recurrence:
        lines.append(f"  {proposal.recurrence}")
    if evidence.worked:
        for name, command in (("Failed", evidence.quote), ("Worked", evidence.worked)):
            lines.append(f"  {name}: " + command.replace("\n", "\n          "))
        lines.append(f"  {evidence.caution}.")
    elif evidence.quote:
        caution = f" ({evidence.caution.lower()})" if evidence.caution else ""
        lines.append(f"  The {evidence.speaker}: “{' '.join(evidence.quote.split())}”{caution}")
    else:
        lines.append(f"  From {proposal.actor}: {proposal.reason}")
        lines += [f"  In the job {evidence.job}"] if evidence.job else []
        lines += ["", proposal.text, ""] if proposal.text and not proposal.planned else []
    return "\n".join(lines)


def patch_of(change: FileChange) -> str:
    import pygit2

    patch = pygit2.Patch.create_from(change.before, change.after, change.source, change.path)
    return decode(patch.data)


def _hunk_data(choice: Choice) -> dict[str, Any]:
    lines = choice.hunk.lines if choice.hunk else ()
    diff = "".join(f"{_SIGNS[line.kind]}{line.text}\n" for line in lines)
    return fields(choice, "number", "path", "kind", "conflict") | {"diff": diff}
