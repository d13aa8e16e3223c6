"""Routines: when they run, what their jobs are given, and what they leave."""

import json
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from spacekeeper.records.knowledge import schedule
from tests.support.doors import CliHere
from tests.support.inspecting import drop, refused
from tests.support.jobs import eventually, run_script, start
from tests.support.remotes import bare
from tests.support.team import hours_later, text

LEDGERS = "Spaces/harbour/knowledge/ledgers"


@pytest.fixture(autouse=True)
def shell(space):
    space.profiles.add("shell", command="sh -e")


def run_due(space):
    runs = space.runner.routines
    return [runs.run(standing.routine.name, only_if_due=True) for standing in runs.due()]


def answer(space, job):
    return space.threads.reply_of(job.id).text


def overdue(space, monkeypatch, *arguments):
    with monkeypatch.context() as earlier:
        hours_later(earlier, -50)
        space.routines.add(*arguments)


def test_missed_runs_collapse_and_a_paused_one_misses_none(space, monkeypatch):
    space.routines.add("links", "echo Fine", "@hourly")
    assert run_due(space) == []
    hours_later(monkeypatch, 30)
    assert [job.state for job in run_due(space)] == ["done"] and run_due(space) == []
    space.routines.pause("links")
    hours_later(monkeypatch, 60)
    assert run_due(space) == []
    space.routines.pause("links", False)
    assert run_due(space) == []


@pytest.mark.parametrize("cron", ["30 2 * * *", "30 1 * * *", "0 3 * * *"])
@pytest.mark.parametrize("change", [(2026, 3, 8), (2026, 11, 1)])
def test_daylight_saving_neither_doubles_nor_skips_a_run(monkeypatch, cron, change):
    zone = ZoneInfo("America/New_York")
    monkeypatch.setattr(schedule, "get_localzone", lambda: zone)
    mark = now = (datetime(*change, tzinfo=zone) - timedelta(1)).astimezone(UTC)
    days = []
    for _ in range(70 * 6):
        now += timedelta(minutes=10)
        if schedule.next_after(cron, mark) <= now:
            mark = now
            days.append(now.astimezone(zone).date())
    assert days == [days[0] + timedelta(n) for n in range(3)]


def test_of_several_timers_one_runs_it_and_it_never_overlaps(space, cli, monkeypatch, tmp_path):
    script = f"echo x >> {tmp_path}/runs; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    overdue(space, monkeypatch, "links", script, "0 4 1 * *")
    space.routines.edit("links", schedule="@daily")
    with monkeypatch.context() as earlier:
        hours_later(earlier, -50)
        space.routines.mark("links")
    timers = [start(space, "routine", "due") for _ in range(3)]
    eventually((tmp_path / "runs").exists)
    assert cli.error("routine", "run", "links")["code"] == "thread_busy"
    (tmp_path / "go").touch()
    ran = [run["state"] for timer in timers for run in json.loads(timer.communicate()[0])["runs"]]
    assert ran == ["done"] and (tmp_path / "runs").read_text() == "x\n"
    listed = {routine["name"]: routine for routine in cli("routine", "list")}["links"]
    assert (listed["in_words"], listed["last_state"]) == ("At 00:00 every day", "done")


def test_a_ledger_reaches_its_own_routine_and_no_other_job(space):
    script = f"cat {LEDGERS}/* || true; echo page-$$ > {LEDGERS}/links.md; echo x > {LEDGERS}/a.md"
    space.routines.add("links", script)
    space.routines.add("other", "grep -r 'page-[0-9]' . || echo None")
    first = space.runner.routines.run("links")
    kept = text(space, "knowledge/ledgers/links.md").strip()
    assert [rejected.path for rejected in first.rejected] == [f"{LEDGERS}/a.md"]
    assert answer(space, space.runner.routines.run("other")) == "None"
    assert answer(space, run_script(space, f"ls {LEDGERS} || echo None", first.thread)) == "None"
    assert answer(space, space.runner.routines.run("links")) == kept


def test_teamwork_decides_on_events_alone(space):
    folder = "Spaces/harbour/knowledge"
    writes = (
        f"mkdir -p {folder}; for f in events context; do echo '- Saw it' >> {folder}/$f.md; done"
    )
    space.routines.add("quiet", writes, teamwork="off")
    space.routines.add("plain", "echo All 40 links answer")
    job = space.runner.routines.run("quiet")
    assert "teamwork off" in job.rejected[0].reason
    assert [entry.kind for entry in space.knowledge.list()] == ["context"]
    job = space.runner.routines.run("plain")
    (event,) = space.knowledge.list("event")
    assert (event.source, event.text) == ("plain", f"All 40 links answer ({job.run})")


def test_a_run_past_its_time_limit_fails_and_is_put_on_the_board(space):
    drop(space, "routines/slow.md", "---\ntimeout: 1s\n---\necho Thinking; sleep 600\n")
    space.routines.trust("slow")
    assert space.runner.routines.run("slow").state == "failed"
    assert "routine slow failed: It was stopped at its time limit" in space.board.list()[0].text


@pytest.mark.parametrize("form", [str, lambda t: "\ufeff" + t.replace("\n", "\r\n"), str.title])
def test_one_written_by_hand_runs_only_while_trusted_as_it_is(space, cli, monkeypatch, form):
    head = form('---\nschedule: "30 6 * * mon"\nagent: shell\nteamwork: events\n---\n')
    drop(space, "routines/links.md", f"{head}echo One\n")
    assert cli.error("routine", "run", "links")["code"] == "untrusted_routine"
    assert "trusted" in cli("routine", "due")["warnings"][0]
    assert cli.error("routine", "trust", "links", agent="scout")["code"] == "refused"
    cli("routine", "trust", "links")
    assert cli("routine", "run", "links")["answer"] == "One"
    drop(space, "routines/links.md", f"{head}echo Two\n")
    space.routines.edit("links", schedule="@daily")
    hours_later(monkeypatch, 200)
    assert run_due(space) == []


@pytest.mark.parametrize(
    ("head", "cause"),
    [("schedule: often", "cannot be read"), ("events: no", "teamwork"), ("teamwork: x", "one of")],
)
def test_a_broken_routine_says_why(space, head, cause):
    drop(space, "routines/links.md", f"---\n{head}\n---\ntrue\n")
    assert cause in space.routines.get("links").obstacle.message
    with refused("invalid"):
        space.routines.add("new", "true", "61 * * * *")


def test_in_a_shared_space_only_its_owner_runs_it(space, monkeypatch, tmp_path):
    drop(space, "routines/links.md", "---\nschedule: 0 * * * *\nmachine: 0ther000\n---\ntrue\n")
    space.sync.set_remote(str(bare(tmp_path / "remote.git")))
    space.routines.trust("links")
    hours_later(monkeypatch, 2)
    assert run_due(space) == []
    space.routines.claim("links")
    hours_later(monkeypatch, 4)
    assert len(run_due(space)) == 1


def test_the_check_in_misses_nothing_that_was_trimmed_and_repeats_nothing(space, cli):
    space.knowledge.event("Painted the hull")
    space.knowledge.prune(space.knowledge.event("A mistake").id)
    task = space.board.add("Renew the domain").id
    space.config.set("knowledge.retention", "1s")
    time.sleep(1.1)
    assert cli("knowledge", "trim")["trimmed"] == 1
    report = cli("routine", "run", "check-in")["answer"]
    assert "Painted the hull" in report and "Renew the domain" in report
    assert "mistake" not in report and "rim" not in report
    assert report in text(space, "knowledge/ledgers/check-in.md")
    assert cli("routine", "run", "check-in")["answer"] == "Nothing has changed."
    space.board.set(task, "done")
    assert cli("routine", "run", "check-in")["answer"] == (
        "Since the last check-in, 1 task was finished.\n\n## Finished\n\n- Renew the domain"
    )


@pytest.mark.parametrize("edit", [("active: false", ""), ("active: false", "timeout: 300d")])
def test_no_outside_edit_restarts_a_paused_routine(space, edit):
    space.profiles.add("pauser", command="sh")
    space.routines.add("nightly", "echo Fine", "@daily", "pauser")
    space.routines.pause("nightly")
    space.undo()
    assert space.routines.get("nightly").next_run
    space.redo()
    file = space.path / "routines/nightly.md"
    drop(space, "routines/nightly.md", file.read_text().replace(*edit))
    assert space.routines.get("nightly").obstacle.code == "untrusted_routine"


def test_a_longer_time_limit_ends_the_trust(space):
    space.profiles.add("pauser", command="sh")
    space.routines.add("nightly", "echo Fine", "@daily", "pauser")
    text = (space.path / "routines/nightly.md").read_text()
    drop(space, "routines/nightly.md", text.replace("schedule:", "timeout: 300d\nschedule:"))
    assert space.routines.get("nightly").obstacle.code == "untrusted_routine"


def test_a_routine_keeps_its_thread_under_another_title(space):
    space.runner.routines.run("check-in")
    first = space.routines.get("check-in")
    space.threads.rename(first.thread.name, "Mornings")
    assert space.routines.get("check-in").last_run == first.last_run
    space.runner.routines.run("check-in")
    assert [thread.title for thread in space.threads.list()] == ["Mornings"]


@pytest.mark.parametrize("name", ["Weekly link check", "Überblick: Kunden & Co.", "周报", "CON"])
def test_a_routine_and_its_agent_take_ordinary_names(space, name):
    cli = CliHere(space.path)
    cli("team", "form")
    cli("agent", "add", "Zoë’s Q&A helper", "--command", "sh")
    script = f"echo kept > {LEDGERS}/$SPACEKEEPER_ROUTINE.md; echo $SPACEKEEPER_AGENT"
    options = ("--schedule", "every Monday at 9", "--agent", "zoë’s q&a helper")
    added = cli("routine", "add", name, script, *options)
    assert (added["name"], added["schedule"], len(added["next_runs"])) == (name, "0 9 * * 1", 3)
    assert cli("routine", "run", name)["answer"] == "Zoë’s Q&A helper"
    assert text(space, f"knowledge/ledgers/{added['id']}.md") == "kept\n"
    assert cli.error("routine", "add", name.upper(), "true", *options)["code"] == "exists"
    assert cli("task", "add", "Say hello", "--assignee", "Zoë’s Q&A helper")["state"] == "captured"
    for bad in ("../x", "a/b", "con", "Scout (old)", "x" * 41, " "):
        assert cli.error("agent", "add", bad, "--command", "sh")["code"] == "invalid"


def test_the_check_in_has_names_and_days_and_no_ids(space):
    space.routines.add("Link check", "echo All 40 links answer; echo '| a | b |'")
    for _ in range(2):
        space.runner.routines.run("Link check")
    dropped, kept = (
        space.board.add(words, "me", due="2099-03-06").id for words in ("Paint", "Row")
    )
    space.board.set(dropped, "cancelled")
    space.knowledge.context(f"Oars are needed for {kept}")
    report = space.runner.routines.run("check-in")
    assert report.startswith("So far, 1 task was cancelled, 1 task came up, 2 events were")
    for part in (
        "- Row (Ana, due Friday 6 March 2099)",
        "## Cancelled\n\n- Paint",
        "- Link check: All 40 links answer (2 times, last on ",
        "- Ana: Oars are needed for “Row”",
    ):
        assert part in report
    assert not any(part in report for part in ("task-", "runs/", "Finished"))
