"""The tools for memories."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from spacekeeper.base.text.plain_data import fields
from spacekeeper.mcp.tools import Call, Limit, Query, Tools, Written

tools = Tools(lambda space: space.config.get("memory.give_to_jobs"))
_LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Memory:
    id: str
    title: str
    type: str
    project: str
    path: str
    start_line: int
    end_line: int
    text: str
    note: str


@dataclass(frozen=True)
class Memories:
    receipt: str
    results: list[Memory]
    note: str


@tools.reads
def search_memories(
    call: Call,
    query: Query,
    limit: Limit = 8,
    project: Annotated[str, Field(description="Another project's name; by default yours")] = "",
) -> Memories:
    """Search the facts, preferences and decisions that people have approved for this space,
    best match first. Use it before you ask or guess, and cite the path and lines."""
    space = call.space
    found = space.workspace.search_memories(query, limit, project=project or None)
    paths = [memory.path for memory in found]
    bodies = space.files.bodies(paths, _LONGEST_TEXT)
    results = [
        Memory(
            **fields(memory, "id", "title", "type", "project", "path"),
            **fields(body, "start_line", "end_line", "note"),
            text=body.text.rstrip(),
        )
        for memory, body in zip(found, bodies, strict=True)
    ]
    return Memories(call.receipt(paths), results, space.meaning.note)


@tools.writes
def propose_memory(
    call: Call,
    text: Annotated[str, Field(description="One lasting fact that is clear on its own")],
    title: Annotated[str, Field(description="By default, the text's start")] = "",
    type: Literal["fact", "preference", "decision", "reference", "lesson"] = "fact",
    updates: Annotated[
        str, Field(description="The id or path of the memory whose whole text this replaces")
    ] = "",
    cues: Annotated[
        tuple[str, ...], Field(description="A few requests, as a person words them, that need it")
    ] = (),
    personal: Annotated[
        bool, Field(description="It is about the person, not the team: it goes to User/")
    ] = False,
) -> Written:
    """Propose something that later jobs should know, or a correction to a memory. A person
    reviews it first. Search before you propose. Leave out secrets and this task's progress."""
    space = call.space
    if updates:
        memories, (memory_id,) = space.memories_of(updates)
        return call.written(memories.edit(memory_id, text, title or None))
    holder = space.root("User") if personal else space
    return call.written(holder.memory.add(text, title, type=type, cues=cues))
