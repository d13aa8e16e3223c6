import json

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.setup import readers
from tests.support.conversations import Conversation
from tests.support.exports import claude, zipped
from tests.support.scripted_model import ScriptedModel
from tests.ui.driver import wait_for

FACT = "We always quote prices in euros."
FOUND = {"text": json.dumps({"memories": [{"text": FACT, "quote": FACT}]})}


def test_a_dropped_export_shows_its_cost_by_date_before_it_is_read(launch, space, tmp_path):
    members = {
        "conversations.json": [claude("b", FACT, day="2026-05-01"), claude("a", "Paint the pier.")],
        "memories.json": [{"conversations_memory": "Runs a bakery."}],
    }
    with ScriptedModel([FOUND]) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        app = launch(space.path)
        app.drop(zipped(tmp_path / "data.zip", members))
        app.sees("Reading 2 chats takes about 3,0")
        app.click("Import its memories…")
        app.click("Import 1 memory")
        app.shown(QComboBox)[0].setCurrentText("1 May 2026")
        app.sees("Reading 1 chat takes about 1,5")
        assert not server.requests
        app.click("Read 1 chat")
        app.sees("Finished the chats: 1 proposal")
    assert [job.agent for job in space.jobs.list()] == ["claude-ai"]
    assert [memory.text for memory in space.memory.list()] == ["Runs a bakery."]


def test_the_box_takes_a_chat_or_a_list_of_memories(launch, space):
    app = launch(space.path)
    app.go("Jobs")
    for text, found, button in [
        ("You said:\nPaint the pier.\nChatGPT said:\nDone.", "1 message", "Learn from this chat"),
        ("Runs a bakery.\nHas a dog.", "A list of 2 memories", "Choose what to import…"),
    ]:
        app.click("Learn from…")
        app.choose("Paste a chat or memories…")
        app.focused().insertPlainText(text)
        app.sees(found)
        app.click(button)
    app.click("Import 2 memories")
    wait_for(lambda: len(space.memory.list()) == 2)
    assert [job.title for job in space.jobs.list()] == ["Paint the pier"]


def test_of_several_drops_each_goes_its_own_way_or_is_refused(launch, space, tmp_path):
    (tmp_path / "chat.md").write_text("User: Paint the pier.\nAssistant: Done.")
    (tmp_path / "plan.pdf").write_text("%PDF")
    app = launch(space.path)
    app.drop(tmp_path / "plan.pdf", tmp_path / "chat.md")
    app.sees("plan.pdf is a document")
    wait_for(lambda: app.page.title == "Jobs" and app.rows("Jobs") == ["Paint the pier"])


def test_the_brief_is_copied_for_a_chat(launch, space):
    space.memory.add("Ana runs a bakery.")
    app = launch(space.path)
    app.go("Memory", "What jobs get")
    app.click("Copy for a chat")
    app.sees("Paste it into a chat")
    assert "- Ana runs a bakery." in QGuiApplication.clipboard().text()


def test_an_export_dropped_on_the_welcome_screen_waits_for_set_up(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "find_local_servers", list)
    monkeypatch.setattr(readers, "is_installed", lambda _program: False)
    (picture := tmp_path / "pier.png").write_bytes(b"")
    app = launch()
    app.drop(picture)
    app.sees("is a picture or a recording")
    app.drop(zipped(tmp_path / "data.zip", {"conversations.json": [claude("b", FACT)]}))
    app.sees("data.zip comes next")
    app.click("Set up")
    app.sees("Reading 1 chat")


def test_pricing_an_export_does_not_start_a_second_reader(launch, space, tmp_path):
    space.model.set(ModelChoice("builtin"))
    app = launch(space.path)
    session = app.view.session
    session.duties.hold("reading", session.first_reading)
    job = space.past_jobs.capture(Conversation(tmp_path / "kiln").person("Hello").path)
    app.drop(zipped(tmp_path / "data.zip", {"conversations.json": [claude("b", FACT)]}))
    app.sees("Reading 1 chat")
    app.settle()
    assert not session.duties._children and space.jobs.get(job.id).is_waiting
    session.duties.let_go(session.first_reading)
    wait_for(lambda: not space.jobs.waiting())
