"""Turns what a model sent back into a `Reply`, trusting nothing about its shape."""

import json
from collections.abc import Mapping
from typing import Any

from spacekeeper.adapters.models.base import ModelError, Reply
from spacekeeper.adapters.models.failures import refusal
from spacekeeper.base.text.codec import encode

BYTES_PER_TOKEN = 4


def from_completion(body: Any, sent: str) -> Reply:
    """Read an OpenAI-style chat completion. `sent` is the request's text."""
    try:
        choice = body["choices"][0]
        message, ending = choice.get("message") or {}, choice.get("finish_reason")
        text = _text_of(message.get("content") or "").strip() or _answer_in_thinking(message)
    except (LookupError, TypeError, AttributeError):
        raise not_the_api("a chat completion") from None
    tokens = _reported(body, "prompt_tokens", "completion_tokens")
    tokens = tokens or _estimate(sent + text)
    if message.get("refusal") or ending in ("content_filter", "refusal"):
        raise refusal(tokens)
    return _whole(text, tokens, is_cut_off=ending == "length")


def from_message(body: Any, sent: str) -> Reply:
    """Read an Anthropic message, whose answer is a tool call's input or else its text."""
    try:
        inputs = [block["input"] for block in body["content"] if block["type"] == "tool_use"]
        text = json.dumps(inputs[0], ensure_ascii=False) if inputs else _text_of(body["content"])
    except (LookupError, TypeError):
        raise not_the_api("an Anthropic message") from None
    tokens = _reported(
        body,
        "input_tokens",
        "output_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    )
    tokens = tokens or _estimate(sent + text)
    if body.get("stop_reason") == "refusal":
        raise refusal(tokens)
    is_cut_off = body.get("stop_reason") in ("max_tokens", "model_context_window_exceeded")
    return _whole(text, tokens, is_cut_off)


def not_the_api(expected: str) -> ModelError:
    return ModelError(
        "bad_address",
        f"The server's answer was not {expected}. Check that the address is that of its API.",
        retryable=True,
    )


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content if block["type"] == "text")


def _answer_in_thinking(message: Mapping[str, Any]) -> str:
    """LM Studio holds a model's thinking to the schema, and then gives no content."""
    thinking = message.get("reasoning_content") or message.get("reasoning") or ""
    return thinking if isinstance(thinking, str) and thinking.lstrip().startswith("{") else ""


def _reported(body: Mapping[str, Any], *names: str) -> int:
    usage = body.get("usage")
    counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int) and count > 0)


def _estimate(text: str) -> int:
    return len(encode(text)) // BYTES_PER_TOKEN + 1


def _whole(text: str, tokens: int, is_cut_off: bool) -> Reply:
    if is_cut_off or not text.strip():
        fault = "cut off at its length limit" if is_cut_off else "empty"
        raise ModelError(
            "malformed_reply",
            f"The model's reply was {fault}. If this goes on, choose another model.",
            retryable=True,
            tokens=tokens,
        )
    return Reply(text, tokens)
