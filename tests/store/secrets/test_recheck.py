"""A secret that was saved before it was known as one reaches no job."""

import json

import pytest

from spacekeeper import Space
from tests.support.inspecting import assert_sound, drop, problems, refused, texts
from tests.support.made_up import github_token

VALUE, IN_A_NAME = "Heron Lantern 47", "heron-lantern-47"
VARIABLE = "SPACEKEEPER_SECRET_GATE"


def assert_not_in(text):
    assert VALUE not in text
    assert IN_A_NAME not in text


def test_files_named_after_a_secret_are_renamed(space, agent, cli, tmp_path):
    renamed = space.memory.add("Knock twice.", f"{VALUE} gate", pin=True).id
    space.memory.edit(renamed, "Knock twice.", "The gate")
    drop(space, f"memory/{VALUE}/notes.md", f"See [the gate](../{IN_A_NAME}-gate.md).")
    agent.memory.add(f"{VALUE} at night")
    transcript = tmp_path / "job.json"
    transcript.write_text(json.dumps([{"role": "user", "content": f"Say {VALUE} there."}]))
    space.learning.queue(transcript)

    recheck = space.secrets.add("GATE", VALUE)

    assert "memory/masked-gate.md" in recheck.renamed
    assert_not_in(space.brief().text + cli.run("memory", "list", "--json", agent="scribe").out)
    assert_not_in(repr([list(space.path.rglob("*")), space.inbox.list(), space.jobs.list()]))
    assert (space.path / space.jobs.list()[0].run).is_file()
    assert len(space.memory.versions(renamed)) == 3
    space.inbox.apply(space.inbox.list()[0].id)
    assert "See [the gate](../masked-gate.md)." in texts(space)
    assert len(texts(space)) == 3
    assert_sound(space)


@pytest.mark.parametrize("name", [VALUE, IN_A_NAME])
def test_a_quarantined_memory_comes_back_under_a_clean_name(space, name):
    drop(space, f"memory/{name}.md", f"Say {VALUE}.")
    (path,) = space.secrets.add("GATE", VALUE).quarantined
    assert space.secrets.bring_back(path).id == "memory/masked.md"
    assert_not_in(space.brief().text)


def test_masking_keeps_an_edit_that_was_held_back(space):
    drop(space, "CONTEXT.md", f"Say {VALUE}.")
    drop(space, "CONTEXT.md", f"Say {VALUE}.\nA morning's work.\n{github_token()}")
    space.secrets.add("GATE", VALUE)
    (kept,) = space.path.glob(".space/kept/*CONTEXT.md")
    assert "A morning's work." in kept.read_text()
    assert ("put_back", "CONTEXT.md") in problems(space)


def test_a_secret_in_the_environment_is_taken_out_on_opening(space, monkeypatch):
    for _ in range(2):  # Once it is dropped, it can be saved again.
        space.memory.add(f"Say {VALUE}.", pin=True)
        drop(space, "CONTEXT.md", f"The word is {VALUE}.")
        with monkeypatch.context() as patch:
            patch.setenv(VARIABLE, VALUE)
            with Space.open(space.path) as opened:
                assert_not_in(opened.brief().text)
                assert "CONTEXT.md" in opened.health.report().problems[0].message
        space.secrets.remove("GATE")
    assert len(space.secrets.quarantined()) == 2


def test_an_agent_is_refused_until_a_person_has_taken_it_out(space, agent, monkeypatch):
    memory = space.memory.add("Knock twice.", VALUE).id
    monkeypatch.setenv(VARIABLE, VALUE)
    with refused("secret") as caught:
        agent.refresh()
    assert_not_in(caught.value.message)
    assert space.memory.get(memory).title == VALUE
    space.refresh()
    agent.refresh()
    assert_not_in(agent.brief().text + repr(agent.log()))
