"""From failing jobs to a lesson in the brief, and what instruction files say in vain."""

from datetime import UTC, datetime, timedelta

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.system.clock import timestamp
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.services.learning.unheeded import HEADING
from tests.support.conversations import Conversation
from tests.support.scripted_model import ScriptedModel
from tests.ui.driver import wait_for

LESSON = "`python` fails in the project shop (“command not found”). Use `python3` instead."


@pytest.fixture
def shop(space, tmp_path):
    space.model.set(ModelChoice("builtin"))
    return tmp_path / "shop"


def failing_job(project, script):
    talk = Conversation(project, script).person(f"Run the {script} report")
    talk.shell(f"python {script}.py", "bash: python: command not found", failed=True)
    return talk.shell(f"python3 {script}.py", "Written.").agent("Done.").path


def test_three_jobs_with_one_failure_give_a_lesson_for_the_brief(shop, app, cli):
    app.drop(failing_job(shop, "stock"), failing_job(shop, "sales"))
    wait_for(lambda: [job["reading"] for job in cli("job", "list")] == ["done"] * 2)
    assert cli("inbox", "list") == []

    app.drop(failing_job(shop, "returns"))
    app.go("Inbox")
    wait_for(lambda: app.rows("Proposals") == ["Use python3, not python"])
    app.sees("New lesson")
    app.sees("Failed in 3 jobs")
    assert "python3" not in cli("brief")["text"]

    app.click("Apply")
    (memory,) = cli("memory", "list")
    assert (memory["type"], memory["text"]) == ("lesson", LESSON)
    brief = cli("brief")["text"]
    assert LESSON in brief
    app.go("Memory", memory["path"])
    app.sees("Lesson")


def test_an_instruction_that_was_not_heeded_is_shown_and_is_no_proposal(shop, launch, space, cli):
    jobs = [failing_job(shop, script) for script in ("stock", "sales", "returns", "orders")]
    (shop / "CLAUDE.md").write_text("Always use `python3`, never `python`.\n", encoding="utf-8")
    *_, last = (cli.run("learn", job).out for job in jobs)
    assert f"Not heeded “{LESSON}”: CLAUDE.md already says this" in last
    assert cli("inbox", "list") == []
    summary = "In CLAUDE.md · came up in 4 jobs"
    assert f"{HEADING}:\n  “{LESSON}”  ({summary})" in cli.run("inbox", "list").out
    assert HEADING not in cli.run("inbox", "list", agent="scribe").out

    app = launch(space.path)
    app.go("Inbox")
    app.sees(HEADING)
    app.click(summary)
    app.sees(f"{HEADING}: 1")
    app.sees("yet the agent fell into it")


def test_what_was_not_heeded_does_not_pile_up(space, cli, tmp_path):
    def job_with(session, *texts, days_ago=0):
        job = space.learning.queue(Conversation(tmp_path / "shop", session).person("Go on").path)
        dropped = tuple(Dropped(text, "Said again.", "AGENTS.md") for text in texts)
        when = timestamp(datetime.now(UTC) - timedelta(days_ago))
        space.jobs.update(job.id, dropped=dropped, updated=when)

    job_with("old", "Never push to main.", days_ago=31)
    job_with("many", *(f"Keep tunnel {number} locked." for number in range(9)), "Use tabs here.")
    job_with("again", "Always use tabs here.")
    listed = cli.run("inbox", "list").out.partition(f"{HEADING}:\n")[2].splitlines()
    assert len(listed) == 5 and "push" not in str(listed)
    assert "tabs here" in listed[0] and "2 jobs" in listed[0]


def test_the_empty_inbox_does_not_repeat_the_banner(app, space, tmp_path):
    with ScriptedModel(then={"status": 401, "message": "Wrong key"}) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        app.drop(failing_job(tmp_path / "shop", "stock"))
        app.go("Inbox")
        app.sees("It is kept, and can be read later.")
    error = space.jobs.list()[0].error
    assert error in app.page.obstacles.message.text()
    assert error not in app.page.queue.empty.sentence.text()
