"""`setup`, in a home that has a history and no space."""

import hashlib
import json
import re

import pytest

from spacekeeper.adapters.models import discovery
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.demo import create_demo
from spacekeeper.services.setup import readers
from spacekeeper.services.setup.survey import found_projects
from spacekeeper.space import Space
from tests.support.connected import run_hook, tree, wait_for_worker
from tests.support.conversations import Conversation
from tests.support.doors import CliHere
from tests.support.history import worked_in
from tests.support.scripted_model import ScriptedModel


@pytest.fixture
def cli(space, monkeypatch):
    """In this process, so that no model server of the developer's own is asked or chosen."""
    monkeypatch.setattr(readers, "find_local_servers", list)
    return CliHere(space.path)


def test_the_persons_agent_comes_before_a_local_server_and_the_built_in_reader(monkeypatch):
    server = discovery.LocalServer("Ollama", "http://127.0.0.1:9/v1", ["small"])
    monkeypatch.setattr(readers, "find_local_servers", lambda: [server])
    monkeypatch.setattr(readers, "is_installed", lambda program: program.name == "codex")
    assert [each.choice.kind for each in readers.readers()] == ["codex", "openai", "builtin"]


def test_a_dry_run_says_what_is_there_and_writes_nothing(cli, home, tmp_path):
    shop = worked_in(tmp_path / "shop")
    (home / ".claude/CLAUDE.md").write_text("Answer briefly.")
    before = tree(home), tree(tmp_path)
    found = cli("setup", "--dry-run")
    (project,) = found["projects"]
    assert (project["path"], project["agents"], project["jobs"]) == (str(shop), ["claude-code"], 3)
    assert (project["instructions"], project["with_own_memory"]) == (["CLAUDE.md"], ["claude-code"])
    assert found["models"][-1]["kind"] == "builtin" and found["estimated_tokens"] == 0
    assert readers.tokens_to_read(found_projects()[0].jobs) > 0
    assert [place["tool"] for place in found["memories"]] == ["Claude Code"]
    assert (tree(home), tree(tmp_path)) == before
    assert cli.error("setup")["code"] == "invalid"


def test_in_the_demos_folder_it_sets_up_the_persons_own_space(cli, space, tmp_path):
    create_demo(demo := tmp_path / "tour").close()
    cli.folder = demo
    assert cli("setup", "--dry-run")["space"] == str(space.path)
    assert cli("setup", "--dry-run", "--space", demo)["space"] == str(demo)


def test_one_failure_stops_no_other_and_all_is_taken_back(cli, space, tmp_path):
    shop, broken = worked_in(tmp_path / "shop"), worked_in(tmp_path / "broken", 1)
    (broken / ".claude").mkdir()
    (broken / ".claude/settings.local.json").write_text("{")
    before = tree(shop)
    done = cli("setup", "--yes", "--model", "builtin", "--stop-own-memory")
    assert [p["project"] for p in done["proposals"]] == [None] and "broken" in done["failed"][0]
    settings = json.loads((shop / ".claude/settings.local.json").read_bytes())
    assert settings["autoMemoryEnabled"] is False
    assert "1 proposal waits" in run_hook(shop, "SessionStart")["systemMessage"]
    assert "systemMessage" not in run_hook(shop, "SessionStart", session_id="later")
    wait_for_worker()

    later = worked_in(tmp_path / "later", 1)
    assert {each.path for each in space.setup.offered()} == {later, broken}
    assert [each["project"] for each in cli("connect")] == [str(shop)]
    cli("setup", "--undo")
    assert tree(shop) == before
    assert cli("job", "list") == cli("inbox", "list") == [] and not cli("model", "show")["model"]


def test_the_newest_jobs_are_read_first_and_only_once(cli, tmp_path):
    worked_in(tmp_path / "shop")
    with ScriptedModel(then={"text": {"memories": []}}) as server:
        cli("model", "set", "--url", server.url, "--name", "scripted")
        for _ in range(2):
            cli("setup", "--yes")
        asked = re.findall(r"<digest>.*?Run step (.)", str([each.body for each in server.requests]))
    assert asked == ["2", "1", "0"]


def test_it_names_the_reader_that_will_read_and_leaves_a_later_choice_alone(cli, space):
    space.setup.choose(ModelChoice("builtin"))
    space.model.set(later := ModelChoice("openai", "https://models.example/v1", "large"))
    found = cli("setup", "--dry-run")
    assert found["model"] == "openai" and "large at models.example" in found["models"][0]["goes_to"]
    space.setup.take_back()
    assert space.model.choice == later


def test_what_is_kept_out_or_another_spaces_is_neither_connected_nor_read(cli, space, tmp_path):
    private, theirs = (worked_in(tmp_path / name, 1) for name in ("private", "theirs"))
    cli("job", "exclude", "--project", private)
    with Space.create(tmp_path / "client") as other:
        other.connections.connect("claude-code", theirs)
    done = cli("setup", "--yes", "--model", "builtin")
    assert {each["path"] for each in done["left_out"]} == {str(private), str(theirs)}
    space.refresh()
    space.setup.read(found_projects(), lambda *_: None)
    assert space.connections.list() == space.jobs.list() == []


def test_a_named_part_of_a_repository_has_its_own_jobs(tmp_path):
    (till := worked_in(tmp_path / "shop", 2) / "till").mkdir()
    Conversation(till, "in-till").person("Count the coins")
    found = {each.path.name: len(each.jobs) for each in found_projects([till])}
    assert found == {"shop": 2, "till": 1}


def test_a_job_that_gemini_keeps_under_a_hash_is_found_with_its_project(home, tmp_path):
    shop = worked_in(tmp_path / "shop", 1)
    (chats := home / ".gemini/tmp" / hashlib.sha256(bytes(shop)).hexdigest() / "chats").mkdir(
        parents=True
    )
    (chats / "session-1.json").write_text(json.dumps({"sessionId": "old", "messages": []}))
    (project,) = found_projects()
    assert project.agents == ("claude-code", "gemini-cli")
    assert [job.folder for job in project.jobs] == [str(shop)] * 2
