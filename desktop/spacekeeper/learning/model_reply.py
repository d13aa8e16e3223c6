"""Finds the list of memories in whatever a language model wrote."""

import json
import re
from typing import Any

_OPENING = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_MOST_ATTEMPTS = 50


def listed_memories(reply: str) -> list[dict[str, Any]] | None:
    """The entries, each with a `text`; None if the reply holds no whole answer."""
    answer = _without_thinking(reply.strip())
    decoder = json.JSONDecoder(strict=False)
    found = None
    position = 0
    for _ in range(_MOST_ATTEMPTS):
        opening = _OPENING.search(answer, position)
        if opening is None:
            break
        try:
            value, position = decoder.raw_decode(answer, opening.start())
        except (ValueError, RecursionError):
            # A piece of an answer that was cut off must not pass for all of it.
            if '"memories"' in answer[opening.start() :][:40] or opening[0].startswith("["):
                return None
            position = opening.end()
            continue
        if entries := _entries(value):
            return entries
        if entries is not None:
            found = entries
    return found


def _without_thinking(reply: str) -> str:
    if reply.startswith(("{", "[", "```")):
        return reply  # Any tag is then part of a quote.
    _, closed, answer = reply.partition("</think>")
    return answer if closed else reply.partition("<think>")[0]


def _entries(value: Any) -> list[dict[str, Any]] | None:
    if isinstance(value, dict):
        value = value.get("memories", [value])
    if isinstance(value, list) and all(
        isinstance(entry, dict) and isinstance(entry.get("text"), str) for entry in value
    ):
        return value
    return None
