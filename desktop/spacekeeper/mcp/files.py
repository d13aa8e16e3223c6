"""The tools for the space as a whole: its brief and its files."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from spacekeeper.mcp.door import Call, Door

StartLine = Annotated[int, Field(ge=1, description="The first line to return")]


@dataclass(frozen=True)
class Brief:
    receipt: str
    text: str
    left_out: list[str]


@dataclass(frozen=True)
class File:
    receipt: str
    note: str
    path: str
    start_line: int
    end_line: int
    total_lines: int
    text: str


def register(door: Door) -> None:
    @door.reads
    def get_brief(
        request: Annotated[str, Field(description="What you were asked, if you know")] = "",
    ) -> Brief:
        """What every job should start with: standing instructions, pinned memories and an index
        of the others, each with its path. Skip it if a <spacekeeper> block is in your context."""
        with door.call() as call:
            brief = call.space.brief(request)
            call.space.shares.acknowledge(brief.given)
            left_out = [part.path for part in brief.left_out]
            return Brief(call.receipt(brief.given, "given"), brief.text, left_out)

    @door.reads
    def read_file(
        path: Annotated[str, Field(description="Relative to the space, as results give it")],
        start_line: StartLine = 1,
    ) -> File:
        """Read a text file of the space: a memory, memory/MEMORY.md (the list of all memories),
        a document, a past job's run file, or a file under Agent/ or User/.
        A long file comes in parts."""
        with door.call() as call:
            return file_at(call, path, start_line)


def file_at(call: Call, path: str, start_line: int) -> File:
    found = call.space.files.read(path, start_line)
    lines = (found.start_line, found.end_line, found.total_lines)
    return File(call.receipt([found.path]), found.note, found.path, *lines, found.text)
