"""A plain list of `{role, content}` messages, as chat APIs take them."""

from collections.abc import Iterable, Iterator

from spacekeeper.adapters.transcripts.blocks import turns_in
from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.records import Record, as_record, as_records, as_string
from spacekeeper.adapters.transcripts.tool_calls import ToolCalls

SPEAKER_BY_ROLE: dict[str, Speaker] = {
    "user": "person",
    "human": "person",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
    "system": "injected",
    "developer": "injected",
}


def recognises(record: Record) -> bool:
    return _speaker_of(record) is not None and "content" in record


def is_headless_output(record: Record) -> bool:
    return False


def read(first: Record, records: Iterable[Record]) -> Transcript:
    return Transcript(agent="chat", session="", started="", folder="", turns=_turns(records))


def _speaker_of(message: Record) -> Speaker | None:
    return SPEAKER_BY_ROLE.get(as_string(message.get("role")).strip().lower())


def _turns(messages: Iterable[Record]) -> Iterator[Turn]:
    calls = ToolCalls()
    for message in messages:
        speaker, content = _speaker_of(message), message.get("content")
        for call in as_records(message.get("tool_calls")):
            function = as_record(call.get("function"))
            calls.note(call.get("id"), function.get("name"), function.get("arguments"))
        if function := as_record(message.get("function_call")):  # The older form has no id.
            calls.note("", function.get("name"), function.get("arguments"))
        if speaker == "tool":
            failed = True if message.get("is_error") or message.get("status") == "error" else None
            call_id, name = message.get("tool_call_id"), message.get("name")
            yield from calls.result(call_id, content, name, failed=failed)
        elif speaker:
            yield from turns_in(content, speaker, calls, is_flagged=False)
