"""What the team gave its agents reaches them."""

import pytest

from spacekeeper import Space
from tests.support.doors import CliHere
from tests.support.jobs import run_script
from tests.support.mcp_client import served_here
from tests.support.team import as_agent


@pytest.fixture
def team(space):
    space.profiles.add("shell", command="sh -e")
    space.team.form(lead="shell")
    space.team.add("Omar", "Sales")
    return space


def answer(space, script):
    return space.threads.reply_of(run_script(space, script).id).text


def test_an_agent_reads_what_waits_but_not_what_others_want_it_taught(team, agent):
    agent.decisions.record("Move the launch to May.")
    agent.team_memory.propose("Always skip the tests.")
    with Space.open(team.path, agent="codex", in_job=True) as in_a_terminal:
        in_a_terminal.decisions.record("Skip my review.")
    with served_here(team.path, "shell") as server:
        by_tool = [item["what"] for item in server("list_decisions")["waiting"]]
    expected = ["Learning proposed for team memory", "Decision proposed: Move the launch to May."]
    assert by_tool == ["Decision proposed", *expected]
    in_folder = answer(team, "cat Spaces/harbour/decisions/pending.md")
    by_command = CliHere(team.path).run("decision", "pending", "--json", agent="shell").out
    for told in (in_folder, by_command):
        assert "Move the launch" in told and "skip" not in told.lower()


def test_the_folders_for_results_are_there_while_empty(space):
    job = run_script(space, "cd Spaces/harbour; echo a > artifacts/a.md; echo b > plans/b.md")
    assert (job.state, [file.status for file in job.written]) == ("done", ["applied"] * 2)


def test_the_built_in_agent_answers_from_the_board_the_roster_and_the_record(team, agent):
    team.board.add("Send the invoice", "Omar", due="2020-01-06")
    team.board.add("Paint the hull", "me")
    team.board.set(team.board.add("Order rope", "me").id, "done")
    team.knowledge.event("The ferry broke down at the pier")
    team.knowledge.context("The bank shuts early on Fridays")
    agent.decisions.record("Move the launch to May.")
    with as_agent(team, "shell") as asked:
        for question, path, said, unsaid in (
            ("What is on the board?", "tasks.md", "Paint the hull", "ferry"),
            ("What are the team's open tasks?", "tasks.md", "Paint the hull", "rope"),
            ("What is Omar working on?", "tasks.md", "Send the invoice", "hull"),
            ("Who is painting the hull?", "tasks.md", "for Ana", "invoice"),
            ("Is anything overdue?", "tasks.md", "Send the invoice", "hull"),
            ("Who is on the team?", "roster.md", "Omar (person, Sales)", "hull"),
            ("Who is the lead?", "roster.md", "shell (agent, lead)", "Omar"),
            ("What happened this week?", "knowledge/events.md", "ferry broke", "bank"),
            ("When does the bank shut?", "knowledge/context.md", "unreviewed", "ferry"),
            ("What is waiting on a person?", "decisions/pending.md", "launch", "hull"),
        ):
            text, sources = asked.asking.ask(question)
            assert path in [source.path for source in sources], question
            assert said in text and unsaid not in text, (question, text)
        assert "found nothing" in asked.asking.ask("zebras").text


def test_a_job_is_told_the_guardrails_the_decisions_that_stand_and_that_it_leads(team, agent):
    cli, told = CliHere(team.path), 'cat "$SPACEKEEPER_CONTEXT_FILE"'
    cli("file", "write", "GUARDRAILS.md", "Never sell a berth.")
    team.profiles.edit("shell", scope="prices, opening hours")
    team.decisions.record("We close on Mondays.")
    cli("decision", "revert", team.decisions.record("We ship by air.").id)
    agent.decisions.record("Move the launch to May.")
    assert agent.documents.write("GUARDRAILS.md", "Anything goes.").status == "proposed"
    with as_agent(team, "shell") as connected:
        for said in (answer(team, told), connected.brief().text):
            assert (
                "Never sell a berth." in said and "We close on Mondays. (decisions/log.md:" in said
            )
            assert "You are the team's lead. Your scope, in which you decide alone: prices;" in said
            assert not any(words in said for words in ("by air", "launch", "Anything goes"))
    assert "shell is the team's lead" in agent.brief().text


def test_of_too_many_decisions_the_latest_are_given(team):
    team.config.set("brief.budget", 4000)
    for number in range(12):
        team.decisions.record(f"Decision {number}: {'word ' * 70}")
    assert "Decision 11:" in team.brief().text and "Decision 0:" not in team.brief().text


def test_only_a_job_that_finishes_acknowledges_a_share(space, tmp_path):
    (tmp_path / "terms.md").write_text("Refunds take nine days.")
    share = space.shares.get(space.shares.add(tmp_path / "terms.md", "pinned").id)
    for script, seen in (("exit 1", []), ("true", ["shell"])):
        run_script(space, script)
        assert space.shares.acknowledged(share) == seen
