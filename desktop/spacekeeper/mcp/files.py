"""The tools for the space as a whole: its brief and its files."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from spacekeeper.base.text.plain_data import fields
from spacekeeper.mcp.tools import Call, StartLine, Tools

tools = Tools()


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


@tools.reads
def get_brief(
    call: Call, request: Annotated[str, Field(description="What you were asked, if you know")] = ""
) -> Brief:
    """What every job should start with: standing instructions, pinned memories and an index
    of the others, each with its path. Skip it if a <spacekeeper> block is in your context."""
    brief = call.space.brief(request)
    call.space.shares.acknowledge(brief.given)
    left_out = [part.path for part in brief.left_out]
    call.receipt(brief.listed, "listed")
    return Brief(call.receipt(brief.given, "given"), brief.text, left_out)


@tools.reads
def read_file(
    call: Call,
    path: Annotated[str, Field(description="Relative to the space, as results give it")],
    start_line: StartLine = 1,
) -> File:
    """Read a text file of the space: a memory, memory/MEMORY.md (the list of all memories),
    a document, a past job's run file, or a file under Agent/ or User/.
    A long file comes in parts."""
    return file_at(call, path, start_line)


def file_at(call: Call, path: str, start_line: int) -> File:
    found = call.space.files.read(path, start_line)
    place = fields(found, "path", "start_line", "end_line", "total_lines")
    return File(receipt=call.receipt([found.path]), note=found.note, text=found.text, **place)
