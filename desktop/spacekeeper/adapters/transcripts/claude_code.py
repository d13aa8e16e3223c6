"""Claude Code's transcripts: `~/.claude/projects/PROJECT/ID.jsonl`."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from spacekeeper.adapters.transcripts.blocks import turns_in
from spacekeeper.adapters.transcripts.claude_branches import rewound
from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.prompts import NOTICES, with_arguments
from spacekeeper.adapters.transcripts.records import (
    Record,
    Records,
    as_record,
    as_records,
    as_string,
    texts_in,
)
from spacekeeper.adapters.transcripts.tool_calls import ToolCalls
from spacekeeper.adapters.transcripts.tool_effects import with_inserted_skill

PERSON_SOURCES = ("typed", "queued", "sdk")
NOT_TYPED_FLAGS = ("isSidechain", "isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
# A converter may count its records, and then an id tells only within its session.
_COUNTER = re.compile(r"\D?\d{1,6}")


def recognises(record: Record) -> bool:
    field = "attachment" if record.get("type") == "attachment" else "message"
    is_known = record.get("type") in ("user", "assistant", "attachment")
    return is_known and isinstance(record.get(field), dict)


def is_headless_output(record: Record) -> bool:
    # On disk the key is `sessionId`.
    is_event = record.get("type") in ("system", "assistant", "user", "result")
    return is_event and "session_id" in record and "sessionId" not in record


def read(first: Record, records: Records) -> Transcript:
    return Transcript(
        agent="claude-code",
        session=session_of(first, records),
        started=as_string(first.get("timestamp")),
        folder=as_string(first.get("cwd")),
        turns=_turns(records),
        parent=as_string((as_record(first.get("forkedFrom")) or first).get("sessionId")),
    )


def session_of(first: Record, records: Records) -> str:
    """The last one named, as a resumed copy can begin with its parent's records."""
    session = as_string(first.get("sessionId"))
    if session != records.path.stem:
        for record in filter(recognises, records):
            session = as_string(record.get("sessionId")) or session
    return session


def _turns(records: Records) -> Iterator[Turn]:
    reader, taken_back, is_taken_back = _Reader(), rewound(records.path), False
    for number, record in enumerate(records):
        own_id = as_string(record.get("uuid"))
        if own_id:  # A record outside the tree goes with the one before it.
            is_taken_back = number in taken_back
        for turn in reader.turns(record):
            if turn.text or turn.tool or turn.failed:
                yield replace(turn, record=_lasting_id(record), is_taken_back=is_taken_back)


def _lasting_id(record: Record) -> str:
    source = as_record(record.get("forkedFrom"))
    given = as_string(source.get("messageUuid") or record.get("uuid"))
    if _COUNTER.fullmatch(given):
        return f"{as_string((source or record).get('sessionId'))} {given}"
    return given


class _Reader:
    def __init__(self) -> None:
        self._calls = ToolCalls()
        # One file can be resumed by several versions, and only newer ones mark their prompts.
        self._marking_versions: set[str] = set()
        self._system_prompt = ""
        self._has_attachments = False
        self._queue: deque[str] = deque()

    def turns(self, record: Record) -> Iterator[Turn]:
        kind, message = record.get("type"), as_record(record.get("message"))
        attachment = as_record(record.get("attachment"))
        self._has_attachments |= kind == "attachment"
        if kind == "user":
            yield from self._user_turns(record, message)
        elif kind == "assistant" and message.get("model") != "<synthetic>":
            yield from turns_in(message.get("content"), "assistant", self._calls, is_flagged=True)
        elif attachment.get("type") == "prompt_snapshot":
            latest = "\n".join(texts_in(attachment.get("systemPrompt")))
            if latest != self._system_prompt:
                self._system_prompt = latest
                yield Turn("injected", latest)
        elif kind == "attachment":
            yield _attached(record, attachment)
        elif kind == "queue-operation" and not (self._has_attachments or self._marking_versions):
            yield from self._follow_queue(record)

    def _user_turns(self, record: Record, message: Record) -> Iterator[Turn]:
        version = as_string(record.get("version"))
        if "promptSource" in record:
            self._marking_versions.add(version)
        is_typed = _is_typed(record, marks_prompts=version in self._marking_versions)
        speaker: Speaker = "person" if is_typed else "injected"
        for turn in turns_in(message.get("content"), speaker, self._calls, is_flagged=True):
            if turn.speaker == speaker and not (turn.tool or _is_from_program(record)):
                yield from with_arguments(with_inserted_skill(turn))
            else:
                yield with_inserted_skill(turn)

    def _follow_queue(self, record: Record) -> Iterator[Turn]:
        """Versions without attachments keep no other trace of what is typed while the agent works.

        "remove" hands a prompt to the running turn; after "dequeue" it gets a record of its own.
        """
        operation = record.get("operation")
        if operation == "enqueue":
            self._queue.append("\n".join(texts_in(record.get("content"))))
        elif operation == "popAll":
            self._queue.clear()
        elif operation in ("remove", "dequeue") and self._queue:
            text = self._queue.popleft()
            if operation == "remove" and not text.lstrip().startswith(("<", "{", "/")):
                yield Turn("person", text, shares_place=True)


def _is_from_program(record: Record) -> bool:
    origin = as_record(record.get("origin")).get("kind", "human")
    return origin != "human" or any(record.get(flag) for flag in NOT_TYPED_FLAGS)


def _is_typed(record: Record, marks_prompts: bool) -> bool:
    if _is_from_program(record):
        return False
    if marks_prompts:
        return record.get("promptSource") in PERSON_SOURCES or bool(record.get("origin"))
    text = "".join(texts_in(as_record(record.get("message")).get("content")))
    return not text.lstrip().startswith(NOTICES)


def _attached(record: Record, attachment: Record) -> Turn:
    if attachment.get("type") == "queued_command":
        # What the person types while the agent works is recorded only here.
        is_prompt = attachment.get("commandMode", "prompt") == "prompt"
        is_typed = is_prompt and not (_is_from_program(record) or _is_from_program(attachment))
        prompt = "\n".join(texts_in(attachment.get("prompt")))
        return Turn("person" if is_typed else "injected", prompt)
    parts = as_records(record.get("rendered")) or as_records(attachment.get("files"))
    texts = [text for part in parts or [attachment] for text in texts_in(part.get("content"))]
    return Turn("injected", "\n".join(texts))
