"""What a commit says of its Change: the reason, and trailers for the rest."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import shorten
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change, Revision

if TYPE_CHECKING:
    import pygit2

TRIM = "knowledge.trim"
_DOMAIN = "@spacekeeper.invalid"
_KINDS = (b"person", b"agent", b"supervisor", b"outside")
_LONGEST_REASON = 300
_LAST_SECOND = 4_000_000_000
_TRAILER = re.compile(r"^([A-Za-z-]+): (.*)$", re.MULTILINE)
# OpenRoutines keeps a commit with this trailer out of its reports.
_TRIM_TRAILER = "Openroutines-Retention-Trim"
_FORMS = {
    "Change-Id": r"[\w-]{1,64}",
    "Action": r"[\w.-]{1,64}",
    "Time": r"(?:19[7-9]\d|20\d\d)-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z",
    "Undoes": r"[\w-]{0,64}",
    "Revision": r"(?:[0-9a-f]{40})?",
}


class CommitMessage(NamedTuple):
    revision: Revision
    moves: Mapping[str, str]  # Each path that a file was moved to, with the one that it had.
    arrived: str = ""  # Its place in the log, if its own time does not give that.


def revision_of(change: Change, moment: datetime, commit: str) -> Revision:
    """What `parse` will say of the Change."""
    return Revision(
        revision=commit,
        change=change.id,
        time=timestamp(moment),
        actor=str(change.actor),
        actor_id=change.actor.id or change.actor.kind,
        action=change.action,
        reason=shorten(change.reason, _LONGEST_REASON) or change.action,
        undoes=change.undoes,
    )


def message_at(change: Change, place: datetime) -> CommitMessage:
    """For a Change that is made now, and takes this place in the log."""
    date = clock.date_for(place)
    return CommitMessage(
        revision_of(change, date, ""), {}, "" if date == place else timestamp(place)
    )


def signature(revision: Revision) -> "pygit2.Signature":
    import pygit2

    seconds = int(datetime.fromisoformat(revision.time).timestamp())
    return pygit2.Signature(revision.actor, revision.actor_id + _DOMAIN, seconds, 0)


def render(message: CommitMessage) -> str:
    """A revision is named after its first commit. A copy of it elsewhere carries that name."""
    revision = message.revision
    trailers = [
        ("Change-Id", revision.change),
        ("Action", revision.action),
        ("Time", revision.time),
        ("Undoes", revision.undoes),
        *(("Moved", json.dumps([old, new])) for new, old in message.moves.items()),
        (_TRIM_TRAILER, "true" if revision.action == TRIM else ""),
        ("Revision", revision.revision),
        ("Arrived", message.arrived),
    ]
    return f"{revision.reason}\n\n" + "".join(f"{k}: {v}\n" for k, v in trailers if v)


def parse(commit: "pygit2.Commit") -> CommitMessage:
    """A commit that plain git made, amended or picked is an outside edit, whatever it claims."""
    first_line, _, rest = decode(commit.raw_message).partition("\n")
    found = _TRAILER.findall(rest)
    trailers, commit_id = dict(found), str(commit.id)
    reason = shorten(first_line, _LONGEST_REASON)
    author = decode(commit.author.raw_name)
    kind, _, name = author.partition(":")
    address = decode(commit.author.raw_email)
    if _is_ours(commit, address, trailers):
        revision = Revision(
            revision=trailers.get("Revision") or commit_id,
            change=trailers["Change-Id"],
            time=trailers["Time"],
            actor=f"{kind}:{Actor.agent(name).name}" if name else kind,
            actor_id=address.removesuffix(_DOMAIN),
            action=trailers["Action"],
            reason=reason,
            undoes=trailers.get("Undoes", ""),
        )
        return CommitMessage(revision, _moves(found), trailers.get("Arrived", ""))
    time = timestamp(datetime.fromtimestamp(min(max(commit.commit_time, 0), _LAST_SECOND)))
    action = TRIM if trailers.get(_TRIM_TRAILER) == "true" else "outside.commit"
    who = (f"outside:{Actor.agent(author).name}", "outside")
    return CommitMessage(
        Revision(commit_id, commit_id, time, *who, action, reason or action, ""), {}
    )


def _is_ours(commit: "pygit2.Commit", address: str, trailers: Mapping[str, str]) -> bool:
    try:
        datetime.fromisoformat(trailers.get("Time", ""))
    except ValueError:
        return False
    return (
        len(commit.parent_ids) < 2
        and commit.committer.raw_email == commit.author.raw_email
        and re.fullmatch(rf"[\w-]+{re.escape(_DOMAIN)}", address) is not None
        and commit.author.raw_name.partition(b":")[0] in _KINDS
        and all(re.fullmatch(form, trailers.get(key, ""), re.A) for key, form in _FORMS.items())
    )


def _moves(trailers: list[tuple[str, str]]) -> dict[str, str]:
    moves = {}
    for key, value in trailers:
        if key == "Moved":
            with suppress(ValueError, TypeError, RecursionError):
                old, new = json.loads(value)
                moves[str(new)] = str(old)
    return moves
