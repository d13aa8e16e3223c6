import json

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.keys import find_key
from tests.support.scripted_model import ScriptedModel
from tests.ui.driver import seconds_pass, wait_for

FACT = "We always squash commits before merging."
FOUND = {"text": FACT, "quote": FACT, "title": "Squash commits"}
INVENTED = {"text": "The office is in Leeds.", "quote": "Our office is in Leeds, as you know."}


def reply(*memories):
    return {"text": json.dumps({"memories": list(memories)})}


@pytest.fixture
def transcript(tmp_path):
    file = tmp_path / "job.json"
    file.write_text(json.dumps([{"role": "user", "content": f"Tidy the release branch. {FACT}"}]))
    return file


def open_settings(app):
    app.click("Memory")
    app.click("Settings")
    return app.page.settings


def test_the_three_switches_start_on_and_are_saved(app, space):
    open_settings(app)
    names = ["Give memory to jobs", "Let agents search past jobs", "Save memories after a job"]
    assert all(app.button(name).isChecked() for name in names)
    for name in names:
        app.click(name)
    assert not any(v for key, v in space.config.all().items() if key.startswith("memory."))
    app.click("Undo")
    assert app.button(names[2]).isChecked()


def test_an_address_is_set_tested_and_used_for_a_job(app, space, transcript):
    with ScriptedModel([reply(FOUND), reply(FOUND, INVENTED)]) as server:
        open_settings(app).model().form.kind.set_value("openai")
        app.fill("Address", server.url)
        app.fill("Model name", "scripted")
        app.fill("Key", "open-sesame")
        app.click("Use this model")
        assert find_key(space.model.choice) == "open-sesame"
        assert "sesame" not in (space.path / "space.toml").read_text()
        app.click("Test")
        app.sees("It would keep")

        app.drop(transcript)
        app.sees("Its quote is not in the transcript.")
    (job,) = space.jobs.list()
    app.sees(f"{job.tokens} tokens")
    assert job.tokens > 0
    assert [proposal.text for proposal in space.inbox.list()] == [FACT]
    app.click("Transcript")
    assert FACT in app.page.detail.transcript.text()


def test_picking_built_in_is_all_it_takes(app, space):
    kind = open_settings(app).model().form.kind
    kind.setFocus()
    app.press("Down")
    app.sees("In use: Built in")
    assert (space.model.choice.kind, app.has_button("Use this model")) == ("builtin", False)


def test_a_saved_key_is_removed(app, space):
    space.model.set(ModelChoice("anthropic"), "open-sesame")
    open_settings(app)
    app.click("Remove the saved key")
    app.sees("Removed the key for https://api.anthropic.com.")
    assert find_key(space.model.choice) is None


def test_a_failed_job_says_why_and_can_be_tried_again(app, space, transcript):
    with ScriptedModel([{"status": 401}, reply(FOUND)]) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        app.drop(transcript)
        app.button("Try again")
        assert space.jobs.list()[0].error_code == "bad_key"
        app.sees(space.jobs.list()[0].error)
        app.click("Try again")
        app.sees("1 proposal")


def test_the_queue_waits_for_the_switch_and_outlives_a_restart(launch, space, transcript):
    with ScriptedModel([reply(FOUND)]) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        space.config.set("memory.save_after_job", False)
        first = launch(space.path)
        first.drop(transcript)
        first.sees("“Save memories after a job” is switched off.")
        first.window.close()
        first.settle()
        assert not server.requests

        app = launch()
        app.go("Inbox")
        app.click("Switch on")
        wait_for(lambda: app.rows("Proposals") == ["Squash commits"])


def test_an_address_from_an_outside_edit_gets_nothing_until_trusted(app, space, transcript):
    with ScriptedModel([reply(FOUND)]) as server:
        with (space.path / "space.toml").open("a") as file:
            file.write(f'[model]\nkind = "openai"\nurl = "{server.url}"\nname = "scripted"\n')
        app.drop(transcript)
        app.sees("until you trust it")
        assert not server.requests
        app.click("Open settings")
        app.click("Trust")
        wait_for(space.inbox.list)


def test_a_file_that_is_no_transcript_is_refused_with_the_cause(app, tmp_path):
    (tmp_path / "shop.json").write_text('{"apples": 3}')
    app.drop(tmp_path / "shop.json")
    app.sees("shop.json holds no conversation")


def test_adding_a_secret_quarantines_its_memory_and_tells_of_history(app, space):
    space.memory.add("The door code word is marzipan-otter.", "Door")
    open_settings(app)
    app.fill("Secret’s name", "DOOR")
    app.fill("Secret’s value", "marzipan-otter")
    app.click("Add secret")
    app.sees("history holds it")
    assert space.memory.list() == []
    app.click("Remove DOOR")
    app.click("Remove")
    assert space.secrets.names() == []


@pytest.mark.parametrize("remedy", ["Try again", "a new key", "ten minutes"])
def test_stopped_reading_is_shown_and_goes_on_after_a_remedy(
    app, space, transcript, monkeypatch, remedy
):
    with ScriptedModel(then={"status": 401}) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        app.drop(transcript)
        for page in ("Jobs", "Inbox", "Problems"):
            app.go(page)
            app.sees("Reading has stopped.")
        server.then = reply(FOUND)
        if remedy == "Try again":
            app.click(remedy)
        elif remedy == "ten minutes":
            seconds_pass(app, monkeypatch, 600)
        else:
            app.click("Open settings")
            app.fill("Key", "open-sesame")
            app.click("Use this model")
        app.go("Inbox")
        wait_for(lambda: app.rows("Proposals") == ["Squash commits"])
        assert (app.page.obstacles.isHidden(), len(server.requests)) == (True, 2)
        app.button("No problems")
