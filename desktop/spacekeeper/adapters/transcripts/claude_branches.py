"""A Claude Code transcript is a tree: a rewind leaves the old turns, and starts a new branch."""

import os
from functools import lru_cache
from pathlib import Path

from spacekeeper.adapters.transcripts.files import opened
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    read_records,
)
from spacekeeper.base.system.disk import settled_signature

_BEGINNING = -1
_UNKNOWN = -2


def rewound(path: Path) -> set[int]:
    """The numbers, from 0, of the records that were taken back."""
    with opened(path) as file:
        signature = settled_signature(os.fstat(file.fileno()))
    return _remembered(path, signature) if signature else _rewound(path)


@lru_cache(maxsize=1000)
def _remembered(path: Path, _signature: str) -> set[int]:
    """It takes a pass over the file, and an estimate has often just made one."""
    return _rewound(path)


def _rewound(path: Path) -> set[int]:
    tree = _Tree()
    for number, record in enumerate(read_records(path)):
        tree.add(number, record)
    return tree.taken_back()


class _Tree:
    """Of messages alone, as notes and attachments can stand between a prompt and its parent."""

    def __init__(self) -> None:
        self._message_by_id: dict[str, int] = {}
        self._parents: dict[int, int] = {}
        self._notes: dict[int, int] = {}
        self._prompts: list[int] = []

    def add(self, number: int, record: Record) -> None:
        own_id = as_string(record.get("uuid"))
        if not own_id or own_id in self._message_by_id or record.get("isSidechain"):
            return
        parent = self._parent_of(record)
        if record.get("type") not in ("user", "assistant") or record.get("isMeta"):
            self._message_by_id[own_id] = self._notes[number] = parent
            return
        self._message_by_id[own_id], self._parents[number] = number, parent
        if _is_prompt(record):
            self._prompts.append(number)

    def taken_back(self) -> set[int]:
        """A prompt is taken back by a later one in its place, unless its branch went on after that.

        Parallel tool calls branch too, but not with prompts.
        """
        last_heard = {number: number for number in self._parents}
        for number, parent in reversed(self._parents.items()):
            if parent >= 0:
                last_heard[parent] = max(last_heard[parent], last_heard[number])
        latest = {self._parents[prompt]: prompt for prompt in self._prompts}
        gone = set()
        for prompt in self._prompts:
            parent = self._parents[prompt]
            # In a file without links, every prompt seems to stand at the beginning.
            is_linked = parent >= 0 or (parent == _BEGINNING and last_heard[prompt] > prompt)
            if is_linked and last_heard[prompt] < latest[parent]:
                gone.add(prompt)
        for number, parent in (*self._parents.items(), *self._notes.items()):
            if parent in gone:
                gone.add(number)
        return gone

    def _parent_of(self, record: Record) -> int:
        if parent := as_string(record.get("parentUuid") or record.get("logicalParentUuid")):
            return self._message_by_id.get(parent, _UNKNOWN)
        is_first = "parentUuid" in record and record.get("subtype") != "compact_boundary"
        return _BEGINNING if is_first else _UNKNOWN


def _is_prompt(record: Record) -> bool:
    return record.get("type") == "user" and (
        not record.get("isCompactSummary")
        and not any(block.get("type") == "tool_result" for block in _blocks(record))
    )


def _blocks(record: Record) -> list[Record]:
    return as_records(as_record(record.get("message")).get("content"))
