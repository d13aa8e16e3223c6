"""How receipts are stored: a file of lines for each job, and for each MCP server's session."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacekeeper.store.core.store import Store

PROPOSED = "proposed"


class ReceiptLine(NamedTuple):
    time: str
    call: int  # Which call to an MCP server; 0 where the file is a job's own.
    how: str
    path: str  # As it was then. For a proposal, its title.
    revision: str  # For a proposal, its id.
    identity: str
    moment: str = ""  # What made a hook give it: a command, a file, or "the prompt".


def folder_of(store: Store) -> Path:
    return store.private / "jobs" / "receipts"


def lines_in(file: Path) -> Iterator[ReceiptLine]:
    try:
        rows = file.read_bytes().splitlines()
    except FileNotFoundError:
        return
    for row in rows:
        try:
            yield ReceiptLine(*json.loads(row))
        except (ValueError, TypeError, RecursionError):
            continue  # Blank, or cut off when its writer was killed.


def proposing_calls(store: Store) -> dict[str, str]:
    """By proposal, the MCP call that made it, as a job's `calls` name it."""
    return {
        line.revision: f"{file.stem}-{line.call}"
        for file in folder_of(store).glob("*.jsonl")
        for line in lines_in(file)
        if line.how == PROPOSED
    }
