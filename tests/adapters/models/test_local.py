import json
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import httpx2
import pytest

from spacekeeper.adapters.models.base import ModelChoice, ModelError
from spacekeeper.adapters.models.catalog import open_language_model
from spacekeeper.adapters.models.local import LocalModel
from tests.support.gguf import small_gguf

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string", "maxLength": 20}},
    "required": ["city"],
    "additionalProperties": False,
}


def open_file(path):
    return closing(open_language_model(ModelChoice("local", file=str(path))))


def test_a_real_model_answers_in_the_schema_and_logs_nothing(capfd):
    with open_file(small_gguf()) as model:
        reply = model.ask("Answer in JSON.", "Which city is the capital of France?", SCHEMA)
    assert "Paris" in json.loads(reply.text)["city"]
    assert reply.tokens > 20
    assert capfd.readouterr() == ("", "")


def test_the_runtimes_port_is_locked_and_closes_with_the_model():
    with httpx2.Client(trust_env=False) as client:
        with open_file(small_gguf()) as model:
            model.ask("Answer in JSON.", "Name a city.", SCHEMA)
            url = f"{model.address}/v1/chat/completions"
            assert url.startswith("http://127.0.0.1:")
            assert client.post(url, json={}, headers={"Connection": "close"}).status_code == 401
        with pytest.raises(httpx2.ConnectError):
            client.post(url, json={})


def test_a_prompt_that_does_not_fit_is_an_error():
    with open_file(small_gguf()) as model, pytest.raises(ModelError, match="context") as caught:
        model.ask("Answer in JSON.", "word " * 20_000, SCHEMA)
    assert (caught.value.code, caught.value.retryable) == ("model_failed", False)


def test_a_runtime_that_takes_too_long_is_ended():
    with closing(LocalModel(small_gguf(), timeout=0)) as model, pytest.raises(ModelError) as caught:
        model.ask("System", "Prompt", SCHEMA)
    assert (caught.value.code, caught.value.retryable) == ("timeout", True)


def test_closing_ends_a_request_in_another_thread():
    with open_file(small_gguf()) as model, ThreadPoolExecutor() as threads:
        asking = threads.submit(model.ask, "System", "word " * 7_000, SCHEMA)
        while not (model.address or asking.done()):
            wait([asking], timeout=0.05)
        model.close()
        with pytest.raises(ModelError, match="was stopped"):
            asking.result()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no model file"), (b"<html>", "not a model in the GGUF"), (b"GGUF\3", "incomplete")],
)
def test_a_file_that_is_no_model(tmp_path, capfd, content, cause):
    path = tmp_path / "model.gguf"
    if content:
        path.write_bytes(content)
    with pytest.raises(ModelError, match=cause), open_file(path) as model:
        model.ask("System", "Prompt", SCHEMA)
    assert capfd.readouterr() == ("", "")
