"""The tools for the team's board."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from spacekeeper.mcp.tools import Call, Tools, Written

tools = Tools(lambda space: space.holds("roster.md", "tasks.md"))
Assignee = Annotated[str, Field(description="An agent's or a person's name, or `me`")]
_MOST_TASKS = 100
_LONGEST_TEXT = 2000
_WAITS = "It is on the board. Nobody starts on it until a person confirms it."


@dataclass(frozen=True)
class Tasks:
    receipt: str
    note: str
    tasks: list[dict[str, str | int]]


@tools.reads
def list_tasks(
    call: Call,
    state: Literal["", "captured", "open", "running", "done", "cancelled"] = "",
    assignee: Assignee = "",
    containing: Annotated[str, Field(description="Only tasks with this text or id")] = "",
) -> Tasks:
    """The team's board, tasks.md: without `state`, all that is not finished. Look here
    before you add a task, so that one matter keeps one id."""
    from spacekeeper.records.knowledge.record import UNREVIEWED

    wanted = containing.casefold()
    tasks = [
        task
        for task in call.space.board.list(state, assignee)
        if (state or not task.is_finished) and wanted in f"{task.id} {task.request}".casefold()
    ]
    mask = call.space.secrets.mask  # Before a text is cut, as half of a secret is not found.
    rows: list[dict[str, str | int]] = [
        {key: mask(value)[:_LONGEST_TEXT] for key, value in task.facts().items() if value}
        | {"line": task.line}
        for task in tasks[-_MOST_TASKS:]
    ]
    note = f"{UNREVIEWED} Nobody starts on a captured task."
    if len(tasks) > len(rows):
        note += f" These are the last {len(rows)} of {len(tasks):,}; narrow the list."
    return Tasks(call.receipt(["tasks.md"] if rows else []), note, rows)


@tools.writes
def add_task(call: Call, text: str, assignee: Assignee = "") -> Written:
    """Someone must act: put it on the board. With no assignee it is for any person. A task
    for an agent, you included, waits until a person confirms it."""
    outcome = call.space.board.add(text, assignee)
    written = call.written(outcome)
    waits = call.space.board.get(outcome.id).agent
    return replace(written, message=_WAITS) if waits else written


@tools.writes
def update_task(
    call: Call,
    id: str,
    state: Literal["open", "done", "cancelled"] | None = None,
    text: str | None = None,
    assignee: Assignee | None = None,
) -> Written:
    """Finish, cancel, reword or hand over a task on the board. It keeps its id."""
    return call.written(call.space.board.set(id, state, text=text, assignee=assignee))
