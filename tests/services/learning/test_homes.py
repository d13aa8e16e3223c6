"""Learning knows the roots' memories too, and keeps what is personal out of a team's space."""

from datetime import UTC, datetime, timedelta

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.learning import checks
from tests.support.conversations import Conversation
from tests.support.scripted_model import ScriptedModel

TOMORROW = (datetime.now(UTC) + timedelta(1)).isoformat()
SHORT = "Keep your summaries under 5 lines."
RULE = "Invoices are numbered by year."


@pytest.fixture
def say(space, tmp_path):
    """Learns from a job in which the person says this, and a model offers it as it stands."""
    with ScriptedModel() as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))

        def learn(session, text, **entry):
            server.then = {"text": {"memories": [{"quote": text, "text": text, **entry}]}}
            talk = Conversation(tmp_path / "kiln", session, TOMORROW).person(text)
            return space.learning.learn(talk.path)

        yield learn


@pytest.fixture
def team(space):
    (space.path / "roster.md").write_text("# Team\n\n## People\n\n- Ana\n- Omar\n")
    space.refresh()


def test_a_roots_memory_is_counted_and_corrected_where_it_is(space, cli, say):
    key = space.root("User").memory.add(SHORT).id
    again = say("one", SHORT)
    assert [item.reason for item in again.dropped] == [checks.KNOWN]
    assert [(p.root, p.action) for p in again.proposals] == [("User", "memory.pin")]
    assert [repeat["memory"] for repeat in cli("report")["repeats"]] == [key]

    (update,) = say("two", SHORT.replace("5", "3")).proposals
    cli("inbox", "apply", update.id)
    assert cli("memory", "show", key)["text"] == SHORT.replace("5", "3")
    assert space.memory.list() == []


def test_a_proposal_that_was_moved_to_a_root_gathers_its_evidence_there(space, cli, say):
    (proposal,) = say("one", SHORT).proposals
    cli("inbox", "move", proposal.id, "User")
    assert [item.reason for item in say("two", SHORT).dropped] == [checks.WAITING]
    assert [(p["root"], p["jobs"]) for p in cli("inbox", "list")] == [("User", 2)]
    cli("inbox", "move", proposal.id, space.path)
    assert [item.reason for item in say("three", SHORT).dropped] == [checks.WAITING]
    assert [(p["root"], p["jobs"]) for p in cli("inbox", "list")] == [(None, 3)]


def test_with_colleagues_what_is_personal_waits_in_the_user_root(space, cli, say, team):
    say("one", SHORT, type="preference", everywhere=True)
    say("two", RULE, everywhere=False)
    say("three", "I prefer British spelling.", type="preference")
    say("four", "Never deploy on Fridays.", type="preference")
    cli("inbox", "apply", *(proposal["id"] for proposal in cli("inbox", "list")))
    assert {m.text for m in space.memory.list()} == {RULE, "Never deploy on Fridays."}
    brief = cli("brief")["text"]
    assert SHORT in brief and "British" in brief


def test_a_fault_of_this_machine_guards_no_colleagues(space, cli, tmp_path, team):
    space.model.set(ModelChoice("builtin"))
    for name in ("ant", "bee", "cat", "dog"):
        talk = Conversation(tmp_path / name, name).person("Run it")
        talk.shell("python a.py", "zsh: command not found: python", failed=True)
        space.learning.learn(talk.shell("python3 a.py", "ok").path)
    (lesson,) = cli("inbox", "list")
    assert (lesson["root"], lesson["guard"], lesson["jobs"]) == ("User", True, 4)
    key = cli("inbox", "apply", lesson["id"])["id"]
    assert [repeat["memory"] for repeat in cli("report")["repeats"]] == [key]
