"""What `opencode export ID` prints: the session's `info`, then its messages.

Version 2 has other messages. They are put in the first version's shape.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from spacekeeper.adapters.transcripts.conversation import REWIND, Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.records import (
    Record,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.tool_calls import OUR_SERVERS, tool_turns

_ABORTED = "User aborted the command"
_OUR_TOOL_IN_CODE = re.compile(rf"\btools\W{{1,3}}(?:{'|'.join(OUR_SERVERS)})\b")


def recognises(record: Record) -> bool:
    info = as_record(record.get("info"))
    return as_string(info.get("id")).startswith("ses") or ("role" in info and "parts" in record)


def is_headless_output(record: Record) -> bool:
    return "sessionID" in record and "part" in record


def read(first: Record, records: Iterable[Record]) -> Transcript:
    info = as_record(first.get("info"))
    is_child = "role" not in info and info.get("parentID")
    return Transcript(
        agent="opencode",
        session=as_string(info.get("sessionID") or info.get("id")),
        started=_time(as_record(info.get("time")).get("created")),
        folder=as_string((as_record(info.get("location")) or info).get("directory")),
        turns=_turns(records, "injected" if is_child else "person", as_record(info.get("revert"))),
    )


def _time(milliseconds: object) -> str:
    if not isinstance(milliseconds, int) or not 0 < milliseconds < 10**13:
        return ""
    return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat()


def _turns(messages: Iterable[Record], prompter: Speaker, revert: Record) -> Iterator[Turn]:
    """What was reverted stays until the next prompt, which deletes it."""
    for message in (m if "parts" in m else _as_version_1(m) for m in messages):
        info = as_record(message.get("info"))
        # A fork gives its copies new ids, and keeps their times to the millisecond.
        created = as_record(info.get("time")).get("created")
        lasting_id = str(created) if _time(created) else ""
        is_target = "messageID" in revert and revert["messageID"] == info.get("id")
        for part in as_records(message.get("parts")):
            if is_target and revert.get("partID") in (None, part.get("id")):
                yield REWIND
                return
            for turn in _part_turns(part, _speaker_of(info, prompter)):
                yield replace(turn, record=lasting_id)


def _as_version_1(message: Record) -> Record:
    kind = message.get("type")
    info = {"id": message.get("id"), "time": message.get("time"), "role": kind}
    if kind in ("user", "synthetic"):
        return {"info": info, "parts": [{"type": "text", "text": message.get("text")}]}
    parts = as_records(message.get("content")) if kind == "assistant" else []
    return {"info": info, "parts": [_tool_part(p) if "state" in p else p for p in parts]}


def _tool_part(part: Record) -> Record:
    state, name = as_record(part["state"]), as_string(part.get("name"))
    given = as_record(state.get("input"))
    if name == "execute" and _OUR_TOOL_IN_CODE.search(as_string(given.get("code"))):
        name = f"{OUR_SERVERS[0]}_{name}"
    told = {
        "input": {"name": given.get("id")} if name == "skill" else given,
        "output": "\n".join(texts_in(state.get("content"))),
        "error": as_record(state.get("error")).get("message"),
    }
    return part | {"tool": name, "state": state | told}


def _part_turns(part: Record, speaker: Speaker) -> list[Turn]:
    if part.get("type") == "text":
        is_added = part.get("synthetic") or part.get("ignored")
        return [Turn("injected" if is_added else speaker, as_string(part.get("text")))]
    state = as_record(part.get("state"))
    if part.get("type") != "tool" or state.get("status") in ("pending", "streaming", "running"):
        return []
    output = as_string(state.get("output") or state.get("error"))
    exit_status = as_record(state.get("metadata")).get("exit")
    failed = state.get("status") != "completed" or bool(exit_status)
    first, *said = tool_turns(part.get("tool"), state.get("input"), output, failed=failed)
    return [replace(first, failed=False) if _ABORTED in output[-200:] else first, *said]


def _speaker_of(info: Record, prompter: Speaker) -> Speaker:
    if info.get("role") == "user":
        return prompter
    # On a reply, `summary` marks a compaction.
    return (
        "assistant" if info.get("role") == "assistant" and not info.get("summary") else "injected"
    )
