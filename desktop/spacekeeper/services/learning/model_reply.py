"""Finds the answer in whatever a language model wrote."""

import json
import re
from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Any]

_OPENING = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_MOST_ATTEMPTS = 50
_THINKING_OPENS = re.compile(r"<think(?:ing)?>")
_THINKING_CLOSES = re.compile(r"</think(?:ing)?>")
_KEEPABLE = r"(?:memor|fact|lesson|change|correction|preference|decision|item|entr|skill|inform)"
_NOTHING = re.compile(
    r"\b(?:nothing|none|null|n/a)\b"
    rf"|\bno (?:[\w,-]+ ){{0,3}}{_KEEPABLE}"
    r"|(?:\bnot|n['\u2019]t) (?:find |see |contain |have )?any",
    re.IGNORECASE,
)
_LONGEST_NOTHING = 600


def answer_in(reply: str, schema: Schema) -> dict[str, Any] | None:
    """The object that `schema` describes, `{}` for "nothing", or None if there is no whole answer.

    Its lists are lists, and hold objects where they should. No other value is checked.
    """
    text = _without_thinking(reply.strip())
    if not _OPENING.search(text):
        return {} if len(text) <= _LONGEST_NOTHING and _NOTHING.search(text) else None
    decoder = json.JSONDecoder(strict=False)
    found = None
    position = 0
    for _ in range(_MOST_ATTEMPTS):
        opening = _OPENING.search(text, position)
        if opening is None:
            break
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            # A piece of an answer that was cut off must not pass for all of it.
            start = text[opening.start() :][:40]
            if start.startswith("[") or any(f'"{key}"' in start for key in schema["properties"]):
                return None
            position = opening.end()
            continue
        answer = _fitted(value, schema["properties"])
        if answer and any(answer.values()):
            return answer
        if answer is not None:
            found = answer
    return found


def _without_thinking(reply: str) -> str:
    if reply.startswith(("{", "[", "```")):
        return reply  # Any tag is then part of a quote.
    if closing := _THINKING_CLOSES.search(reply):
        return reply[closing.end() :]
    return _THINKING_OPENS.split(reply, maxsplit=1)[0]


def _fitted(value: Any, properties: Mapping[str, Schema]) -> dict[str, Any] | None:
    if not value:
        return {}
    if isinstance(value, dict) and value.keys() & properties.keys():
        given = {key: value[key] for key in properties if value.get(key) is not None}
        return given if all(_fits(given[key], properties[key]) for key in given) else None
    # Models often leave out the wrapping, and give a list's entries, or just one.
    entries = value if isinstance(value, list) else [value]
    shared = {
        key: len(entries[0].keys() & wanted.get("items", {}).get("properties", {}).keys())
        for key, wanted in properties.items()
    }
    key = max(shared, key=shared.__getitem__)
    return {key: entries} if shared[key] and _fits(entries, properties[key]) else None


def _fits(value: Any, schema: Schema) -> bool:
    if schema.get("type") == "array":
        return isinstance(value, list) and all(_fits(item, schema["items"]) for item in value)
    return isinstance(value, dict) or schema.get("type") != "object"
