"""A chat in Claude.ai's data export: the messages of all its branches, in one list."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from spacekeeper.adapters.transcripts.branches import kept_branch
from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.records import Record, as_records, as_string

_SPEAKERS: dict[str, Speaker] = {"human": "person", "assistant": "assistant"}
_PARENT = "parent_message_uuid"
_SAID = ("text", "voice_note")
# Older replies hold their reasoning, and a stand-in for each use of a tool, among their words.
_NOT_SAID = re.compile(
    r"<antThinking>.*?(?:</antThinking>|\Z)"
    r"|```\nThis block is not supported on your current device yet\.\n```",
    re.S,
)


def recognises(record: Record) -> bool:
    return isinstance(record.get("chat_messages"), list)


def is_headless_output(record: Record) -> bool:
    return False


def is_off_the_record(chat: Record) -> bool:
    return False


def changed(chat: Record) -> float:
    return _seconds(chat.get("updated_at")) or _seconds(chat.get("created_at"))


def read(first: Record, records: Iterable[Record]) -> Transcript:
    session, started = as_string(first.get("uuid")), as_string(first.get("created_at"))
    return Transcript("claude-ai", session, started if _seconds(started) else "", "", _turns(first))


def _seconds(time: object) -> float:
    try:
        return max(0, datetime.fromisoformat(as_string(time)).timestamp())
    except (ValueError, OverflowError, OSError):
        return 0


def _turns(chat: Record) -> Iterator[Turn]:
    for message in _kept(chat):
        if speaker := _SPEAKERS.get(as_string(message.get("sender"))):
            text = _said(message) if speaker == "person" else _NOT_SAID.sub("", _said(message))
            yield Turn(speaker, text, record=as_string(message.get("uuid")))


def _kept(chat: Record) -> list[Record]:
    messages = as_records(chat["chat_messages"])
    if not any(message.get(_PARENT) for message in messages):
        return messages  # An old export, which holds one branch.
    by_id = {as_string(message.get("uuid")): message for message in messages}
    leaf = as_string(chat.get("current_leaf_message_uuid"))
    return kept_branch(by_id, leaf if leaf in by_id else [*by_id][-1], _PARENT)


def _said(message: Record) -> str:
    """Its `text` also holds the reasoning and tools' stand-ins. An attachment is never said."""
    if blocks := as_records(message.get("content")):
        said = (b.get("text") or b.get("transcript") for b in blocks if b.get("type") in _SAID)
        return "\n".join(map(as_string, said))
    return as_string(message.get("text"))
