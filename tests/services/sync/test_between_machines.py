"""Held actions, routines and team memory, where each member has a machine of their own."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from spacekeeper import Space
from spacekeeper.services.runner.progress import Watch
from tests.conftest import PROJECT
from tests.services.runner.test_runner import asking
from tests.support.doors import Cli, CliHere
from tests.support.jobs import add_scripted_agent, run_script
from tests.support.team import hours_later, promoted, refusal


@pytest.fixture
def at(team, tmp_path):
    """`with at("Ben") as space` is a sitting at his machine, between two syncs."""

    @contextmanager
    def at(name):
        home = {"SPACEKEEPER_HOME": str(tmp_path / f"home-{name}"), "SPACEKEEPER_PERSON": name}
        with patch.dict(os.environ, home):
            folder = tmp_path / name
            with Space.open(folder) if folder.exists() else Space.clone(team.url, folder) as space:
                space.sync.run()
                yield space
                space.sync.run()

    with patch.dict(os.environ, SPACEKEEPER_HOME=str(tmp_path / "home-Ana")):
        ana = team.found("Ana")
        ana.team.form()
        ana.team.add("Ben")
    return at


@pytest.fixture
def held(at, monkeypatch):
    """The id of an action that is held on Ana's machine, and what its agent is then told."""
    with at("Ana") as ana:
        add_scripted_agent(ana, monkeypatch, asking(answers := []))
        ana.runner.run("Deploy.", "scout", watch=Watch(patience=0))
        return ana.inbox.list()[0].id, answers


def test_a_member_decides_a_held_action_once_its_machines_person_allows_that(at, held):
    action, answers = held
    with at("Ben") as ben:
        assert ben.inbox.list() == []
        assert refusal(ben.inbox.apply, action) == refusal(ben.inbox.reject, action) == "refused"
        ben.team.allow("Ben")
        assert ben.inbox.list() == []
    with at("Ana") as ana:
        CliHere(ana.path)("team", "allow", "ben")
    with at("Ben") as ben:
        assert ben.inbox.take_news() == ["An agent is waiting for your approval"]
        ben.inbox.apply(action)
        assert ben.runner.resumable() == []
    with at("Ana") as ana:
        runs = [CliHere(ana.path)("routine", "due")["runs"] for _ in "ab"]
    assert ([len(ran) for ran in runs], answers) == ([1, 0], [True])


@pytest.mark.slow
def test_a_job_that_waits_with_no_window_fetches_the_answer(at, tmp_path, monkeypatch):
    ben = Cli(tmp_path / "Ben")
    his = {"SPACEKEEPER_HOME": str(tmp_path / "home-Ben"), "SPACEKEEPER_PERSON": "Ben"}

    def fetch():
        """Ben answers meanwhile, on his own machine."""
        for held in ana.inbox.list():
            ana.sync.run()
            for words in (["sync"], ["inbox", "apply", held.id], ["sync"]):
                ben(*words, env=his)
            ana.sync.run()
        return ""

    with at("Ana") as ana:
        ana.team.allow("Ben")
    with at("Ben"), at("Ana") as ana:
        add_scripted_agent(ana, monkeypatch, asking(answers := []))
        monkeypatch.setattr(ana.runner, "_pull_record", fetch)
        assert (ana.runner.run("Deploy.", "scout").state, answers) == ("done", [True])


@pytest.mark.parametrize("how", ["refused", "leave ended", "only the record"])
def test_nothing_else_releases_it(at, held, how):
    action, _ = held
    with at("Ana") as ana:
        ana.team.allow("Ben")
    with at("Ben") as ben:
        (ben.inbox.reject if how == "refused" else ben.inbox.apply)(action)
    with at("Ana") as ana:
        if how != "refused":
            ana.team.allow("Ben", False)
        if how == "only the record":
            ana.undo()
        assert (ana.runner.held.answer(action), ana.runner.resumable()) == (False, [])


def test_guardrails_and_a_learning_that_is_brought_back_reach_the_other_machine(at):
    with at("Ana") as ana:
        ana.documents.write("GUARDRAILS.md", "Never sell a berth.")
        ana.team_memory.revert(learning := promoted(ana, "Ferries leave at nine."))
    with at("Ben") as ben:
        assert "Ferries" not in ben.brief().text and "Never sell a berth." in ben.brief().text
        assert CliHere(ben.path).error("learning", "restore", learning, agent="x")
        CliHere(ben.path)("learning", "restore", learning)
    with at("Ana") as ana:
        assert "Ferries leave at nine." in ana.brief().text


def test_the_manuals_service_runs_a_teams_routine_once(at, tmp_path, monkeypatch):
    manual = (PROJECT / "docs/record.md").read_text("utf-8")
    _program, *words = shlex.split(re.search(r"ExecStart=(.*)", manual)[1])

    def timer(space):
        command = [word.replace("%h/team-space", str(space.path)) for word in words]
        return subprocess.Popen([sys.executable, "-m", "spacekeeper", *command], cwd=Path.home())

    with monkeypatch.context() as earlier:
        hours_later(earlier, -50)
        with at("Ana") as ana:
            ana.profiles.add("Night watch", command="sh")
            script = f'echo "$SPACEKEEPER_PERSON" >> {tmp_path}/runs; echo All well'
            ana.routines.add("Nightly check", script, "every day at 3")
        with at("Ben") as server:
            server.profiles.trust("Night watch")
            server.routines.trust("Nightly check")
            server.routines.claim("Nightly check")
    for name, timers in (("Ana", 1), ("Ben", 2), ("Ben", 1)):
        with at(name) as space:
            assert {started.wait() for started in [timer(space) for _ in range(timers)]} == {0}
    with at("Ana") as ana:
        assert ana.routines.get("Nightly check").last_run.text == "All well"
    assert (tmp_path / "runs").read_text() == "Ben\n"


def test_a_table_in_a_runs_outcome_stays_a_table(ana, ben):
    job = run_script(
        ana, r"printf 'Done.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n## Failure\n'; seq 999"
    )
    ana.sync.run(), ben.sync.run()
    run = (ben.path / job.run).read_text("utf-8")
    assert "\n> Done.\n>\n> | a | b |\n> |---|---|\n> | 1 | 2 |\n> ## Failure\n> 1\n" in run
    assert run.rstrip().endswith("…") and "> 999" not in run
    (seen,) = ben.sync.sharing.from_elsewhere()
    assert (seen.outcome, seen.failure) == (job.outcome, "")
