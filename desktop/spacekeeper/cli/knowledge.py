"""The `record` and `knowledge` commands."""

from collections.abc import Mapping
from typing import Any

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import counted
from spacekeeper.cli.arguments import TEXT, arg, flag, limit, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.records.knowledge.lines import CONTEXT, EVENT, LEDGERS, PATHS, parse
from spacekeeper.records.tasks.task_file import tasks_in
from spacekeeper.space import Space

commands = Commands()
_REMOTE = arg("--remote", "read the branch there, changing nothing here", metavar="URL")


@commands.in_space("record event", TEXT, flag("--no-op", "you looked, and found nothing"))
def event(space: Space, arguments: Arguments) -> Answer:
    """Record that something happened."""
    outcome = space.knowledge.event(arguments.text, found_nothing=arguments.no_op)
    return written(outcome, "Recorded")


@commands.in_space("record context", TEXT)
def context(space: Space, arguments: Arguments) -> Answer:
    """Note what may matter later, and needs no action."""
    return written(space.knowledge.context(arguments.text), "Noted")


@commands.in_space(
    "record ledger",
    TEXT,
    arg("--routine", "by default the one that is running", metavar="NAME", default=""),
)
def ledger(space: Space, arguments: Arguments) -> Answer:
    """Replace a routine's ledger."""
    outcome = space.knowledge.write_ledger(arguments.text, arguments.routine)
    return written(outcome, "Wrote")


@commands.in_space("knowledge show", _REMOTE)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print the record: events, tasks, context and ledgers."""
    files, warnings = _files(space, arguments)
    texts = {path: decode(content) for path, content in files.items()}
    shown = "\n\n".join(f"==> {path} <==\n{text.strip()}" for path, text in texts.items())
    return Answer(_data(files) | {"warnings": warnings}, shown or "The record is empty.", warnings)


@commands.in_space("knowledge summarize", _REMOTE)
def summarize(space: Space, arguments: Arguments) -> Answer:
    """Say what waits, what happened, and what is worth knowing."""
    from spacekeeper.records.knowledge.news import summary

    files, warnings = _files(space, arguments)
    return Answer({"text": (text := summary(files)), "warnings": warnings}, text, warnings)


@commands.in_space("knowledge search", text_arg("query", "words"), limit(20))
def search(space: Space, arguments: Arguments) -> Answer:
    """Find events and context."""
    found = space.knowledge.search(arguments.query, arguments.limit)
    lines = (f"{entry.id}  {entry.written}" for entry in found)
    return listed([entry.facts() for entry in found], lines, "Nothing matches.")


@commands.in_space("knowledge correct", arg("id", "a line's id"), TEXT)
def correct(space: Space, arguments: Arguments) -> Answer:
    """Put other words in a line."""
    return written(space.knowledge.correct(arguments.id, arguments.text), "Corrected")


@commands.in_space("knowledge prune", arg("ids", "lines' ids", metavar="ID", nargs="+"))
def prune(space: Space, arguments: Arguments) -> Answer:
    """Take lines out. History keeps them."""
    return written(space.knowledge.prune(*arguments.ids), "Pruned")


@commands.in_space("knowledge history")
def history(space: Space, _arguments: Arguments) -> Answer:
    """List the lines that were trimmed, pruned or corrected."""
    gone = space.knowledge.gone()
    data = [entry.facts() | {"removed": at.time, "revision": at.revision} for entry, at in gone]
    return Answer(data, "\n".join(entry.written for entry, _ in gone) or "No line has gone.")


@commands.in_space("knowledge trim")
def trim(space: Space, _arguments: Arguments) -> Answer:
    """Trim the events and context that are older than knowledge.retention."""
    trimmed, outcome = space.knowledge.trim()
    data = written(outcome).data | {"trimmed": len(trimmed)}
    return Answer(data, f"Trimmed {counted(len(trimmed), 'line')}.")


def _files(space: Space, arguments: Arguments) -> tuple[Mapping[str, bytes], tuple[str, ...]]:
    if not arguments.remote:
        return space.knowledge.files(), ()
    space.actor.require_person("read a remote's record")
    found = space.sync.remote_record(arguments.remote)
    return found.files, found.warnings


def _data(files: Mapping[str, bytes]) -> dict[str, Any]:
    from spacekeeper.records.knowledge.record import UNREVIEWED

    return {
        "note": UNREVIEWED,
        "events": [entry.facts() for entry in parse(EVENT, files.get(PATHS[EVENT]))],
        "context": [entry.facts() for entry in parse(CONTEXT, files.get(PATHS[CONTEXT]))],
        "tasks": [task.facts() for task in tasks_in(files.get("tasks.md", b""), ())],
        "ledgers": [
            {"path": path, "text": decode(content)}
            for path, content in files.items()
            if path.startswith(f"{LEDGERS}/")
        ],
    }
