import json
import secrets
import traceback
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.models.anthropic_api import AnthropicModel
from spacekeeper.adapters.models.base import ModelChoice, ModelError, Reply
from spacekeeper.adapters.models.openai_compatible import OpenAICompatibleModel
from spacekeeper.adapters.models.replies import from_completion, from_message
from tests.support.scripted_model import TOKENS, ScriptedModel

KEY = secrets.token_hex()
SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "maxLength": 9}}}
ANSWER = {"text": '{"city": "Oslo"}'}
MODELS = {"openai": OpenAICompatibleModel, "anthropic": AnthropicModel}
each_kind = pytest.mark.parametrize("kind", MODELS)


def connect(kind, server, key=KEY, **options):
    return closing(MODELS[kind](ModelChoice(kind, server.url, "small"), key, **options))


def ask(kind, server, **options):
    with connect(kind, server, **options) as model:
        return model.ask("System", "Prompt", SCHEMA)


def failure(kind, server, **options):
    with pytest.raises(ModelError) as caught:
        ask(kind, server, **options)
    return caught.value


@each_kind
def test_an_answer_with_its_tokens(kind):
    with ScriptedModel([ANSWER]) as server:
        assert ask(kind, server) == Reply(ANSWER["text"], TOKENS)
    [request] = server.requests
    assert KEY in request.headers["authorization" if kind == "openai" else "x-api-key"]
    assert all(part in str(request.body) for part in ["small", "System", "Prompt", "json_schema"])


@each_kind
def test_tokens_are_estimated_when_the_server_gives_none(kind):
    with ScriptedModel([{"text": "word" * 100, "usage": False}]) as server:
        assert ask(kind, server).tokens == pytest.approx(100, abs=10)


@each_kind
@pytest.mark.parametrize(
    ("turn", "code", "retryable"),
    [
        ({"status": 400}, "model_failed", False),
        ({"status": 400, "message": "Invalid model: small"}, "model_not_found", False),
        ({"status": 401}, "bad_key", False),
        ({"status": 403}, "bad_key", False),
        ({"status": 404}, "model_not_found", False),
        ({"status": 429}, "rate_limit", True),
        ({"status": 429, "message": "insufficient_quota"}, "no_credit", False),
        ({"status": 502, "raw": "<html>"}, "unavailable", True),
        ({"status": 504}, "timeout", True),
        ({"status": 529}, "unavailable", True),
        ({"raw": "<html>"}, "bad_address", True),
        ({"raw": {"choices": []}}, "bad_address", True),
        ({"text": " "}, "malformed_reply", True),
    ],
)
def test_a_failure_is_one_attempt_and_never_shows_the_key(kind, turn, code, retryable):
    with ScriptedModel([{"message": f"Failed for {KEY}", **turn}]) as server:
        error = failure(kind, server)
    assert (error.code, error.retryable, len(server.requests)) == (code, retryable, 1)
    assert KEY not in "".join(traceback.format_exception(error))


@each_kind
def test_a_cut_off_reply_still_cost_tokens(kind):
    with ScriptedModel([{"text": '{"ci', "cut_off": True}]) as server:
        error = failure(kind, server)
    assert (error.code, error.tokens) == ("malformed_reply", TOKENS)


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None)]
)
def test_a_rate_limit_says_how_long_to_wait(header, seconds):
    with ScriptedModel([{"status": 429, "headers": {"Retry-After": header}}]) as server:
        assert failure("openai", server).retry_after == seconds


@each_kind
def test_a_slow_server_and_a_stopped_one(kind):
    with ScriptedModel([{"delay": 60}]) as server:
        slow = failure(kind, server, timeout=0.05)
    stopped = failure(kind, server)
    assert (slow.code, stopped.code) == ("timeout", "unreachable")
    assert slow.retryable and stopped.retryable


@each_kind
def test_a_redirect_is_not_followed(kind):
    with ScriptedModel() as other:
        moved = {"status": 307, "headers": {"Location": f"{other.url}/v1/messages"}}
        with ScriptedModel([moved]) as server:
            assert "redirects" in failure(kind, server).message
    assert other.requests == []


@each_kind
def test_the_environment_adds_nothing_to_a_request(kind, monkeypatch):
    with ScriptedModel() as other, ScriptedModel([ANSWER]) as server:
        for vendor in ("OPENAI", "ANTHROPIC"):
            for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
                monkeypatch.setenv(f"{vendor}_{name}", "foreign")
            monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Team: foreign")
            monkeypatch.setenv(f"{vendor}_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        ask(kind, server, key=None)
    assert other.requests == []
    assert "foreign" not in str(server.requests)
    assert not {"authorization", "x-api-key"} & server.requests[0].headers.keys()


def test_a_proxy_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://ana:private@proxy.example")
    with pytest.raises(ModelError, match="HTTPS_PROXY") as caught:
        OpenAICompatibleModel(ModelChoice("openai", "https://models.example", "small"), KEY)
    assert "private" not in caught.value.message


def test_what_a_server_rejects_is_given_up_for_good():
    def fussy(request):
        for name in ("max_tokens", "temperature", "reasoning_effort", "response_format"):
            if name in request.body:
                return {"status": 400, "message": f"Unsupported parameter: {name}"}
        return ANSWER

    with ScriptedModel(then=fussy) as server, connect("openai", server) as model:
        model.ask("System", "Prompt", SCHEMA)
        assert server.requests[-2].body["response_format"] == {"type": "json_object"}
        server.requests.clear()
        model.ask("System", "Prompt", SCHEMA)
    [request] = server.requests
    assert request.body.keys() == {"model", "messages", "max_completion_tokens"}
    assert json.dumps(SCHEMA) in request.body["messages"][0]["content"]


@each_kind
def test_stepping_down_ends(kind):
    always = {"status": 400, "message": "temperature max_tokens max_completion_tokens schema"}
    with ScriptedModel(then=always) as server:
        assert failure(kind, server).code == "model_failed"


def test_anthropic_gets_limits_as_words_and_its_version():
    with ScriptedModel([ANSWER]) as server:
        ask("anthropic", server)
    [request] = server.requests
    assert request.headers["anthropic-version"] == "2023-06-01"
    assert request.body["output_config"]["format"]["schema"] == {
        "type": "object",
        "properties": {"city": {"type": "string", "description": "(maxLength: 9)"}},
        "additionalProperties": False,
    }


def test_a_key_of_no_one_workspace_is_sent_with_the_persons(monkeypatch):
    def strict(request):
        if request.headers.get("anthropic-workspace-id") == "wrkspc_1":
            return ANSWER
        return {"status": 400, "message": "Send the anthropic-workspace-id header."}

    with ScriptedModel(then=strict) as server:
        for workspace in ("", "wrkspc_2"):
            monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", workspace)
            error = failure("anthropic", server)
            assert (error.code, "ANTHROPIC_WORKSPACE_ID" in error.message) == ("bad_key", True)
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
        assert ask("anthropic", server).text == ANSWER["text"]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"error": {"code": 402, "message": "Add more."}}, "no_credit"),
        ({"error": {"code": 429, "message": "Slow down."}}, "rate_limit"),
        ({"error": {"code": 403, "message": "Your input was flagged."}}, "model_refused"),
        ({"error": "Provider is down."}, "unavailable"),
        ({"choices": [{"message": {"content": "{}"}, "error": {"code": 502}}]}, "unavailable"),
        ({"choices": [{"message": {"content": "{}"}, "finish_reason": "error"}]}, "unavailable"),
        ({"choices": [{"finish_reason": "content_filter"}]}, "model_refused"),
    ],
)
def test_an_error_inside_http_200_is_that_error(body, code):
    with ScriptedModel([{"raw": body}]) as server:
        assert failure("openai", server).code == code


def test_an_answer_may_come_as_thinking_but_thinking_is_no_answer():
    def thought(text):
        return {"raw": {"choices": [{"message": {"content": "", "reasoning_content": text}}]}}

    with ScriptedModel([thought(ANSWER["text"]), thought("Perhaps {} or nothing")]) as server:
        assert ask("openai", server).text == ANSWER["text"]
        assert failure("openai", server).code == "malformed_reply"


def test_ones_own_server_is_asked_not_to_think_unless_it_objects():
    with ScriptedModel([{"status": 400, "message": "invalid think value"}, ANSWER]) as server:
        ask("openai", server)
    assert [request.body.get("reasoning_effort") for request in server.requests] == ["none", None]


def test_anthropic_falls_back_to_a_forced_tool():
    refusal = {"status": 400, "message": "This model does not support output format."}
    with ScriptedModel([refusal, {"input": {"city": "Oslo"}}]) as server:
        assert ask("anthropic", server).text == ANSWER["text"]
    assert server.requests[1].body["tool_choice"] == {"type": "tool", "name": "answer"}


words = st.sampled_from(["choices", "message", "content", "type", "text", "usage", "tool_use"])
bodies = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner),
    max_leaves=8,
)


@given(bodies)
def test_any_body_gives_a_reply_or_a_model_error(value):
    for body in [value, {"content": value}, {"choices": [{"message": {"content": value}}]}]:
        for parse in (from_completion, from_message):
            with suppress(ModelError):
                reply = parse(body, "Prompt")
                assert reply.text.strip() and reply.tokens > 0
