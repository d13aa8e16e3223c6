"""A scripted model for real agent programs, in each of their four streaming formats.

    with AgentModel([Call("search_memories", {"query": "ferries"}), Say("Done.")]) as model:
        ...
        assert "ferries" in model.asked[1]

A request that offers tools uses up one turn, and its body is kept in `asked`. The others are an
agent's side requests, such as for a title, and get `aside`. A turn may be a function of the body.
"""

import json
import os
from dataclasses import dataclass

from tests.support.loopback import LoopbackServer

TOKENS_IN, TOKENS_OUT = 100, 20


@dataclass
class Say:
    text: str
    delay: float = 0


@dataclass
class Refuse(Say):
    text: str = ""


@dataclass
class Call:
    tool: str  # The end of its name, as each agent has its own prefix for MCP tools.
    input: dict | str  # Text for a free-form tool, such as Codex's apply_patch.
    delay: float = 0


@dataclass
class Fail:
    status: int = 400
    delay: float = 0
    message: str = "Scripted."


class AgentModel(LoopbackServer):
    def __init__(self, turns=(), aside="A title"):
        super().__init__()
        self.turns = list(turns)
        self.aside = aside
        self.asked = []

    def answer(self, request):
        path, body = request.path.partition("?")[0], request.body or {}
        if path.endswith(("count_tokens", "countTokens")):
            return _plain(200, {"input_tokens": TOKENS_IN, "totalTokens": TOKENS_IN})
        speak = next((speak for end, speak in _FORMATS.items() if path.endswith(end)), None)
        if not speak or not request.path.startswith("/"):
            return _plain(404, {"error": {"message": "No such path."}})
        turn = self._next_turn(body)
        self.closing.wait(turn.delay)
        if isinstance(turn, Fail):
            error = {"type": "invalid_request_error", "code": turn.status, "message": turn.message}
            return _plain(turn.status, {"type": "error", "error": error})
        whole, events = speak(turn, _tool_named(turn, body))
        if not (body.get("stream") or "stream" in path):
            return _plain(200, whole)
        return 200, {"Content-Type": "text/event-stream"}, "".join(map(_event, events)).encode()

    def _next_turn(self, body):
        if not body.get("tools"):
            return Say(self.aside)
        self.asked.append(json.dumps(body, ensure_ascii=False))
        turn = self.turns.pop(0) if self.turns else Say("The script has ended.")
        return turn(body) if callable(turn) else turn


def _plain(status, body):
    return status, {"Content-Type": "application/json"}, json.dumps(body).encode()


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _offered(tools, **within):
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from _offered(tool["tools"], namespace=tool["name"])
        elif "functionDeclarations" in tool:
            yield from _offered(tool["functionDeclarations"])
        else:
            yield {"name": tool.get("function", tool).get("name", ""), **within}


def _tool_named(turn, body):
    if not isinstance(turn, Call):
        return None
    fitting = [tool for tool in _offered(body["tools"]) if tool["name"].endswith(turn.tool)]
    return min(fitting, key=lambda tool: len(tool["name"]), default={"name": turn.tool})


def _id(kind):
    return f"{kind}_{os.urandom(12).hex()}"


def _anthropic(turn, tool):
    if tool:
        block = {"type": "tool_use", "id": _id("toolu"), **tool, "input": turn.input}
        blank = {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.input)}
    else:
        block, blank = {"type": "text", "text": turn.text}, {"text": ""}
        delta = {"type": "text_delta", "text": turn.text}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    head = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    end = {"stop_reason": "tool_use" if tool else "end_turn"}
    if isinstance(turn, Refuse):
        end = {"stop_reason": "refusal"}
    return head | end | {"content": [block], "usage": usage}, [
        {"type": "message_start", "message": head | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block | blank},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": end, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(turn, tool):
    if not tool:
        content = [{"type": "output_text", "text": turn.text}]
        item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}
    elif isinstance(turn.input, str):
        item = {"type": "custom_tool_call", "call_id": _id("call"), **tool, "input": turn.input}
    else:
        arguments = json.dumps(turn.input)
        item = {"type": "function_call", "call_id": _id("call"), **tool, "arguments": arguments}
    total = TOKENS_IN + TOKENS_OUT
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": total}
    whole = {"id": _id("resp"), "status": "completed", "output": [item], "usage": usage}
    if isinstance(turn, Refuse):
        whole |= {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}
    return whole, [
        {"type": "response.created", "response": {"id": whole["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": f"response.{whole['status']}", "response": whole},
    ]


def _chat(turn, tool):
    message = {"role": "assistant", "content": None if tool else turn.text}
    if tool:
        call = {**tool, "arguments": json.dumps(turn.input)}
        message["tool_calls"] = [
            {"index": 0, "id": _id("call"), "type": "function", "function": call}
        ]
    choice = {"index": 0, "finish_reason": "tool_calls" if tool else "stop"}
    head = {
        "id": _id("chat"),
        "usage": {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT},
    }
    chunk = head | {"choices": [choice | {"delta": message}]}
    return head | {"choices": [choice | {"message": message}]}, [chunk, "[DONE]"]


def _gemini(turn, tool):
    part = {"functionCall": {**tool, "args": turn.input}} if tool else {"text": turn.text}
    whole = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT},
    }
    return whole, [whole]


_FORMATS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    "enerateContent": _gemini,
}
