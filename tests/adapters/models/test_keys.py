import secrets

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.keys import find_key, save_key
from spacekeeper.base.errors import SpaceError

KEY = secrets.token_hex()
OWN = ModelChoice("openai", "https://models.example/v1", "small")
OPENAI = ModelChoice("openai", "https://api.openai.com", "small")
ANTHROPIC = ModelChoice("anthropic")


def test_a_key_belongs_to_its_address_however_it_is_spelled():
    save_key(OWN, f" {KEY}\n")
    assert find_key(ModelChoice("openai", "HTTPS://Models.example:443/", "large")) == KEY
    for other in ["http://models.example", "https://models.example:8443", "https://other.example"]:
        assert find_key(ModelChoice("openai", other, "small")) is None


def test_a_vendors_variable_goes_to_that_vendor_only(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "first")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "second")
    gateway = ModelChoice("anthropic", "https://api.anthropic.com.example")
    found = [find_key(choice) for choice in (OPENAI, ANTHROPIC, OWN, gateway)]
    assert found == ["first", "second", None, None]


def test_the_keyring_comes_before_the_environment(monkeypatch):
    monkeypatch.setenv("SPACEKEEPER_API_KEY", "general")
    save_key(OWN, KEY)
    assert (find_key(OWN), find_key(OPENAI)) == (KEY, "general")


@pytest.mark.parametrize(
    ("choice", "variable"), [(OWN, "SPACEKEEPER_API_KEY"), (ANTHROPIC, "ANTHROPIC_API_KEY")]
)
def test_without_a_keyring_the_variable_is_named(no_keyring, monkeypatch, choice, variable):
    with pytest.raises(SpaceError, match=variable):
        save_key(choice, KEY)
    monkeypatch.setenv(variable, KEY)
    assert find_key(choice) == KEY


@pytest.mark.parametrize("key", ["", "two\nlines", "“quoted”"])
def test_what_cannot_be_a_key_is_refused(key):
    with pytest.raises(SpaceError, match="Copy it again"):
        save_key(OWN, key)


def test_a_saved_key_is_removed_by_a_person(cli, space):
    space.model.set(OWN, KEY)
    save_key(ANTHROPIC, KEY)
    assert cli.error("model", "forget-key", agent="scribe")["code"] == "refused"
    cli("model", "forget-key")
    assert (find_key(OWN), find_key(ANTHROPIC)) == (None, KEY)
    assert cli.error("model", "forget-key", "--url", OWN.url)["code"] == "not_found"
    cli("model", "forget-key", "anthropic")
    assert find_key(ANTHROPIC) is None
