"""The options for a memory's project, tags and triggers, and how those are printed."""

from argparse import BooleanOptionalAction
from typing import Any

from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import Argument, arg
from spacekeeper.cli.commands import Arguments
from spacekeeper.records.memory.keys import LISTS
from spacekeeper.records.memory.record import Memory


def _each(name: str, key: str, metavar: str, help: str) -> Argument:
    return arg(
        name, f"{help}; repeat for more, '' for none", dest=key, metavar=metavar, action="append"
    )


PROJECT = arg("--project", "only what holds in this project", metavar="DIR_OR_NAME")
MEMORY_KEYS = (
    arg("--type", "fact, preference, decision, reference or lesson"),
    arg("--project", "its project, or `everywhere`", metavar="DIR_OR_NAME"),
    _each("--tag", "tags", "T", "a tag"),
    _each("--cue", "cues", "WORDS", "a request that needs it"),
    _each("--when", "when", "PATTERN", "give it at this command, such as 'pip install *'"),
    _each("--paths", "paths", "GLOB", "give it at these files"),
    arg("--guard", "stop those commands, or edits to those files", action=BooleanOptionalAction),
    _each("--requires", "requires", "PATTERN", "a command that must run after the last edit"),
)


def memory_keys(arguments: Arguments) -> dict[str, Any]:
    """Those that were given."""
    given = fields(arguments, "type", "project", "guard", *LISTS)
    return {key: value for key, value in given.items() if value is not None}


def key_data(memory: Memory) -> dict[str, Any]:
    return {"project": memory.project or None} | fields(memory, "guard", *LISTS)


def key_lines(memory: Memory) -> list[str]:
    values = {
        "Project": [memory.project] if memory.project else [],
        "Tags": memory.tags,
        "Stops" if memory.guard else "Given at": memory.when,
        "Stops edits to" if memory.guard and not memory.when else "Files": memory.paths,
        "Requires": memory.requires,
    }
    return [f"{name}: {', '.join(each)}" for name, each in values.items() if each]
