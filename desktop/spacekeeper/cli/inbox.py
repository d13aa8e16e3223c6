"""The `inbox` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from spacekeeper.cli.commands import Answer, Arguments, Commands, arg, text_of, written
from spacekeeper.errors import SpaceError

if TYPE_CHECKING:
    from spacekeeper.review.proposal import Proposal
    from spacekeeper.space import Space
    from spacekeeper.store.replay import FileChange

commands = Commands()
_IDS = arg("ids", "proposals' ids", metavar="ID", nargs="+")


@commands.in_space("inbox list")
def list_all(space: Space, _arguments: Arguments) -> Answer:
    """List the proposals that wait, oldest first."""
    proposals = space.inbox.list()
    lines = (f"{p.id}  {p.headline}: {p.title}  ({p.actor})" for p in proposals)
    return Answer(list(map(data_of, proposals)), "\n".join(lines) or "Nothing to review.")


@commands.in_space("inbox show", arg("id", "a proposal's id", metavar="ID"))
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a proposal: its evidence, and what it would change."""
    proposal = space.inbox.get(arguments.id)
    changes = space.inbox.changes(arguments.id)
    diff = "".join(map(_diff, changes))
    conflicts = [change.path for change in changes if change.conflict]
    warnings = tuple(f"{path} has since changed in the same place." for path in conflicts)
    data = data_of(proposal) | {"diff": diff, "conflicts": conflicts}
    return Answer(data, f"{text_for(proposal)}\n\n{diff}".rstrip(), warnings)


@commands.in_space(
    "inbox apply", _IDS, arg("--text", "apply one with this text, or - for standard input")
)
def apply(space: Space, arguments: Arguments) -> Answer:
    """Apply proposals."""
    if arguments.text is None:
        return written(space.inbox.apply(*arguments.ids), "Applied to")
    if len(arguments.ids) > 1:
        raise SpaceError("invalid", "--text takes one proposal.")
    outcome = space.inbox.apply_with_text(arguments.ids[0], text_of(arguments.text))
    return written(outcome, "Applied to")


@commands.in_space("inbox reject", _IDS, arg("--note", "why, for the log", default=""))
def reject(space: Space, arguments: Arguments) -> Answer:
    """Reject proposals, so that they are not proposed again."""
    return written(space.inbox.reject(*arguments.ids, note=text_of(arguments.note)), "Rejected")


def data_of(proposal: Proposal) -> dict[str, Any]:
    keys = ("id", "kind", "actor", "title", "text", "quote", "updates", "action", "reason", "time")
    evidence = proposal.summary.evidence
    return {key: getattr(proposal, key) for key in (*keys, "path")} | {
        "speaker": evidence.speaker or None,
        "pasted": evidence.pasted,
        "job": evidence.job or None,
    }


def text_for(proposal: Proposal) -> str:
    evidence = proposal.summary.evidence
    lines = [f"{proposal.id}  {proposal.headline}: {proposal.title}"]
    if evidence.quote:
        caution = f" ({evidence.caution.lower()})" if evidence.caution else ""
        lines.append(f"  The {evidence.speaker}: “{' '.join(evidence.quote.split())}”{caution}")
    else:
        lines.append(f"  From {proposal.actor}: {proposal.reason}")
    return "\n".join(lines)


def _diff(change: FileChange) -> str:
    import pygit2

    patch = pygit2.Patch.create_from(change.before, change.after, change.source, change.path)
    return patch.data.decode(errors="replace")
