"""The tools for memories."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from spacekeeper.mcp.door import Door, Written

Query = Annotated[str, Field(description="Words, or a question")]
Limit = Annotated[int, Field(ge=1, description="The most results to return; at most 50 come")]
MOST_RESULTS = 50
_LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Memory:
    id: str
    title: str
    type: str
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


def register(door: Door) -> None:
    @door.reads
    def search_memories(query: Query, limit: Limit = 8) -> Memories:
        """Search the facts, preferences and decisions that people have approved for this space,
        best match first. Use it before you ask or guess, and cite the path and lines."""
        with door.call() as call:
            space = call.space
            found = space.workspace.search_memories(query, min(limit, MOST_RESULTS))
            paths = [memory.path for memory in found]
            titles = space.secrets.mask_each(memory.title for memory in found)
            bodies = space.files.bodies(paths, _LONGEST_TEXT)
            results = [
                Memory(
                    m.id, title, m.type, m.path, b.start_line, b.end_line, b.text.rstrip(), b.note
                )
                for m, title, b in zip(found, titles, bodies, strict=True)
            ]
            return Memories(call.receipt(paths), results, space.meaning.note)

    @door.writes
    def propose_memory(
        text: Annotated[str, Field(description="One lasting fact that is clear on its own")],
        title: Annotated[str, Field(description="By default, the text's start")] = "",
        type: Literal["fact", "preference", "decision", "reference", "lesson"] = "fact",
        updates: Annotated[
            str, Field(description="The id or path of the memory whose whole text this replaces")
        ] = "",
        personal: Annotated[
            bool, Field(description="It is about the person, not the team: it goes to User/")
        ] = False,
    ) -> Written:
        """Propose something that later jobs should know, or a correction to a memory. A person
        reviews it first. Search before you propose. Leave out secrets and this task's progress."""
        with door.call() as call:
            root, updates = (
                call.space.workspace.locate(updates) if updates else ("User" * personal, "")
            )
            memories = (call.space.root(root) if root else call.space).memory
            if updates:
                return call.written(memories.edit(updates, text, title or None))
            return call.written(memories.add(text, title, type=type))
