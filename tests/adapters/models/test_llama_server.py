import json
import secrets
import socket
import subprocess
import time
from contextlib import closing, suppress

import httpx2
import pytest

from spacekeeper.adapters.models.base import ModelChoice, ModelError
from spacekeeper.adapters.models.catalog import open_language_model
from spacekeeper.adapters.models.keys import save_key
from tests.support.gguf import small_gguf

pytestmark = pytest.mark.llama_server

KEY = secrets.token_hex()
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string", "maxLength": 20}},
    "required": ["city"],
    "additionalProperties": False,
}


@pytest.fixture
def choice(request):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [request.config.getoption("--llama-server"), "--model", small_gguf()]
    options = ["--port", str(port), "--api-key", KEY, "--ctx-size", "512", "--threads", "1"]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command + options) as server:
        try:
            while not is_ready(url):
                assert server.poll() is None, "llama-server stopped"
                time.sleep(0.2)
            yield ModelChoice("openai", url, "smollm2")
        finally:
            server.kill()


def is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


def ask(choice, prompt):
    with closing(open_language_model(choice)) as model:
        return model.ask("Answer in JSON.", prompt, SCHEMA)


def test_an_answer_in_the_schema(choice):
    save_key(choice, KEY)
    reply = ask(choice, "Which city is the capital of France?")
    assert "Paris" in json.loads(reply.text)["city"]
    assert reply.tokens > 20


def test_a_missing_key_and_a_full_context(choice):
    with pytest.raises(ModelError, match="needs a key"):
        ask(choice, "Hello")
    save_key(choice, KEY)
    with pytest.raises(ModelError, match="context"):
        ask(choice, "word " * 1_000)
