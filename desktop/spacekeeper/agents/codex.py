"""Codex's rollouts: `~/.codex/sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`.

Each message is there twice: as an event for the screen and as an item for the model. Only the
events tell what the person typed. The first versions wrote bare items and no events.
"""

import re
from collections.abc import Iterable, Iterator

from spacekeeper.agents.conversation import Speaker, Transcript, Turn
from spacekeeper.agents.records import Record, as_record, as_string, texts_in
from spacekeeper.agents.tool_calls import ToolCalls
from spacekeeper.agents.tool_effects import with_inserted_skill

SPEAKER_BY_EVENT: dict[str, Speaker] = {
    "UserMessage": "person",
    "AgentMessage": "assistant",
    "user_message": "person",
    "agent_message": "assistant",
}
CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")

# Editors put the open files and the selection in front of the prompt.
_EDITOR_CONTEXT = re.compile(r"# (?:Context from|Files mentioned).*?## My request[ \w]*:", re.S)
# Context in the person's role, where the version does not label it.
_UNLABELLED_CONTEXT = re.compile(r"# AGENTS\.md instructions.*|<(\w+)>.*</\1>", re.S)
# An output has no flag for failure, only these words at its start.
_FAILURE = re.compile(
    r"^(?:apply_patch verification failed|patch rejected|aborted|Script failed)"
    r'|(?:^Exit code:|^Process exited with code|"exit_code":) ?-?[1-9]',
    re.M,
)


def recognises(record: Record) -> bool:
    if record.get("type") in ("session_meta", "event_msg", "response_item"):
        return isinstance(record.get("payload"), dict)
    return "record_type" in record or {"id", "timestamp", "instructions"} <= record.keys()


def is_headless_output(record: Record) -> bool:
    return record.get("type") in ("thread.started", "turn.started", "item.completed")


def read(first: Record, records: Iterable[Record]) -> Transcript:
    header = first["payload"] if first.get("type") == "session_meta" else first
    return Transcript(
        agent="codex",
        session=as_string(header.get("id")),
        started=as_string(header.get("timestamp")),
        folder=as_string(header.get("cwd")),
        turns=_turns(records, is_subagent(header)),
    )


def is_subagent(header: Record) -> bool:
    return (
        header.get("thread_source") == "subagent"
        or "subagent" in as_record(header.get("source"))
        or bool(header.get("parent_thread_id"))
    )


def _turns(records: Iterable[Record], by_subagent: bool) -> Iterator[Turn]:
    calls = ToolCalls()
    for record in records:
        for turn in _record_turns(record, calls):
            if turn.speaker != "person":
                yield turn
            elif by_subagent:
                yield Turn("injected", turn.text)
            else:
                context = _EDITOR_CONTEXT.match(turn.text.lstrip())
                yield Turn("injected", context[0] if context else "")
                yield Turn("person", turn.text.lstrip()[context.end() if context else 0 :])


def _record_turns(record: Record, calls: ToolCalls) -> Iterator[Turn]:
    kind, payload = record.get("type"), as_record(record.get("payload"))
    if kind == "event_msg":
        yield from _event_turns(payload)
    elif kind == "compacted":
        yield Turn("injected", as_string(payload.get("message")))
    elif kind == "response_item":
        yield from _item_turns(payload, calls, has_events=True)
    else:
        yield from _item_turns(record, calls, has_events=False)


def _event_turns(event: Record) -> Iterator[Turn]:
    if event.get("type") == "item_completed":
        event = as_record(event.get("item"))
    speaker = SPEAKER_BY_EVENT.get(as_string(event.get("type")))
    if speaker and event.get("kind") in (None, "plain"):
        yield Turn(speaker, "\n".join(texts_in(event.get("content") or event.get("message"))))


def _item_turns(item: Record, calls: ToolCalls, has_events: bool) -> Iterator[Turn]:
    kind = item.get("type")
    if kind in CALLS:
        name = "__".join(texts_in([item.get("namespace"), item.get("name")]))
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        calls.note(item.get("call_id"), name, arguments)
    elif kind in OUTPUTS:
        output = item.get("output")
        content = "\n".join(texts_in(as_record(output).get("content", output)))
        yield calls.result(
            item.get("call_id"), content, failed=bool(_FAILURE.search(content[:300]))
        )
    elif kind == "message":
        for text in texts_in(item.get("content")):
            speaker = _speaker_of(item, text)
            if speaker == "injected" or not has_events:
                yield with_inserted_skill(Turn(speaker, text))


def _speaker_of(message: Record, text: str) -> Speaker:
    if message.get("role") == "assistant":
        return "assistant"
    if message.get("role") != "user":
        return "injected"
    metadata = as_record(message.get("internal_chat_message_metadata_passthrough"))
    if labels := texts_in(metadata.get("content_item_kinds")):
        return "person" if any(label.startswith("user.") for label in labels) else "injected"
    return "injected" if _UNLABELLED_CONTEXT.fullmatch(text.strip()) else "person"
