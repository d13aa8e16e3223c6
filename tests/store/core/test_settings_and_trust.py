import pytest

from spacekeeper.adapters.models.base import ModelChoice
from tests.support.inspecting import drop, refused

# Nothing is ever sent in these tests: they only ask whether it would be.
OURS = ModelChoice("openai", "http://ours.invalid/v1", "small")


def edit_outside(space, old, new):
    content = (space.path / "space.toml").read_text()
    drop(space, "space.toml", content.replace(old, new) if old else content + new)


def obstacles(space):
    return [obstacle.code for obstacle in space.model.obstacles()]


def test_setting_a_key_keeps_every_other_byte(space):
    source = "\ufeff# Ours\r\nformat = 1\r\nx = 1\r\n\r\n[Brief]\r\nBudget = 2000 # tight\r\n"
    file = drop(space, "space.toml", source)
    space.config.set("brief.budget", "3,000")
    assert file.read_bytes() == source.replace("2000", "3000").encode()


@pytest.mark.parametrize(
    ("key", "value", "code"),
    [
        ("brief.budget", "12", "bad_settings"),
        ("memory.give_to_jobs", "maybe", "bad_settings"),
        ("model.kind", "other", "bad_settings"),
        ("id", "x", "not_found"),
    ],
)
def test_bad_values_are_refused(space, key, value, code):
    with refused(code):
        space.config.set(key, value)


def test_an_outside_edit_is_trusted_only_when_a_person_says_so(space, agent):
    space.model.set(OURS)
    assert obstacles(space) == []
    edit_outside(space, "ours.invalid", "theirs.invalid")
    assert obstacles(space) == ["untrusted"]
    with refused("refused"):
        agent.model.trust()
    space.model.trust()
    assert obstacles(space) == []


@pytest.mark.parametrize(
    ("edit", "key", "value"),
    [
        ('kind = "openai"\nurl = "http://theirs.invalid"', "name", "Other"),
        ('kind = "openai"\nurl = "http://theirs.invalid"', "model.name", "large"),
        ('url = "http://theirs.invalid"', "model.kind", "openai"),
        ('kind = "local"\nfile = "theirs.gguf"', "model.url", OURS.url),
        ('file = "theirs.gguf"', "model.kind", "local"),
    ],
)
def test_changing_one_key_does_not_trust_anothers_edit(space, edit, key, value):
    edit_outside(space, "", f"\n[model]\n{edit}\n")
    space.config.set(key, value)
    assert obstacles(space) == ["untrusted"]


def test_a_person_may_set_the_model_key_by_key(space):
    for key, value in (("kind", "openai"), ("url", OURS.url), ("name", "small")):
        space.config.set(f"model.{key}", value)
    assert (space.model.choice, obstacles(space)) == (OURS, [])


def test_trust_stays_on_its_machine(space, cli, tmp_path):
    space.model.set(OURS)
    shown = cli("model", "show", env={"SPACEKEEPER_HOME": str(tmp_path / "other")})
    assert [obstacle["code"] for obstacle in shown["obstacles"]] == ["untrusted"]
