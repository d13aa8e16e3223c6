"""The commands and tools that no other test runs, and the check that none is left out."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from spacekeeper.adapters.models import discovery
from spacekeeper.cli.main import commands
from spacekeeper.mcp.server import AREAS
from tests.support.doors import CliHere
from tests.support.jobs import run_script
from tests.support.made_up import github_token
from tests.support.mcp_client import served_here
from tests.support.remotes import bare
from tests.support.skills import make_source


@pytest.fixture
def cli(space):
    return CliHere(space.path)


def test_every_command_and_tool_is_named_by_a_test():
    files = Path(__file__).parents[1].rglob("test_*.py")
    tests = " ".join(file.read_text("utf-8") for file in files)
    names = [c.name for c in commands()] + [tool.run.__name__ for a in AREAS for tool in a.tools]

    def is_named(name):
        return re.search('"' + r'(?:",\s*"| )'.join(name.split()) + '[ "]', tests)

    assert [name for name in names if not is_named(name)] == []


def test_a_memory_is_unpinned_restored_and_deleted(cli):
    key = cli("memory", "add", "Ferries leave at nine.", "--pin")["id"]
    cli("memory", "unpin", key)
    cli("memory", "archive", key)
    cli("memory", "restore", key)
    assert [(m["pinned"], m["archived"]) for m in cli("memory", "list")] == [(False, False)]
    served = cli.run("serve-search", stdin=json.dumps([["memories"], "ferries"]) + "\n")
    assert served.json["memories"] == [key]
    cli("memory", "delete", key)
    assert cli("memory", "list") == []


def test_a_skill_is_found_reviewed_reshaped_and_exported(cli, space, tmp_path):
    source = make_source(tmp_path)
    assert [found["name"] for found in cli("skill", "found", source)] == ["trip"]
    cli("skill", "install", source)
    cli("skill", "review", "trip", "--seen", cli("skill", "inspect", "trip")["state"])
    cli("skill", "evolve", "trip", "on")
    cli("skill", "disable", "trip")
    cli("skill", "enable", "trip")
    cli("skill", "rename", "trip", "tour")
    space.refresh()
    tour = space.skills.get("tour")
    assert (tour.reviewed, tour.self_evolving, tour.enabled) == (True, True, True)
    space.skills.add_files("tour", {"a.md": b"A", "b.md": b"B"})
    cli("skill", "rename-file", "tour", "a.md", "c.md")
    cli("skill", "delete-file", "tour", "b.md")
    cli("skill", "duplicate", "tour", "voyage")
    assert cli("skill", "read", "voyage", "c.md")["text"] == "A"
    with zipfile.ZipFile(cli("skill", "export", "voyage", tmp_path / "v.zip")["path"]) as archive:
        assert "voyage/c.md" in archive.namelist() and "voyage/b.md" not in archive.namelist()


def test_secrets_are_named_allowed_quarantined_and_purged(cli, space):
    cli("secret", "allow", github_token(1))
    cli("memory", "add", f"The sample is {github_token(1)}")
    (space.path / "memory").mkdir(exist_ok=True)
    for seed in (2, 3):
        (space.path / f"memory/{seed}.md").write_text(f"Use {github_token(seed)}\n")
    first, second = sorted(cli("quarantine", "list"), key=lambda item: item["path"])
    cli("quarantine", "restore", first["id"])
    cli("quarantine", "delete", second["id"])
    assert cli("quarantine", "list") == []
    assert "[masked: " in (space.path / "memory/2.md").read_text()
    cli("memory", "add", "The door opens to heron-at-dusk.")
    assert cli("secret", "add", "DOOR", stdin="heron-at-dusk")["in_history"]
    cli("secret", "purge", "--yes")
    assert cli("secret", "purge", "--dry-run")["revisions"] in ([], 0)


def test_an_agent_and_its_routine_are_shown_changed_and_removed(cli):
    cli("agent", "add", "shell", "--command", "sh")
    cli("agent", "allow", "shell", "secrets", "on")
    assert cli("agent", "list") == [cli("agent", "show", "shell")]
    cli("routine", "add", "links", "true", "--schedule", "@daily")
    cli("routine", "edit", "links", "--prompt", "echo hello")
    cli("routine", "claim", "links")
    cli("routine", "pause", "links")
    paused = cli("routine", "show", "links")
    cli("routine", "resume", "links")
    assert paused["prompt"] == "echo hello" and not paused["next_run"]
    assert cli("routine", "show", "links")["next_run"]
    cli("routine", "remove", "links")
    cli("agent", "remove", "shell")
    assert cli("agent", "list") == []
    assert cli.error("routine", "show", "links")["code"] == "not_found"


def test_a_thread_is_written_in_and_deleted(cli, space):
    space.profiles.add("shell", command="sh")
    key = space.threads.new("Release").id
    cli("thread", "post", key, "Tag it first.")
    cli("thread", "rename", key, "Shipping")
    cli("thread", "agents", key, "shell")
    for item in ("Tag", "Push"):
        cli("thread", "add-item", key, item)
    cli("thread", "remove-item", key, "1")
    space.refresh()
    thread = space.threads.get(key)
    assert (thread.title, [*thread.agents]) == ("Shipping", ["shell"])
    assert [item.text for item in space.threads.checklist(key)] == ["Push"]
    assert [message.text for message in space.threads.messages(key)] == ["Tag it first."]
    cli("thread", "delete", key)
    assert cli("thread", "list") == []


def test_the_record_of_a_team_is_read_through_both_doors(cli, space, agent, tmp_path):
    space.team.form()
    space.team.add("Ben")
    cli("team", "remove", "Ben")
    task = space.board.add("Count the boats").id
    space.decisions.record("Berth 9 is for visitors.")
    agent.memory.add("Fog closes the harbour.")
    assert [member.name for member in space.team.members()] == ["Ana"]
    assert cli("task", "show", task)["state"] == "open"
    assert [item["title"] for item in cli("decision", "pending")] == ["Fog closes the harbour"]
    with served_here(space.path) as server:
        server("record_context", text="The crane is out until May.")
        assert task in json.dumps(server("list_tasks"))
        assert server("list_decisions")["results"][0]["text"] == "Berth 9 is for visitors."
    assert [line["text"] for line in cli("knowledge", "search", "crane")] == [
        "The crane is out until May."
    ]
    (prices := tmp_path / "prices.md").write_text("A berth is 40 euros.\n")
    cli("share", "mode", cli("share", "add", prices)["id"], "pinned")
    assert "40 euros" in cli("brief")["text"]
    cli("remote", "set", bare(tmp_path / "remote"))
    cli("remote", "remove")
    assert not cli("remote", "show")["url"]


def test_a_rejected_file_is_kept_and_nothing_waits_to_resume_or_expire(cli, space):
    run_script(space, "echo stray > stray.txt")
    job = space.jobs.list()[0]
    kept = cli("job", "keep", job.id, job.rejected[0].path)["id"]
    assert (space.path / kept).read_text() == "stray\n"
    assert cli("job", "resume")["jobs"] == cli("job", "expire")["expired"] == []


def test_local_servers_are_listed_and_the_menu_gets_an_entry(cli, monkeypatch):
    found = [discovery.LocalServer("Ollama", "http://localhost:1/v1", ("small",))]
    monkeypatch.setattr(discovery, "find_local_servers", lambda: found)
    assert "--name small" in cli.run("model", "find").out
    assert Path(cli("add-to-menu")["id"]).exists()
