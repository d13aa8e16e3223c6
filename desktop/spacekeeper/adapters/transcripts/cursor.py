"""Cursor's `agent-transcripts/`. They have no times, no folder, and seldom a tool's result."""

import re
from collections.abc import Iterable, Iterator

from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.adapters.transcripts.records import (
    Record,
    Records,
    as_record,
    as_records,
    texts_in,
)
from spacekeeper.adapters.transcripts.tool_calls import tool_turns

_TYPED = re.compile(r"<user_query>(.*)</user_query>", re.S)
_USUAL_NAMES = {"StrReplace": "Edit", "ReadFile": "Read"}


def recognises(record: Record) -> bool:
    is_turn = record.get("role") in ("user", "assistant") and "type" not in record
    return is_turn and "content" in as_record(record.get("message"))


def is_headless_output(record: Record) -> bool:
    return False


def read(first: Record, records: Records) -> Transcript:
    is_in_place = "agent-transcripts" in records.path.parts
    return Transcript("cursor", records.path.stem if is_in_place else "", "", "", _turns(records))


def _turns(records: Iterable[Record]) -> Iterator[Turn]:
    for record in filter(recognises, records):
        content = record["message"]["content"]
        text = "\n".join(texts_in(content))
        if record["role"] == "assistant":
            yield Turn("assistant", text)
            for block in (b for b in as_records(content) if b.get("type") == "tool_use"):
                name = str(block.get("name"))
                yield from tool_turns(_USUAL_NAMES.get(name, name), block.get("input"), "")
        elif "</user_query>" in text and (typed := _TYPED.search(text)):
            yield Turn("person", typed[1])
        else:
            yield Turn("injected" if text.lstrip().startswith("<") else "person", text)
