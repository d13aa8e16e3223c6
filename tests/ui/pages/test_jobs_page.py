import json
import threading
from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtWidgets import QFileDialog

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.records.jobs import receipts
from spacekeeper.ui.editing.history.differences import plain_diff
from tests.support.conversations import Conversation
from tests.support.history import worked_in
from tests.support.made_up import github_token
from tests.support.remotes import bare, everything_on
from tests.support.scripted_model import ScriptedModel
from tests.ui.driver import wait_for

FACT = "We always squash commits before merging."
NOTHING = {"text": '{"memories": []}'}


@pytest.fixture
def jobs(space, tmp_path):
    pier = Conversation(tmp_path / "shop", "pier").person("Paint the pier.")
    pier.tool("Bash", "PRINTED", command="ls").agent(f"<b>Blue</b> it is, with {github_token()}")
    quay = Conversation(tmp_path / "shop", "quay", "2026-03-03T10:00:00Z").person("Sweep the quay.")
    return [space.past_jobs.capture(talk.path) for talk in (pier, quay)]


def open_jobs(launch, space):
    app = launch(space.path)
    app.view.go_to("Jobs")
    app.settle()
    return app


def test_a_job_that_only_adds_evidence_says_which_proposal_it_backs(launch, space, cli, tmp_path):
    space.model.set(ModelChoice("builtin"))
    said = cli.run("learn", "--earlier", worked_in(tmp_path / "shop"), "--yes").out
    assert said.count("It backs “Use python3, not python”") == 2 and "Nothing" not in said
    app = open_jobs(launch, space)
    wait_for(lambda: len(app.rows("Jobs")) == 3)
    app.click_row("Jobs", next(job.title for job in space.jobs.list() if not job.proposed))
    app.sees("Backs 1 proposal")
    app.sees("Use python3, not python")


def test_activity_shows_more_evidence_without_its_front_matter():
    found = b"---\njob: runs/a.md\nspeaker: tool\nworked: python3 a.py\n---\npython a.py\n"
    shown = str(plain_diff("proposals/p/evidence/e.md", None, found).hunks)
    assert "Worked: python3 a.py" in shown and "speaker" not in shown


def test_an_outcome_keeps_its_lines_and_loses_its_marks(launch, space, tmp_path):
    talk = Conversation(tmp_path / "shop").person("Paint the pier.")
    space.past_jobs.capture(talk.agent("## Done\n- **Two** coats\n- One rail").path)
    open_jobs(launch, space).sees("Done\nTwo coats\nOne rail")


def test_a_job_is_found_by_what_was_said_and_its_transcript_read(launch, space, jobs):
    app = open_jobs(launch, space)
    assert app.rows("Jobs") == ["Sweep the quay", "Paint the pier"]
    app.press("/")
    app.type("blu")
    assert app.rows("Jobs") == ["Paint the pier"]
    app.click("Transcript")
    shown = app.page.detail.transcript.toPlainText
    wait_for(lambda: "<b>Blue</b> it is" in shown())
    app.click("Earlier turns")
    wait_for(lambda: "Paint the pier." in shown() and "Blue" in shown())
    assert "PRINTED" not in shown() and github_token() not in shown()
    app.click("Tool output and injected context")
    wait_for(lambda: "PRINTED" in shown())
    app.fill("Search jobs", "zebra")
    app.sees("No job matches")


def test_a_job_is_found_by_a_command_which_shows_with_its_failure(launch, space, jobs, tmp_path):
    talk = Conversation(tmp_path / "shop", "crane").person("Oil the crane.")
    space.past_jobs.capture(talk.tool("Bash", is_error=True, command="winch <b>up</b>").path)
    app = open_jobs(launch, space)
    app.fill("Search jobs", "winch")
    assert app.rows("Jobs") == ["Oil the crane"]
    app.click("Transcript")
    shown = app.page.detail.transcript.toPlainText
    wait_for(lambda: shown() == "Tool: Bash (failed)\n$ winch <b>up</b>")


def test_a_long_transcript_is_paged_with_nothing_left_out(launch, space, tmp_path):
    talk = Conversation(tmp_path / "shop")
    for number in range(5):
        talk.person("".join(f"Line {number} {line}\n\n" for line in range(3500)))
    space.past_jobs.capture(talk.path)
    app = open_jobs(launch, space)
    app.click("Transcript")
    text = app.page.detail.transcript.text()
    app.click("Later turns")
    assert not app.has_button("Later turns")
    lines = f"{text}\n{app.page.detail.transcript.text()}".split("\n")
    assert len({line for line in lines if line.startswith("Line")}) == 5 * 3500


def test_a_receipt_and_a_memory_lead_to_each_other(launch, space, jobs):
    space.memory.add("Piers are blue.", pin=True)
    receipts.note(space._store, "claude-code", "pier", "fetched", space.brief().given)
    app = open_jobs(launch, space)
    app.click("What it got")
    app.sees("Nothing is known")
    app.click_row("Jobs", "Paint the pier")
    app.click_row("What it got", "Piers are blue")
    app.press("Return")
    app.sees("last used just now")
    app.click("1 job")
    app.press("Return")
    wait_for(lambda: app.page.title == "Jobs" and app.page.detail.job.id == jobs[0].id)


def test_deleting_excluding_and_retention_ask_first(launch, space, jobs):
    app = open_jobs(launch, space)
    for entry, answer in [
        ("Exclude this job…", "Cancel"),
        ("Delete the transcript…", "Delete"),
        ("Exclude this project…", "Exclude"),
    ]:
        app.click("More for this job")
        app.choose(entry)
        app.click(answer)
    app.click("Transcript")
    app.sees("It was deleted.")
    app.click_row("Jobs", "Sweep the quay")
    app.press("Del")
    app.click("Exclude")
    wait_for(lambda: app.rows("Jobs") == ["Paint the pier"])

    space.jobs.update(jobs[0].id, updated=(datetime.now(UTC) - timedelta(days=8)).isoformat())
    app.click("Settings")
    app.click("Capture shop again")
    assert vars(space.past_jobs.exclusions()) == {"jobs": (jobs[1].id,), "projects": ()}
    app.page.jobs().setFocus()
    app.press("Down")
    app.click("Delete older ones")
    assert space.jobs.get(jobs[0].id).size == 0


def test_earlier_jobs_are_estimated_cancelled_and_resumed(launch, space, tmp_path, monkeypatch):
    for number, text in enumerate(("Paint the pier.", FACT, "Sweep the quay.")):
        Conversation(tmp_path / "shop", f"s{number}").person(text)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "shop"))
    asked = threading.Event()
    found = {"text": json.dumps({"memories": [{"text": FACT, "quote": FACT}]})}
    with ScriptedModel([NOTHING, lambda _: asked.set() or {"delay": 60}, found, NOTHING]) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        app = open_jobs(launch, space)
        app.click("Learn from earlier jobs…")
        app.sees("Reading 3 earlier jobs takes about")
        assert not server.requests
        app.click("Read 3 jobs")
        wait_for(asked.is_set)
        app.sees("1 of 3")
        app.click("Cancel")
        assert sorted(job.reading for job in space.jobs.list()) == ["done", "skipped"]

        app.click("Learn from…")
        app.choose("Learn from earlier jobs…")
        app.click("Read 2 jobs")
        app.sees("Finished the earlier jobs: 1 proposal")
    assert len(server.requests) == 4


def test_private_jobs_are_marked_and_shared_and_taking_back_says_what_had_gone(
    launch, space, jobs, tmp_path
):
    remote = bare(tmp_path / "team.git")
    space.sync.set_remote(str(remote))
    app = open_jobs(launch, space)
    app.sees("Private job")
    app.click("Share this job…")
    app.click("Share")
    app.sees("Shared job")
    space.sync.run()
    assert ["quay" in everything_on(remote), "pier" in everything_on(remote)] == [True, False]
    app.click("Make private")
    app.sees("Sent already")
    app.click("More for this job")
    app.choose("Exclude this job…")
    app.click("Exclude")
    app.sees("It had been sent already.")

    app.sees("Private job")
    app.click("Share the project…")
    app.click("Share")
    app.sees("Shared job")
    app.click("Stop sharing the project")
    app.sees("Private job")
    space.sync.run()
    assert "pier" not in everything_on(remote)
