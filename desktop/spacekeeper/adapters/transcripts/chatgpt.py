"""A chat in ChatGPT's data export: a tree of messages, and the node at which it stands."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

from spacekeeper.adapters.transcripts.branches import kept_branch
from spacekeeper.adapters.transcripts.conversation import Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.records import Record, as_record, as_string

_SPEAKERS: dict[str, Speaker] = {"user": "person", "assistant": "assistant"}
_NOT_TYPED = ("is_visually_hidden_from_conversation", "is_user_system_message")
_SAID = ("text", "multimodal_text")
# The page draws these as a name, a link or a widget, by the word that comes first.
_MARKED = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_NAME = re.compile(r'\w*entity\ue202\[\s*"[^"]*",\s*("(?:[^"\\]|\\.)*")')
_CITATION = re.compile(
    r"[\ue203-\ue206]|【[\d:]+†[^【】\n]*】|:contentReference\[oaicite:\d+\]\{index=\d+\}"
)
_LATEST = 10**10


def recognises(record: Record) -> bool:
    return isinstance(record.get("mapping"), dict) and not record.keys().isdisjoint(
        ("current_node", "create_time", "conversation_id", "title")
    )


def is_headless_output(record: Record) -> bool:
    return False


def is_off_the_record(chat: Record) -> bool:
    return chat.get("is_do_not_remember") is True


def changed(chat: Record) -> float:
    return _seconds(chat.get("update_time")) or _seconds(chat.get("create_time"))


def read(first: Record, records: Iterable[Record]) -> Transcript:
    created = int(_seconds(first.get("create_time")))
    return Transcript(
        agent="chatgpt",
        session=as_string(first.get("conversation_id") or first.get("id")),
        started=datetime.fromtimestamp(created, UTC).isoformat() if created else "",
        folder="",
        turns=_turns(first),
    )


def _seconds(value: object) -> float:
    return float(value) if isinstance(value, int | float | Decimal) and 0 < value < _LATEST else 0


def _turns(chat: Record) -> Iterator[Turn]:
    nodes = {key: as_record(node) for key, node in chat["mapping"].items()}
    leaf = as_string(chat.get("current_node"))
    for node in kept_branch(nodes, leaf if leaf in nodes else _newest_leaf(nodes), "parent"):
        # Only what is said: newer exports lack the tools' messages, and must read the same.
        if turn := _turn(as_record(node.get("message"))):
            yield turn


def _newest_leaf(nodes: dict[str, Record]) -> str:
    parents = {as_string(node.get("parent")) for node in nodes.values()}
    return max(
        (key for key in reversed(nodes) if key not in parents),
        key=lambda key: _seconds(as_record(nodes[key].get("message")).get("create_time")),
        default="",
    )


def _turn(message: Record) -> Turn | None:
    speaker = _SPEAKERS.get(as_string(as_record(message.get("author")).get("role")))
    content, metadata = as_record(message.get("content")), as_record(message.get("metadata"))
    if not speaker or any(map(metadata.get, _NOT_TYPED)):
        return None
    is_for_a_tool = message.get("recipient") not in (None, "all")
    if is_for_a_tool or content.get("content_type", "text") not in _SAID:
        return None  # Also reasoning, and the custom instructions.
    parts = content["parts"] if isinstance(content.get("parts"), list) else [content.get("text")]
    text = _CITATION.sub("", _MARKED.sub(_shown, "\n".join(filter(None, map(_text_of, parts)))))
    return Turn(speaker, text, record=as_string(message.get("id"))) if text else None


def _shown(marked: re.Match[str]) -> str:
    """A name or a link is part of its sentence."""
    if name := _NAME.match(marked[1]):
        with suppress(ValueError):
            return as_string(json.loads(name[1]))
    kind, *words = marked[1].split("\ue202")
    return " ".join(w for w in words if not re.match(r"turn\d", w)) if kind == "url" else ""


def _text_of(part: object) -> str:
    is_spoken = as_record(part).get("content_type") == "audio_transcription"
    return as_string(as_record(part).get("text") if is_spoken else part)
