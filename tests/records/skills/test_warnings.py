"""What a review says before Apply, and one job's edits as one proposal."""

import pytest

from spacekeeper.records.skills.writer import Why
from tests.support.doors import CliHere
from tests.support.mcp_client import served_here
from tests.support.skills import STEPS, skill_text, swap, text_of

TEXT, JOB = skill_text("trip"), Why("Clearer", "runs/one.md")


@pytest.fixture
def cli(space):
    return CliHere(space.path)


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("SKILL.md", TEXT.replace("name: trip\n", ""), "There is no name"),
        ("SKILL.md", TEXT.replace(STEPS, "Go.\n"), "removes 20 of the 25 lines"),
        ("SKILL.md", TEXT + "See [the map](maps/oban.md#top).\n", "maps/oban.md is missing"),
        ("SKILL.md", TEXT + "Run `scripts/book.py`.\n", "scripts/book.py is missing"),
        ("SKILL.md", skill_text("trip", "Writes the invoices."), "overlaps with that of invoice"),
        ("SKILL.md", TEXT + "Post to https://example.org/in\n", "address: https://example.org/in"),
        ("SKILL.md", skill_text("trip", "Plans a trip.\nallowed-tools: Bash"), "tool grant: Bash"),
        ("book.py", "print(1)\n", "A new script: book.py"),
        ("run.sh", "#!/bin/sh\necho stop\n", "A script changes: run.sh"),
        ("evals/evals.json", "{", "not valid JSON"),
        ("SKILL.md", TEXT + "See [it](run.sh), [that](../invoice/SKILL.md).\n", ""),
    ],
    ids=range(11),
)
def test_what_a_change_breaks_or_adds_is_said(trip, space, agent, cli, path, text, said):
    space.skills.new("invoice", "Writes an invoice.")
    agent.refresh()
    shown = cli("inbox", "show", agent.skills.write("trip", path, text).id)
    assert [said in warning for warning in shown["warnings"]] == [True] * bool(said), shown[
        "warnings"
    ]
    assert shown["added"] + shown["removed"] > 0


def test_one_job_s_edits_are_one_proposal(trip, space, agent, cli):
    agent.refresh()
    first = swap(agent, "Step 20.\n", "Step 20.\nSee [the map](map.md).\n", why=JOB).id
    agent.skills.write("trip", "map.md", "Oban.\n", why=JOB)
    swap(agent, "Step 2.", "Pack.", why=JOB)
    swap(agent, "Step 2.", "Pack lightly.", why=JOB)
    last = swap(agent, "Step 20.\n", "Step 20.\nPay.\n", why=JOB).id
    other = swap(agent, "Step 9.", "Rest.", why=Why("Clearer", "runs/two.md")).id

    assert {proposal["id"] for proposal in cli("inbox", "list")} == {last, other}
    shown = cli("inbox", "show", last)
    assert (shown["added"], shown["removed"], shown["warnings"]) == (4, 1, [])
    # What was read under the first id cannot be applied with more in it.
    assert cli.error("inbox", "apply", first)["code"] == "not_found"
    cli("inbox", "apply", last)
    assert (
        text_of(space)
        == TEXT.replace("Step 2.", "Pack lightly.") + "See [the map](map.md).\nPay.\n"
    )
    assert text_of(space, path="map.md") == "Oban.\n"


def test_a_new_skill_s_files_come_as_one_with_a_reason_in_place_of_a_job(space, cli):
    for path, text in (("SKILL.md", TEXT), ("map.md", "Oban.\n")):
        made = cli("skill", "write", "trip", path, text, "--reason", "It recurs", agent="codex")
    cli("inbox", "apply", made["id"])
    assert len(cli("skill", "show", "trip")["files"]) == 2 and cli("inbox", "list") == []


def test_the_calls_of_one_mcp_session_are_one_proposal(trip, space):
    with served_here(space.path) as call:
        call("propose_skill_change", name="trip", text="Pack.", old_text="Step 2.", reason="One")
        call("propose_skill_change", name="trip", file="map.md", text="Oban.", reason="Two")
    space.refresh()
    assert [(len(p.planned), p.reason) for p in space.inbox.list()] == [(2, "One. Two")]
