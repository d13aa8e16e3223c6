"""The `memory` commands."""

import textwrap
from collections.abc import Sequence
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli import inbox
from spacekeeper.cli.arguments import PLACE, QUERY, TEXT, arg, flag, limit, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, listed, written
from spacekeeper.cli.memory_keys import MEMORY_KEYS, PROJECT, key_data, key_lines, memory_keys
from spacekeeper.cli.spaces import path_in
from spacekeeper.records.memory.memories import Memories
from spacekeeper.records.memory.record import Memory
from spacekeeper.space import Space

commands = Commands()
_ID = arg("id", "a memory's id or path")
_IDS = arg("ids", "memories' ids or paths", metavar="ID", nargs="+")
_ARCHIVED = flag("--archived", "the archived ones instead")
_ROOT = arg("--root", "in this root, not the space", choices=("User", "Agent"), type=str.capitalize)
_KEYS = ("id", "title", "text", "path", "pinned", "archived", "type", "source", "updated")
_MOST_STOPS = 5


@commands.in_space(
    "memory add",
    TEXT,
    arg("--title", "by default the text's start", metavar="T", default=""),
    flag("--pin", "give it whole to every job"),
    *MEMORY_KEYS,
    _ROOT,
)
def add(space: Space, arguments: Arguments) -> Answer:
    """Add a memory. An agent's becomes a proposal."""
    memories = space.memories_in(arguments.root)
    outcome = memories.add(
        arguments.text, arguments.title, pin=arguments.pin, **memory_keys(arguments)
    )
    return written(outcome, "Added")


@commands.in_space("memory list", _ARCHIVED, PROJECT, _ROOT)
def list_all(space: Space, arguments: Arguments) -> Answer:
    """List memories: pinned first, then the latest changed."""
    found = space.memories_in(root := arguments.root).list(
        archived=arguments.archived, project=arguments.project
    )
    return _listed(
        [space.workspace.as_seen(root, m) for m in found] if root else found, "No memories."
    )


@commands.in_space("memory search", QUERY, limit(10), _ARCHIVED, PROJECT)
def search(space: Space, arguments: Arguments) -> Answer:
    """Find memories, best first."""
    query, archived = arguments.query, arguments.archived
    found = space.workspace.search_memories(
        query, arguments.limit, archived=archived, project=arguments.project
    )
    return _listed(found, "Nothing matches.")


@commands.in_space("memory show", _ID)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a memory."""
    root, (memory_id,) = space.workspace.locate_all(_in_space(space, [arguments.id]))
    memory = space.workspace.as_seen(root, space.memories_in(root).get(memory_id))
    pinned = "pinned" if memory.pinned else ""
    source = f"from {memory.source}" if memory.source else ""
    facts = ", ".join(filter(None, (memory.path, memory.type, pinned, source)))
    data, lines = _data(memory), [memory.title, facts, *key_lines(memory)]
    if space.actor.is_person:
        effect = space.effects.of(memory)
        stops = [line for line in effect.usage.moments if line.how == "stopped"]
        data |= {"given": effect.usage.given, "stopped": len(stops), "recurred": effect.recurred}
        lines += [f"So far: {', '.join(effect.facts)}."] if effect.facts else []
        lines += (f"  {line.time[:10]} stopped {line.moment}" for line in stops[:_MOST_STOPS])
    return Answer(data, "\n".join([*lines, "", memory.text]))


@commands.in_space(
    "memory edit",
    _ID,
    text_arg("text", "the new text", nargs="?"),
    arg("--title", "a new title", metavar="T"),
    *MEMORY_KEYS,
)
def edit(space: Space, arguments: Arguments) -> Answer:
    """Change a memory's text, project, tags or triggers."""
    memories, (memory_id,) = _named(space, arguments.id)
    keys = memory_keys(arguments)
    if arguments.text is None and arguments.title is None:
        if not keys:
            raise SpaceError("invalid", "Give a new text, or an option such as --project.")
        return written(memories.set(memory_id, **keys), "Edited")
    text = memories.get(memory_id).text if arguments.text is None else arguments.text
    return written(memories.edit(memory_id, text, arguments.title, **keys), "Edited")


@commands.in_space("memory pin", _IDS)
def pin(space: Space, arguments: Arguments) -> Answer:
    """Give memories whole to every job."""
    memories, ids = _named(space, *arguments.ids)
    return written(memories.pin(*ids), "Pinned")


@commands.in_space("memory unpin", _IDS)
def unpin(space: Space, arguments: Arguments) -> Answer:
    """Leave memories to the index and to search."""
    memories, ids = _named(space, *arguments.ids)
    return written(memories.unpin(*ids), "Unpinned")


@commands.in_space("memory archive", _IDS)
def archive(space: Space, arguments: Arguments) -> Answer:
    """Keep memories, but out of every job's reach."""
    memories, ids = _named(space, *arguments.ids)
    return written(memories.archive(*ids), "Archived")


@commands.in_space("memory restore", _IDS, arg("--revision", "go back to this version instead"))
def restore(space: Space, arguments: Arguments) -> Answer:
    """Bring memories back from the archive, or one back to an earlier version."""
    memories, ids = _named(space, *arguments.ids)
    if not arguments.revision:
        return written(memories.restore(*ids), "Restored")
    if len(arguments.ids) > 1:
        raise SpaceError("invalid", "--revision takes one memory.")
    return written(memories.restore_version(ids[0], arguments.revision), "Restored")


@commands.in_space("memory delete", _IDS)
def delete(space: Space, arguments: Arguments) -> Answer:
    """Delete memories. `undo` brings them back."""
    memories, ids = _named(space, *arguments.ids)
    return written(memories.delete(*ids), "Deleted")


@commands.in_space("memory tidy")
def tidy(space: Space, _arguments: Arguments) -> Answer:
    """Propose to merge duplicates, sort by project, and mend or archive what no longer holds."""
    tidied = space.tidying.run()
    found = [
        inbox.data_of(proposal)
        | {"finding": finding.kind, "memories": [m.id for m in (finding.gone, finding.kept) if m]}
        for finding, proposal in tidied.proposals
    ]
    sorts = space.tidying.sorting.propose()
    found += (
        inbox.data_of(p) | {"finding": "unsorted", "memories": [f.path for f in p.planned]}
        for p in sorts
    )
    status = "proposed" if found else "applied"
    data = {"status": status, "proposals": found, "warnings": tidied.warnings}
    filed = (*(proposal for _, proposal in tidied.proposals), *sorts)
    shown = (f"{inbox.text_for(p)}\n{textwrap.indent(p.text, '  ')}" for p in filed)
    return Answer(data, "\n\n".join(shown) or "Nothing needs tidying.", tidied.warnings)


@commands.in_space("memory move", _IDS, PLACE)
def move(space: Space, arguments: Arguments) -> Answer:
    """Move memories to another space, or to User/memory/."""
    ids = _in_space(space, arguments.ids)
    return written(space.workspace.move_memories(*ids, to=arguments.to), "Moved")


def _named(space: Space, *given: str) -> tuple[Memories, list[str]]:
    return space.memories_of(*_in_space(space, given))


def _in_space(space: Space, given: Sequence[str]) -> list[str]:
    return [name if space.memory.find(name) else path_in(space, name) for name in given]


def _listed(memories: Sequence[Memory], when_empty: str) -> Answer:
    lines = (
        f"{m.path}{' (pinned)' if m.pinned else ''}{m.project and f' [{m.project}]'}\n  {m.title}"
        + (f"\n  {m.summary}" if m.summary else "")
        for m in memories
    )
    return listed(map(_data, memories), lines, when_empty)


def _data(memory: Memory) -> dict[str, Any]:
    return fields(memory, *_KEYS) | key_data(memory)
