"""A scripted model server that speaks OpenAI's chat completions and Anthropic's messages.

    with ScriptedModel([{"status": 429}, {"text": "{}"}]) as server:
        ModelChoice("openai", url=server.url, name="any")

Each request uses up one turn, and is kept in `requests` (`.path`, `.headers`, `.body`).
A turn is a dictionary, or a function from the request to one, with any of:

    text      the reply; anything but a string is sent as JSON
    input     the reply as a tool call's input (Anthropic only)
    cut_off   true if the reply stopped at the token limit
    refused   true if the model declined to answer
    usage     false to report no tokens
    status    an HTTP error, with an optional `message`
    raw       the whole body, as it is
    headers   extra response headers
    delay     seconds to wait first

Once the script ends, the answer is the turn `then`, or else HTTP 500.
"""

import json

from tests.support.loopback import LoopbackServer

TOKENS_IN, TOKENS_OUT = 100, 20
TOKENS = TOKENS_IN + TOKENS_OUT


class ScriptedModel(LoopbackServer):
    def __init__(self, turns=(), *, then=None, models=("scripted",)):
        super().__init__()
        self.turns = list(turns)
        self.then = then or {"status": 500, "message": "The script has ended."}
        self.models = models

    def answer(self, request):
        if request.path == "/v1/models":
            return _encode(200, {"data": [{"id": name} for name in self.models]})
        render = {"/v1/chat/completions": _completion, "/v1/messages": _message}.get(request.path)
        if not render:
            return _encode(404, {"error": {"message": "No such path."}})
        turn = self.turns.pop(0) if self.turns else self.then
        if callable(turn):
            turn = turn(request)
        self.closing.wait(turn.get("delay", 0))
        if "raw" in turn:
            body = turn["raw"]
        elif "status" in turn:
            body = {"type": "error", "error": {"message": turn.get("message", "Scripted error.")}}
        else:
            body = render(turn)
            if not turn.get("usage", True):
                del body["usage"]
        return _encode(turn.get("status", 200), body, turn.get("headers"))


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _encode(status, body, headers=None):
    return status, {"Content-Type": "application/json", **(headers or {})}, _as_text(body).encode()


def _completion(turn):
    message = {"role": "assistant", "content": _as_text(turn.get("text", ""))}
    if turn.get("refused"):
        message |= {"content": None, "refusal": "I cannot help with that."}
    stop = "length" if turn.get("cut_off") else "stop"
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT},
    }


def _message(turn):
    if "input" in turn:
        block = {"type": "tool_use", "id": "call-1", "name": "answer", "input": turn["input"]}
    else:
        block = {"type": "text", "text": _as_text(turn.get("text", ""))}
    stop = "max_tokens" if turn.get("cut_off") else "end_turn"
    return {
        "type": "message",
        "role": "assistant",
        "content": [block],
        "stop_reason": "refusal" if turn.get("refused") else stop,
        "usage": {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT},
    }
