"""What `opencode export ID` prints: the session's `info`, then its messages."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from spacekeeper.agents.conversation import Speaker, Transcript, Turn
from spacekeeper.agents.records import Record, as_record, as_records, as_string
from spacekeeper.agents.tool_calls import tool_turn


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
        folder=as_string(info.get("directory")),
        turns=_turns(records, "injected" if is_child else "person"),
    )


def _time(milliseconds: object) -> str:
    if not isinstance(milliseconds, int) or not 0 < milliseconds < 10**13:
        return ""
    return datetime.fromtimestamp(milliseconds // 1000, UTC).isoformat()


def _turns(messages: Iterable[Record], prompter: Speaker) -> Iterator[Turn]:
    for message in messages:
        speaker = _speaker_of(as_record(message.get("info")), prompter)
        for part in as_records(message.get("parts")):
            if part.get("type") == "text":
                is_added = part.get("synthetic") or part.get("ignored")
                yield Turn("injected" if is_added else speaker, as_string(part.get("text")))
            elif part.get("type") == "tool":
                state = as_record(part.get("state"))
                output = as_string(state.get("output") or state.get("error"))
                failed = state.get("status") != "completed"
                yield tool_turn(part.get("tool"), state.get("input"), output, failed=failed)


def _speaker_of(info: Record, prompter: Speaker) -> Speaker:
    if info.get("role") == "user":
        return prompter
    # On a reply, `summary` marks a compaction.
    return (
        "assistant" if info.get("role") == "assistant" and not info.get("summary") else "injected"
    )
