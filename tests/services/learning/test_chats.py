import json

import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.transcripts.formats import open_pasted
from spacekeeper.base.errors import SpaceError
from spacekeeper.services.learning import earlier
from spacekeeper.services.learning.handed_in import kind_of
from tests.support.conversations import Conversation
from tests.support.doors import CliHere
from tests.support.exports import chatgpt, claude, zipped
from tests.support.made_up import github_token
from tests.support.scripted_model import ScriptedModel

FACT = "We always quote prices in euros."
NOTHING = {"text": '{"memories": []}'}
FOUND = {"text": json.dumps({"memories": [{"text": FACT, "quote": FACT}]})}
SKILL = "---\nname: trip\ndescription: Plans a trip.\n---\nPack."
REMEMBERED = [{"conversations_memory": "**Work**\n\nRuns a bakery.\n\nPrefers short replies."}]


@pytest.fixture
def here(space):
    return CliHere(space.path)


@pytest.fixture
def model(space):
    with ScriptedModel([lambda asked: FOUND if FACT in str(asked) else NOTHING] * 9) as server:
        space.model.set(ModelChoice("openai", server.url, "scripted"))
        yield server


def test_an_export_is_priced_then_read_oldest_first_between_the_dates(
    here, space, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(earlier, "_HELD_AT_ONCE", 1)
    found = [
        chatgpt("d", "Sweep the quay.", day="2026-06-01"),
        chatgpt("c", f"{FACT} My key is {github_token()}", day="2026-05-31"),
        chatgpt("off", "Keep this out.", day="2026-05-05", is_do_not_remember=True),
        chatgpt("b", "Paint the pier.", day="2026-05-01"),
        chatgpt("a", "Oil the crane.", day="2026-04-30"),
    ]
    export = zipped(tmp_path / "export.zip", {"conversations.json": found})
    dates = ("--since", "2026-05-01", "--until", "2026-05-31")
    plan = here("learn", export, "--dry-run", *dates)
    assert plan["summary"].startswith("Reading 2 chats takes about 3,0")
    assert plan["left_out"] == "Outside these dates: 2. Marked “do not remember”: 1."
    assert [day["day"] for day in plan["days"]] == ["2026-05-01", "2026-05-31"]
    assert not model.requests and not space.jobs.list()

    assert [each["text"] for each in here("learn", export, *dates)["proposals"]] == [FACT]
    assert ["Paint the pier" in str(asked) for asked in model.requests] == [True, False]
    assert github_token() not in str(model.requests)
    assert {job.agent for job in space.jobs.list()} == {"chatgpt"}
    again = here("learn", export, "--dry-run")
    assert (len(again["jobs"]), again["read_already"]) == (2, 2)
    assert (
        "is after"
        in here.error("learn", export, "--since=2026-06-01", dates[2], dates[3])["message"]
    )
    assert here.error("learn", export, agent="scout")["code"] == "refused"


def test_a_later_export_brings_only_what_was_added_or_edited(here, space, model, tmp_path):
    def export(name, *found):
        return zipped(tmp_path / name, {"conversations.json": found})

    first = export("1.zip", *(claude(name, f"Paint {name}.", "Blue?", "Yes.") for name in "abc"))
    here("learn", first)
    later = export(
        "2.zip",
        claude("a", "Paint a.", "Blue?", "Yes."),
        claude("b", "Paint b.", "Blue?", "Yes.", "Done.", "Now sweep.", day="2026-03-03"),
        claude("c", "Paint c.", "Blue?", FACT, day="2026-03-04"),
    )
    read = here("learn", later, first)
    assert (len(read["jobs"]), len(read["proposals"]), len(space.jobs.list())) == (2, 1, 3)
    assert not here("learn", later)["jobs"]


def test_a_chat_and_a_list_of_memories_are_taken_from_standard_input(here, space, model):
    chat = f"You said:\n{FACT}\nChatGPT said:\nNoted."
    assert [each["text"] for each in here("learn", "-", stdin=chat)["proposals"]] == [FACT]
    listed = f"```\r\n[2026-01-05] - Runs a bakery.\r\n• Has a dog\r\nKey: {github_token()}\r\n```"
    assert "memory import -" in here.error("learn", "-", stdin=listed)["message"]
    imported = here("memory", "import", "-", stdin=listed)
    assert [each["text"] for each in imported["memories"]] == ["Runs a bakery.", "Has a dog"]
    assert "secret" in imported["skipped"][0]["reason"]


def test_the_memories_in_a_claude_export_are_pointed_out_and_imported(here, tmp_path):
    members = {"conversations.json": [claude("a", "Hello")], "memories.json": REMEMBERED}
    export = zipped(tmp_path / "data.zip", members)
    assert "also holds 2 memories" in here("learn", export, "--dry-run")["summary"]
    texts = [each["text"] for each in here("memory", "import", export)["memories"]]
    assert texts == ["Work: Runs a bakery.", "Work: Prefers short replies."]


def put(path, content):
    if path.suffix == ".zip" and isinstance(content, dict):
        return zipped(path, content)
    if path.suffix:
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    else:
        path.mkdir()
        for name, inner in content.items():
            put(path / name, inner)
    return path


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("x.zip", {"conversations.json": [claude("a", "Hi")], "up/SKILL.md": SKILL}, "chats"),
        ("export", {"conversations-000.zip": {"conversations.json": [claude("a")]}}, "chats"),
        ("x.zip", {"trip/SKILL.md": SKILL}, "skills"),
        ("many", {"trip": {"skill.md": SKILL}}, "skills"),
        ("trip.md", SKILL, "skills"),
        ("note.md", SKILL.replace("name:", "type: user\nname:"), "memories"),
        ("notes.md", "- Use euros.", "memories"),
        ("notes", {"a.md": "Use euros."}, "memories"),
        ("mem0.json", {"results": [{"memory": "Use euros."}]}, "memories"),
        ("memories-000.zip", {"memories/1.json": REMEMBERED[0]}, "memories"),
        ("memories.json", REMEMBERED, "memories"),
        ("story.md", "_**User**_\n\nHello\n", "transcript"),
        (".aider.chat.history.md", "# aider chat started at 2026-03-02 09:00:00\n", "transcript"),
    ],
)
def test_what_is_handed_in_is_told_by_its_content(tmp_path, name, content, kind):
    assert kind_of(put(tmp_path / name, content)) == kind


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("x.zip", {"conversations.json": []}, "no chat in it"),
        ("x.zip", {"projects/1.json": {}}, "holds projects"),
        ("x.zip", {"Takeout/a.html": ""}, "Google Takeout"),
        ("x.zip", {".space/backup.json": {}, "skills/a/SKILL.md": SKILL}, "backup of a space"),
        ("x.zip", {"a.png": ""}, "no chats, skills or memories"),
        ("x.zip", "PK\x03\x04 and no more", "damaged or incomplete"),
        ("manifest.json", {"files": [{"filename": "conversations-000.zip"}]}, "only links"),
        ("chat.html", "<html>", "whole zip"),
        ("plan.pdf", "%PDF", "is a document"),
        ("cat.PNG", "", "is a picture"),
        ("shop.json", {"name": "shop"}, "holds no conversation"),
        ("empty.md", "", "is empty"),
        ("nothing", {}, "empty folder"),
    ],
)
def test_what_has_no_use_is_refused_for_the_true_reason(tmp_path, name, content, reason):
    with pytest.raises(SpaceError, match=reason):
        kind_of(put(tmp_path / name, content))


def test_learn_names_the_command_that_takes_what_it_cannot(here, space, tmp_path):
    project = Conversation(tmp_path / "shop").person("Hello").project
    (project / ".claude/skills").mkdir(parents=True)
    put(project / ".claude/skills/trip", {"SKILL.md": SKILL})
    for path, remedy in [
        (put(tmp_path / "x.zip", {"SKILL.md": SKILL}), "skill install"),
        (put(tmp_path / "AGENTS.md", "- Use euros."), "memory import"),
        (project, "--earlier"),
        (space.path, "is a space"),
    ]:
        assert remedy in here.error("learn", path)["message"]


def test_the_brief_for_a_chat_stands_alone_and_is_not_learned_back(here, space):
    long = "Ferries\n\n" + "They are many. " * 40 + "They leave from berth nineteen."
    space.memory.add(long)
    space.memory.add("The flag is teal.", "Colours", pin=True)
    space.memory.add("Use pdm.", project="kiln")
    text = here("brief", "--for-chat")["text"]
    assert "berth nineteen" in text and "## Colours\n\nThe flag is teal." in text
    assert not any(word in text for word in ("pdm", "memory/", str(space.path), "search"))
    assert "Use pdm." in here("brief", "--for-chat", "--project", "kiln")["text"]
    turns = open_pasted(f"You said:\n{text}\nHello.\nChatGPT said:\nHi.").turns
    assert [turn.text for turn in turns if turn.speaker == "person"] == ["Hello."]

    space.memory.add("Far too long. " * 2000)
    short = here("brief", "--for-chat")
    assert len(short["text"]) <= short["budget"] and "berth nineteen" in short["text"]
    assert [each["title"] for each in short["left_out"]] == ["1 memory", "the memories of kiln"]
    space.config.set("memory.give_to_jobs", False)
    assert "teal" not in here("brief", "--for-chat")["text"]
