"""Sync that nobody asks for. The background process is played here; test_live_team.py runs it."""

import json

import pytest

from spacekeeper import Space
from spacekeeper.base.system import clock
from spacekeeper.services.sync import pace
from spacekeeper.services.sync.mirror import Mirror
from tests.support.conversations import Conversation
from tests.support.doors import CliHere
from tests.support.jobs import run_script
from tests.support.remotes import everything_on, git, tracked
from tests.support.team import hours_later


@pytest.fixture
def later(monkeypatch, started):
    """Moves the clock on by some seconds."""
    passed = []

    def later(seconds):
        passed.append(seconds)
        hours_later(monkeypatch, sum(passed) / 3600)

    return later


def turn(space):
    return space.sync.automatic.turn(is_overdue=False)


@pytest.fixture
def offline(team):
    return lambda: team.remote.rename(team.folder / "away")


def test_a_change_waits_ten_seconds_so_that_an_undo_comes_first(team, ana, ben, later, started):
    ana.memory.add("Ben is slow.")
    assert started[-1] == ("remote", "send", f"--space={ana.path}")
    assert 0 < turn(ana) <= pace.QUIET and ana.sync.status().word == "Sending…"
    ana.sync.automatic.keep_up()
    ana.undo()
    ana.memory.add("The ferry leaves at nine.")
    later(pace.QUIET)
    assert turn(ana) is None and ana.sync.status().word == "Synced"
    ben.sync.automatic.keep_up()
    assert tracked(ben) == tracked(ana) and "is slow" not in everything_on(team.remote)


def test_a_change_made_during_the_fetch_waits_too(team, ana, later, monkeypatch):
    def fetch(*arguments, real=Mirror.fetch):
        real(*arguments)
        ana.memory.add("Typed just now.")

    ana.memory.add("The ferry leaves at nine.")
    later(pace.QUIET)
    monkeypatch.setattr(Mirror, "fetch", fetch)
    assert turn(ana) > 0 and "just now" not in everything_on(team.remote)


def test_an_agent_that_never_pauses_holds_nothing_back_for_long(team, ana, later):
    ana.memory.add("The ferry leaves at nine.")
    later(pace.QUIET)
    team.open("Ana", agent="scout").knowledge.event("Still counting")
    ana.refresh()
    assert turn(ana) > 0 and "ferry" not in everything_on(team.remote)
    assert ana.sync.automatic.turn(is_overdue=True) is None
    assert "ferry" in everything_on(team.remote)


def test_what_is_personal_stays(team, ana, later, tmp_path):
    ana.past_jobs.capture(Conversation(tmp_path).person("Plan my divorce").path)
    ana.root("User").memory.add("I am moving out.")
    assert ana.sync.status().word == "Synced"
    ana.memory.add("The ferry leaves at nine.")
    later(pace.QUIET)
    turn(ana)
    sent = everything_on(team.remote)
    assert "ferry" in sent and "divorce" not in sent and "moving out" not in sent


def test_an_idle_look_changes_nothing_that_a_window_watches(ana, ben, later):
    ben.sync.automatic.keep_up()
    before = (state := ben.path / ".space/sync/state.json").stat().st_mtime_ns
    later(pace.FETCH_EVERY)
    synced = ben.sync.status().synced
    ben.sync.automatic.keep_up()
    assert state.stat().st_mtime_ns == before and ben.sync.status().synced > synced


def test_a_command_starts_a_fetch_once_the_record_is_not_fresh(ana, ben, later, started):
    cli = CliHere(ben.path)
    cli("task", "list")
    assert started == []
    ana.board.add("Count the crates")
    ana.sync.run()
    later(3600)
    assert ben.sync.status().word == "Checking…" and not cli("task", "list")
    cli(*started[-1])
    assert cli("task", "list")


def test_a_job_gets_the_profile_as_a_teammate_has_just_left_it(ana, ben, later):
    thread = run_script(ben, "true").thread
    ben.sync.run()
    ana.sync.run()
    (ana.path / "agents/shell.md").write_text("---\ncommand: sh -e\n---\nQuote in euros.\n")
    ana.sync.run()
    job = run_script(ben, "grep -rh 'in euros' .", thread)
    assert "Quote in euros." in ben.threads.reply_of(job.id).text


def test_offline_work_goes_on_and_attempts_grow_rarer(team, ana, later, offline):
    away = offline()
    ana.memory.add("The ferry leaves at nine.")
    later(3 * 3600)
    for pause in pace.BACK_OFF:
        assert pause / 2 < turn(ana) <= pause
        failed = json.loads((ana.path / ".space/sync/state.json").read_bytes())["failures"]
        ana.sync.automatic.keep_up()
        assert json.loads((ana.path / ".space/sync/state.json").read_bytes())["failures"] == failed
        later(pause)
    cli = CliHere(ana.path)
    assert ana.sync.status().word == "Offline"
    assert "last synced 3 hours ago" in cli.run("memory", "list").err
    assert "last synced 3 hours ago" in ana.sync.before_job()
    away.rename(team.remote)
    later(pace.BACK_OFF[-1])
    assert turn(ana) is None and ana.sync.status().word == "Synced"
    assert "ferry" in everything_on(team.remote) and cli.run("memory", "list").err == ""


def test_a_fetch_that_works_does_not_hide_a_push_that_is_refused(team, ana, later):
    (hook := team.remote / "hooks/pre-receive").write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    ana.memory.add("The ferry leaves at nine.")
    later(pace.QUIET)
    assert turn(ana) > 0 and ana.sync.before_job() == ""
    assert ana.sync.status().word == "Failed"


def test_a_rewritten_remote_waits_for_a_person(team, ana, later):
    ana.memory.add("The ferry leaves at nine.")
    ana.sync.run()
    git(team.remote, "update-ref", "refs/heads/space", "space~1")
    ana.memory.add("The gate sticks.")
    later(pace.QUIET)
    assert turn(ana) is None and ana.sync.status().error_code == "rewritten"


def test_manual_sends_and_fetches_nothing_and_says_how_old_the_record_is(
    team, ana, ben, later, started
):
    cli = CliHere(ben.path)
    assert "Sync is manual" in cli.run("remote", "set", "--sync", "manual").out
    ana.memory.add("The ferry leaves at nine.")
    ana.sync.run()
    assert ben.sync.status().word == "Manual"
    started.clear()
    ben.memory.add("The gate sticks.")
    later(2 * 86_400)
    ben.sync.automatic.keep_up()
    assert turn(ben) is None and "2 days ago" in ben.sync.before_job()
    assert not [words for words in started if str(ben.path) in words[-1]]
    assert not ben.memory.search("ferry") and "gate" not in everything_on(team.remote)
    cli("remote", "set", team.url, "--transcripts", "on")
    assert ben.sync.status().word == "Not sent"
    cli("remote", "set", "--sync", "automatic")
    cli(*started[-1])
    ben.refresh()
    assert ben.memory.search("ferry") and "gate" in everything_on(team.remote)


def test_routine_due_fetches_first(ana, ben, later):
    ana.board.add("Count the crates")
    ana.sync.run()
    CliHere(ben.path)("routine", "due")
    assert "Count the crates" in (ben.path / "tasks.md").read_text()


def test_a_colleagues_fast_clock_holds_nothing_back(team, ana, ben, later, monkeypatch):
    with monkeypatch.context() as ahead:
        hours_later(ahead, 5)
        ana.memory.add("The ferry leaves at nine.")
        ana.sync.run()
    ben.sync.automatic.keep_up()
    ben.memory.add("The gate sticks.")
    later(pace.QUIET)
    assert turn(ben) is None and "gate" in everything_on(team.remote)
    assert ben.sync.status().synced <= clock.timestamp_now()


def test_joining_is_one_request_and_one_approval(team, ana, later):
    ana.team.form()
    ana.sync.run()
    cy = team.join("Cy")
    assert (
        "It is sent in a moment."
        in CliHere(cy.path).run("team", "join", env={"SPACEKEEPER_PERSON": "Cy"}).out
    )
    cy.refresh()
    later(pace.QUIET)
    turn(cy)
    assert cy.sync.status().delivery == "It has been sent."
    ana.sync.automatic.keep_up()
    ana.inbox.apply(ana.inbox.list()[0].id)
    later(pace.QUIET)
    turn(ana)
    cy.sync.automatic.keep_up()
    assert cy.team.is_member()


def test_a_teammates_jobs_are_listed(team, ana, ben):
    job = run_script(ana, "echo Twelve crates")
    ana.sync.run()
    ben.sync.run()
    cli = CliHere(ben.path)
    assert {each["id"] for each in cli("job", "list")} == {job.id}
    shown = cli("job", "show", job.id)
    assert (shown["outcome"], shown["agent"]) == ("Twelve crates", "shell")
    assert "[another machine]" not in CliHere(ana.path).run("job", "list").out


def test_a_removed_remote_leaves_no_word_of_age(ana, later):
    later(86_400)
    ana.sync.remove_remote()
    with Space.open(ana.path) as again:
        assert again.sync.before_job() == "" and "last synced" not in again.brief().text
