"""The `share` commands, and searching and asking the team's files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacekeeper.adapters.documents import formats
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import QUERY, arg, flag, limit, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.records.shares.shelf import Share
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome

if TYPE_CHECKING:
    from spacekeeper.context.recall.passages import Passage

commands = Commands()
_ID = arg("id", "a share's path, or its name in shared/")
_MODES = ("pinned", "indexed", "distilled")


@commands.in_space(
    "share add",
    arg("file", f"{formats.NAMES}; or a web address"),
    arg("--mode", "indexed, unless it had another", choices=_MODES, type=str.lower),
    arg("--replaces", "the share that this is a new version of", metavar="ID", default=""),
    arg("--title", "for a link", metavar="T", default=""),
)
def add(space: Space, arguments: Arguments) -> Answer:
    """Share a document or a link. A file of the same name becomes a new version."""
    if "://" not in arguments.file:
        outcome = space.shares.add(
            arguments.file, arguments.mode or "", replaces=arguments.replaces
        )
    elif arguments.mode in (None, "indexed"):
        outcome = space.shares.add_link(arguments.file, arguments.title)
    else:
        raise SpaceError("invalid", "A link is stored, not fetched. Download it, and share that.")
    return _published(space, outcome)


@commands.in_space("share list", flag("--revoked", "the revoked ones too"))
def list_all(space: Space, arguments: Arguments) -> Answer:
    """List what is shared, and which agents have acknowledged it."""
    found = [_data(space, share) for share in space.shares.list(revoked=arguments.revoked)]
    return listed(found, map(_lines, found), "Nothing is shared.")


@commands.in_space("share show", _ID)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a share's text, as agents get it."""
    share = space.shares.get(arguments.id)
    data, text = _data(space, share), space.secrets.mask(space.shares.text(share).text)
    return Answer(data | {"text": text}, f"{_lines(data)}\n\n{text.rstrip()}")


@commands.in_space("share mode", _ID, arg("mode", "how jobs get it", choices=_MODES))
def set_mode(space: Space, arguments: Arguments) -> Answer:
    """Pin, index or distil a share."""
    return _published(space, space.shares.set_mode(arguments.id, arguments.mode), is_asked=True)


@commands.in_space("share revoke", _ID)
def revoke(space: Space, arguments: Arguments) -> Answer:
    """Take a share from every agent. Past citations still open for people."""
    answer = written(space.shares.revoke(arguments.id), "Revoked")
    space.passages.catch_up()
    return answer


@commands.in_space("share restore", _ID)
def restore(space: Space, arguments: Arguments) -> Answer:
    """Bring a revoked share back, in the mode that it had."""
    answer = written(space.shares.restore(arguments.id), "Brought back")
    space.passages.catch_up()
    return answer


@commands.in_space("search", QUERY, limit(8))
def search(space: Space, arguments: Arguments) -> Answer:
    """Find passages in shared/, docs/, the charter, decisions and team memory."""
    found = space.passages.search(arguments.query, arguments.limit)
    shown = ("\n  ".join([passage.citation, *passage.text.splitlines()]) for passage in found)
    return Answer(list(map(_passage, found)), "\n\n".join(shown) or "Nothing matches.")


@commands.in_space("ask", text_arg("question", "what to answer"))
def ask(space: Space, arguments: Arguments) -> Answer:
    """Answer from the space's files on the background model, with citations."""
    told = {"context": _job_file("CONTEXT"), "earlier": _job_file("RECAP")}
    text, sources = space.asking.ask(arguments.question, **told)
    return Answer({"text": text, "sources": list(map(_passage, sources))}, text)


def _job_file(name: str) -> str:
    file = os.environ.get(f"SPACEKEEPER_{name}_FILE")
    return Path(file).read_text("utf-8", errors="replace") if file else ""


def _published(space: Space, outcome: Outcome, *, is_asked: bool = False) -> Answer:
    answer = written(outcome, "Shared")
    if outcome.status != "applied":
        return answer
    space.passages.catch_up()
    share, warnings = space.shares.get(outcome.id), [*outcome.warnings]
    facts: dict[str, Any] = {"mode": share.mode, "version": share.current.number}
    text = f"{answer.text} ({share.mode}, version {share.current.number})"
    if share.mode == "distilled" and (outcome.revision or is_asked):
        try:
            proposals, dropped, warning = space.distil(share.path)
        except SpaceError as error:
            again = f"`share mode {share.path} distilled` tries again."
            proposals, dropped, warning = [], [], f"It is not distilled. {error.message} {again}"
        warnings += [warning] if warning else []
        facts |= {"proposals": proposals, "dropped": dropped}
        text += f"\n{counted(len(proposals), 'learning')} proposed for team memory."
    return Answer(answer.data | facts | {"warnings": warnings}, text, warnings)


def _data(space: Space, share: Share) -> dict[str, Any]:
    versions = [
        fields(edition, "time", "actor", "revision")
        | {"version": edition.number, "acknowledged": space.shares.acknowledged(share, edition)}
        for edition in share.editions
    ]
    return fields(share, "path", "title", "mode") | {
        "id": share.path,
        "url": share.url or None,
        "version": share.current.number,
        "acknowledged": space.shares.acknowledged(share),
        "versions": versions,
        "revoked": bool(share.revoked),
        "problem": space.shares.problem(share) or None,
    }


def _lines(data: dict[str, Any]) -> str:
    state = "revoked" if data["revoked"] else data["mode"]
    seen = f"Acknowledged by {', '.join(data['acknowledged']) or 'no agent yet'}."
    notes = filter(None, (data["url"], data["problem"], seen))
    return "\n  ".join([f"{data['path']}  {state}, version {data['version']}", *notes])


def _passage(passage: Passage) -> dict[str, Any]:
    return fields(passage) | {"version": passage.version or None, "citation": passage.citation}
