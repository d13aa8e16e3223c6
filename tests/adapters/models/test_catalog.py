import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.catalog import describe, open_language_model, validate
from spacekeeper.adapters.models.keys import save_key
from spacekeeper.base.errors import SpaceError
from tests.support.scripted_model import ScriptedModel


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        (" http://LocalHost:11434/ ", "http://localhost:11434/v1"),
        ("https://host.example:443/api/v1/chat/completions", "https://host.example/api/v1"),
        ("https://host.example/chat/completions", "https://host.example/chat/completions"),
        ("http://[::1]:8080/v1/", "http://[::1]:8080/v1"),
    ],
)
def test_an_address_is_saved_in_one_spelling(typed, saved):
    assert validate(ModelChoice("openai", typed, " m ", "x")) == ModelChoice("openai", saved, "m")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "localhost:11434",
        "ftp://host.example",
        "http://host.example:port",
        "https://ana:private@host.example",
        "https://host.example/v1?key=private",
    ],
)
def test_a_bad_address_is_refused_without_repeating_it(url):
    with pytest.raises(SpaceError) as caught:
        validate(ModelChoice("openai", url, "small"))
    assert caught.value.code == "bad_address"
    assert "private" not in caught.value.message


pieces = st.sampled_from(["a", "É", ".", ":", "80", "/", "/v1", "/chat/completions", "[", "]", "@"])


@given(st.sampled_from(["openai", "anthropic"]), st.lists(pieces).map("".join))
def test_a_saved_choice_is_valid_as_it_is(kind, rest):
    try:
        saved = validate(ModelChoice(kind, f"http://host{rest}", "small"))
    except SpaceError as error:
        assert error.code == "bad_address"
    else:
        assert validate(saved) == saved


@pytest.mark.parametrize(
    ("choice", "label"),
    [
        (ModelChoice("builtin"), "Built in"),
        (ModelChoice("local", file="/models/small.gguf"), "small on this computer"),
        (ModelChoice("openai", "http://localhost:11434", "qwen3"), "qwen3 at localhost:11434"),
        (ModelChoice("anthropic", name="claude"), "claude at Anthropic"),
    ],
)
def test_labels(choice, label):
    assert describe(choice) == label


@pytest.mark.parametrize(
    ("choice", "code"),
    [
        (ModelChoice("local"), "not_downloaded"),
        (ModelChoice("anthropic"), "bad_key"),
        (ModelChoice("openai", "https://host.example"), "bad_model"),
        (ModelChoice("other"), "bad_model"),
    ],
)
def test_what_cannot_be_opened(choice, code, monkeypatch, tmp_path):
    monkeypatch.setenv("SPACEKEEPER_MODELS", str(tmp_path))
    with pytest.raises(SpaceError) as caught:
        open_language_model(choice)
    assert caught.value.code == code


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_an_opened_model_uses_the_saved_key(kind):
    with ScriptedModel([{"text": "{}"}]) as server:
        choice = ModelChoice(kind, f"{server.url}/v1", "small")
        save_key(choice, "from-the-keyring")
        with closing(open_language_model(choice)) as model:
            assert model.ask("System", "Prompt", {"type": "object"}).text == "{}"
    assert "from-the-keyring" in str(server.requests[0].headers)


def test_importing_loads_nothing_heavy():
    code = "import sys, spacekeeper.adapters.models.catalog; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"openai", "anthropic", "httpx", "httpx2", "numpy", "xllamacpp", "keyring", "filelock"}
    assert heavy.isdisjoint(loaded)
