"""The tools for the work record."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from spacekeeper.mcp.tools import Call, Limit, Tools, Written

tools = Tools(lambda space: space.holds("roster.md", "knowledge", "routines"))


@dataclass(frozen=True)
class Lines:
    receipt: str
    note: str
    results: list[dict[str, str | int | bool]]


@tools.reads
def search_record(
    call: Call,
    query: Annotated[str, Field(description="Words; without any, the latest lines")] = "",
    kind: Literal["", "event", "context"] = "",
    limit: Limit = 20,
) -> Lines:
    """Look up what earlier jobs recorded: events, and context that may matter later. Nobody
    has reviewed it. Cite the path and line."""
    from spacekeeper.records.knowledge.record import UNREVIEWED

    found = call.space.knowledge.search(query, limit, kind)
    receipt = call.receipt({entry.path for entry in found})
    return Lines(receipt, UNREVIEWED, [entry.facts() for entry in found])


@tools.writes
def record_event(
    call: Call,
    text: Annotated[str, Field(description="One raw fact, on one line")],
    no_op: Annotated[bool, Field(description="You looked, and found nothing")] = False,
) -> Written:
    """It happened: record it. If someone must act, use add_task instead."""
    return call.written(call.space.knowledge.event(text, found_nothing=no_op))


@tools.writes
def record_context(
    call: Call, text: Annotated[str, Field(description="The fact and its source, on one line")]
) -> Written:
    """It may matter later and needs no action: note it. Such lines are trimmed with age, so
    use propose_memory for what stays true."""
    return call.written(call.space.knowledge.context(text))


@tools.writes
def write_ledger(
    call: Call, text: Annotated[str, Field(description="The whole new ledger")]
) -> Written:
    """Only in a routine's run: replace the state that its next run is given. It is no log,
    so leave out what no longer matters."""
    return call.written(call.space.knowledge.write_ledger(text))
