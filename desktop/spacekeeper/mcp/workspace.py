"""The tools for other spaces, and for a thread's checklist."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.plain_data import fields
from spacekeeper.mcp.tools import Call, StartLine, Tools
from spacekeeper.store.core.actors import job_thread

tools = Tools(lambda space: space.holds("threads", "agents"))
_MOST_LISTED = 500


@dataclass(frozen=True)
class Source:
    note: str
    path: str
    files: list[str] = field(default_factory=list)
    text: str = ""
    start_line: int = 0
    end_line: int = 0


@dataclass(frozen=True)
class Item:
    number: int
    text: str
    status: str


@dataclass(frozen=True)
class Checklist:
    receipt: str
    items: list[Item]


@tools.reads
def fetch_workspace_source(
    call: Call,
    space: Annotated[str, Field(description="Its name, as Workspace Routing gives it")],
    path: Annotated[str, Field(description="A file, or a folder to list; by default all")] = "",
    start_line: StartLine = 1,
) -> Source:
    """Read another space that a person has allowed you to read. Nothing there can be
    changed from here."""
    found = call.space.workspace.fetch(space, path, start_line)
    if not isinstance(found, list):
        return Source(**fields(found, "note", "path", "text", "start_line", "end_line"))
    more = len(found) - _MOST_LISTED
    note = f"There are {more:,} more. Name a folder." if more > 0 else ""
    return Source(note, path, found[:_MOST_LISTED])


@tools.writes
def set_task_status(
    call: Call,
    task: Annotated[str | int, Field(description="Its number in Thread/TASKS.md, or its text")],
    status: Annotated[str, Field(description="todo, doing, blocked, done or cancelled")],
    thread: Annotated[str, Field(description="By default, the one that you work in")] = "",
) -> Checklist:
    """Set the status of an item on this thread's checklist. The files in Thread/ follow."""
    if not (name := thread or job_thread()):
        raise SpaceError("invalid", "This job is in no thread, so name one.")
    threads = call.space.threads
    threads.set_status(name, str(task), status)
    call.space.workspace.follow_thread(threads.get(name))
    items = [Item(item.number, item.text, item.status) for item in threads.checklist(name)]
    return Checklist(call.receipt(), items)
