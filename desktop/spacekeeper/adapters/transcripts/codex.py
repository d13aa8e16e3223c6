"""Codex's rollouts: `~/.codex/sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`.

Each message is there twice: as an event for the screen and as an item for the model. Only the
events tell what the person typed. The first versions wrote bare items and no events.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.records import Record, as_record, as_string, texts_in
from spacekeeper.adapters.transcripts.replies import is_refusal
from spacekeeper.adapters.transcripts.tool_calls import ToolCalls
from spacekeeper.adapters.transcripts.tool_effects import with_inserted_skill

SPEAKER_BY_EVENT: dict[str, Speaker] = {
    "UserMessage": "person",
    "AgentMessage": "assistant",
    "user_message": "person",
    "agent_message": "assistant",
}
CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")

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
_NOT_STARTED = re.compile(
    r"(?:exec_command|write_stdin) failed|execution error:|failed (?:in sandbox|to parse function)"
    r"|command timed out"
)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.M)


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
        parent=as_string(header.get("forked_from_id")),
    )


def is_subagent(header: Record) -> bool:
    return (
        header.get("thread_source") == "subagent"
        or "subagent" in as_record(header.get("source"))
        or bool(header.get("parent_thread_id"))
    )


class _Calls(ToolCalls):
    """A command that takes long is answered in a later call, which names only its session."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, str] = {}

    def begin(self, item: Record) -> None:
        name = "__".join(texts_in([item.get("namespace"), item.get("name")]))
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        if name == "write_stdin":
            with suppress(ValueError, RecursionError):
                session = as_record(json.loads(as_string(arguments))).get("session_id")
                arguments = {"cmd": self._running.get(str(session))}
        is_local_shell = item.get("type") == "local_shell_call"
        self.note(item.get("call_id"), "local_shell" if is_local_shell else name, arguments)

    def end(self, item: Record) -> list[Turn]:
        call_id, output = item.get("call_id"), item.get("output")
        content = "\n".join(texts_in(as_record(output).get("content", output)))
        if not (command := self.command(call_id)):
            return self.result(call_id, content, failed=bool(_FAILURE.search(content[:300])))
        if running := _STILL_RUNNING.search(content[:300]):
            self._running[running[1]] = command
        has_no_report = is_refusal(content) or _NOT_STARTED.match(content)
        return self.result(call_id, content, failed=True if has_no_report else None)


def _turns(records: Iterable[Record], by_subagent: bool) -> Iterator[Turn]:
    calls, taken_back = _Calls(), _rolled_back(records)
    # A fork gives its copies new times and no ids, so they are known by their first ancestor.
    ancestor, said = "", 0
    for number, record in enumerate(records):
        if record.get("type") == "session_meta":
            header = as_record(record.get("payload"))
            ancestor = as_string(header.get("forked_from_id") or header.get("id"))
        is_taken_back = any(number in stretch for stretch in taken_back)
        for turn in _record_turns(record, calls):
            said += turn.speaker == "person"
            lasting_id = f"{ancestor} {said}" if ancestor else ""
            for piece in _attributed(turn, by_subagent):
                yield replace(piece, record=lasting_id, is_taken_back=is_taken_back)


def _attributed(turn: Turn, by_subagent: bool) -> list[Turn]:
    if turn.speaker != "person":
        return [turn]
    if by_subagent:
        return [replace(turn, speaker="injected")]
    context = _EDITOR_CONTEXT.match(text := turn.text.lstrip())
    if not context:
        return [turn]
    return [Turn("injected", context[0]), replace(turn, text=text[context.end() :])]


def _rolled_back(records: Iterable[Record]) -> list[range]:
    """The stretches of records that were taken back. A rollback counts in prompts."""
    prompts: list[int] = []
    stretches = []
    for number, record in enumerate(records):
        event = as_record(record.get("payload")) if record.get("type") == "event_msg" else {}
        count = event.get("num_turns") if event.get("type") == "thread_rolled_back" else 0
        if isinstance(count, int) and count > 0 and prompts:
            stretches.append(range(prompts[-count:][0], number))
            del prompts[-count:]
        elif any(turn.speaker == "person" for turn in _event_turns(event)):
            prompts.append(number)
    return stretches


def _record_turns(record: Record, calls: _Calls) -> Iterator[Turn]:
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


def _item_turns(item: Record, calls: _Calls, has_events: bool) -> Iterator[Turn]:
    kind = item.get("type")
    if kind in CALLS:
        calls.begin(item)
    elif kind in OUTPUTS:
        yield from calls.end(item)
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
