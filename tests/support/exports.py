"""Made-up data exports, shaped as ChatGPT's and Claude.ai's are."""

import json
import zipfile
from datetime import UTC, datetime


def node(key, parent, role, text, **message):
    content = text if isinstance(text, dict) else {"content_type": "text", "parts": [text]}
    message = {"id": key, "author": {"role": role}, "content": content, **message}
    return {"id": key, "parent": parent, "message": message}


def chatgpt(name, *said, day="2026-03-02", **keys):
    """The person and the assistant take turns."""
    mapping, last = {"root": {"id": "root", "parent": None, "message": None}}, "root"
    for number, text in enumerate(said):
        key = f"{name}-{number}"
        mapping[key], last = node(key, last, ("user", "assistant")[number % 2], text), key
    time = datetime.fromisoformat(f"{day}T12:00").timestamp() + 0.25
    times = {"create_time": time, "update_time": time}
    return {"id": name, "title": name, "mapping": mapping, "current_node": last, **times, **keys}


def message(key, parent, sender, text, **keys):
    content = [{"type": "text", "text": text}]
    return {"uuid": key, "parent_message_uuid": parent, "sender": sender, "content": content} | keys


def claude(name, *said, day="2026-03-02", **keys):
    messages = [
        message(f"{name}-{n}", f"{name}-{n - 1}", ("human", "assistant")[n % 2], text)
        for n, text in enumerate(said)
    ]
    time = datetime.fromisoformat(f"{day}T12:00").astimezone(UTC).isoformat()
    return {"uuid": name, "created_at": time, "updated_at": time, "chat_messages": messages} | keys


def zipped(path, members):
    """A member is text, bytes, or a value for JSON."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in members.items():
            archive.writestr(name, value if isinstance(value, str | bytes) else json.dumps(value))
    return path
