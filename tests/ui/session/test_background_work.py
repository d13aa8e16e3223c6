"""The window does the supervisor's duties, whatever pages it has built."""

import json

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.supervisor import supervisor
from spacekeeper.services.supervisor.duty import Duty
from tests.support.scripted_model import ScriptedModel
from tests.support.team import hours_later
from tests.ui.driver import seconds_pass, wait_for

FACT = "We always squash commits before merging."


def test_with_only_the_inbox_a_job_is_read_and_a_routine_runs(launch, space, tmp_path, monkeypatch):
    (file := tmp_path / "job.json").write_text(json.dumps([{"role": "user", "content": FACT}]))
    space.profiles.add("shell", command="sh")
    with monkeypatch.context() as earlier:
        hours_later(earlier, -50)
        space.routines.add("links", f"touch {tmp_path}/ran", "@daily")
    found = {"memories": [{"text": FACT, "quote": FACT, "title": "Squash commits"}]}
    with ScriptedModel(then={"text": json.dumps(found)}) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        space.learning.queue(file)
        app = launch(space.path)
        wait_for(lambda: app.rows("Proposals") == ["Squash commits"])
        space.config.set("memory.save_after_job", False)
        seconds_pass(app, monkeypatch, 20)
        wait_for((tmp_path / "ran").exists)
        wait_for(lambda: not app.view.session.running.count())
    assert list(app.view.pages) == ["Home", "Inbox"]


def test_a_new_row_runs_when_due_and_its_own_lock_does_not_wake_it(launch, space, monkeypatch):
    runs = []

    def count(turn):
        with turn.store.writing():
            runs.append(turn.host)

    row = Duty("counting", count, ["window"], first=1000, every=1000, after_change=0)
    monkeypatch.setattr(supervisor, "DUTIES", [row])
    app = launch(space.path)
    wait_for(lambda: runs)  # Starting to watch the folder counts as a change.
    app.settle()
    before = len(runs)
    seconds_pass(app, monkeypatch, 1000)
    assert runs == ["window"] * (before + 1)
