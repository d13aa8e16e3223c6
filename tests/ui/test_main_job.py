"""The loop that the product exists for, through the real window and the real built-in model."""

import subprocess

import pytest

from tests.conftest import SAMPLES
from tests.ui.driver import wait_for


def choose_model(app, kind):
    app.page.model().form.kind.set_value(kind)


@pytest.mark.parametrize("agent_name", ["claude-code", "codex"])
def test_a_dropped_transcript_becomes_a_memory_that_jobs_start_with(app, cli, agent_name):
    app.drop(SAMPLES / "transcripts" / f"{agent_name}.jsonl")
    app.sees("This space has no background model yet.")
    assert cli("inbox", "list") == []

    app.click("Choose a model")
    choose_model(app, "builtin")
    app.click("Use this model")
    app.click("Inbox")
    wait_for(lambda: len(app.rows("Proposals")) == 2)
    sign_off, tables = cli("inbox", "list")
    assert "Priya Nair signs off every release" in sign_off["text"]
    assert "reports as tables" in tables["text"]
    assert "MARK" not in str([sign_off, tables])
    app.sees("“Priya Nair signs off every release”")
    brief = ("brief", "--project", sign_off["project"])
    assert "Priya" not in cli(*brief)["text"]

    app.click("Apply")
    assert app.rows("Proposals") == [tables["title"]]
    (hit,) = cli("memory", "search", "who signs releases?")
    assert "Priya Nair signs off every release" in (cli.folder / hit["path"]).read_text()
    git = ["git", "--git-dir", cli.folder / ".space/history"]
    commit = subprocess.check_output([*git, "show", "--format=%an", "--name-only", "space"])
    assert commit.decode().startswith("person:Ana")
    assert hit["path"] in commit.decode()
    last_line = (cli.folder / "events.log").read_text().splitlines()[-1]
    assert "person:Ana\tproposal.apply\tApplied “Priya Nair" in last_line
    assert "Priya Nair signs off every release" in cli(*brief)["text"]

    app.click("Memory")
    app.click("Memories")
    app.fill("Search", "signing")
    assert app.rows("Memories") == [hit["title"]]
    app.sees("From job")
    assert cli("check")["ok"]


def test_first_run_asks_for_a_name_and_really_reads_the_demo(launch, monkeypatch):
    monkeypatch.delenv("SPACEKEEPER_PERSON")
    app = launch()
    assert app.has_button("New space…")
    assert app.has_button("Open folder…")
    app.fill("Your name", "Noor")
    app.click("Try the demo")

    wait_for(lambda: app.view and len(app.view.session.status.proposals) == 4)
    app.click("Review")
    wait_for(lambda: len(app.rows("Proposals")) == 4)
    assert app.rows("Proposals")[0] == "Use magick, not convert"
    space = app.view.session.space
    assert sum(proposal.updates is not None for proposal in space.inbox.list()) == 1
    assert not any(repeat.since for repeat in space.effects.report().repeats)
    app.sees("Proposed by the built-in model")
    app.press("A")
    assert space.log(1)[0].actor == "person:Noor"
    assert len(app.rows("Proposals")) == 3
