"""Gemini CLI's chats: `~/.gemini/tmp/PROJECT/chats/session-TIME-ID.jsonl`, earlier `.json`.

A record replaces an earlier one with its id, and `$rewindTo` takes messages back. What
compaction removes or shortens was still said, so `$patch` and `$set` are not followed.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacekeeper.adapters.transcripts.conversation import REWIND, Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.replies import is_refusal
from spacekeeper.adapters.transcripts.tool_calls import tool_turns

_REFERENCED_FILES = "--- Content from referenced files ---"
_NOTICES = ("System: ", "Here is the user's editor context", "Here is a summary of changes in")
# How many messages back a replacement or a rewind is followed. It bounds the memory.
_REACH = 50_000


def recognises(record: Record) -> bool:
    is_header = {"sessionId", "projectHash"} <= record.keys()
    return is_header or (record.get("type") == "gemini" and "content" in record)


def is_headless_output(record: Record) -> bool:
    return record.get("type") == "init" and "session_id" in record


def read(first: Record, records: Iterable[Record]) -> Transcript:
    return Transcript(
        agent="gemini-cli",
        session=as_string(first.get("sessionId")),
        started=as_string(first.get("startTime")),
        folder="",
        turns=_turns(records, "injected" if first.get("kind") == "subagent" else "person"),
    )


def _turns(records: Iterable[Record], prompter: Speaker) -> Iterator[Turn]:
    for record, stands in zip(records, _standing(records), strict=False):
        if stands and record.get("type") == "user":
            yield from _prompt(record, prompter)
        elif stands and record.get("type") == "gemini":
            yield Turn("assistant", "".join(_said(record.get("content"))))
            for call in as_records(record.get("toolCalls")):
                yield from _tool(call)
        elif "$rewindTo" in record:
            yield REWIND


def _standing(records: Iterable[Record]) -> bytearray:
    """For each record, whether it is the last word on a message that was not taken back."""
    stands = bytearray()
    places: OrderedDict[str, int] = OrderedDict()
    for place, record in enumerate(records):
        stands.append(True)
        if (target := as_string(record.get("$rewindTo"))) in places:
            while target in places:
                stands[places.popitem()[1]] = False
        elif message := as_string(record.get("id")):
            if message in places:
                stands[places[message]] = False
            places[message] = place
            if len(places) > _REACH:
                places.popitem(last=False)
    return stands


def _said(content: object) -> list[str]:
    parts = content if isinstance(content, list) else [content]
    return texts_in([part for part in parts if not as_record(part).get("thought")])


def _prompt(record: Record, speaker: Speaker) -> Iterator[Turn]:
    parts = _said(record.get("content"))
    # It is there where a command or an @file made the prompt differ from what was typed.
    if typed := "".join(_said(record.get("displayContent"))):
        yield Turn(speaker, typed)
        yield Turn("injected", "\n".join(parts).replace(typed, "", 1))
        return
    for part in parts:
        before, marker, after = part.partition(_REFERENCED_FILES)
        yield Turn("injected" if part.startswith(_NOTICES) else speaker, before)
        if marker:
            speaker = "injected"
            yield Turn(speaker, after)


def _tool(call: Record) -> list[Turn]:
    outputs: list[str] = []
    for part in as_records(call.get("result")):
        response = as_record(as_record(part.get("functionResponse")).get("response"))
        outputs += texts_in([response.get("output"), response.get("error"), part])
    name, output, status = call.get("name"), "\n".join(outputs), call.get("status")
    # A command "succeeds" whatever it exits with.
    failed = None if status == "success" and not is_refusal(output) else True
    first, *said = tool_turns(name, call.get("args"), output, failed=failed)
    return [first if status in ("success", "error") else replace(first, failed=False), *said]
