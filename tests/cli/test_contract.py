"""The commands, their JSON and their exit codes, in real processes."""

import subprocess
import sys

import pytest

from spacekeeper.base.assets import RESOURCES
from tests.conftest import SAMPLES
from tests.support.doors import Cli
from tests.support.inspecting import assert_sound, git, log_lines


def test_a_memorys_life(cli):
    added = cli("memory", "add", "-", "--title", "Café", "--pin", stdin="\ufeffOpens at 8.\r\n")
    assert added["status"] == "applied"
    expected = {"title": "Café", "text": "Opens at 8.", "path": "memory/café.md", "pinned": True}
    assert cli("memory", "show", added["id"]).items() >= expected.items()
    assert "Opens at 8." in cli("brief")["text"]
    assert [m["id"] for m in cli("memory", "search", "--cafe", "--limit", 1)] == [added["id"]]
    cli("memory", "edit", added["id"], "Opens at 9.")
    for deed in ("unpin", "archive", "restore", "delete"):
        assert cli("memory", deed, added["id"])["id"] == added["id"]
    cli("undo")
    assert [(m["text"], m["pinned"]) for m in cli("memory", "list")] == [("Opens at 9.", False)]
    log = cli("log")
    assert log[0].keys() >= {"revision", "time", "actor", "reason"}
    assert (log[0]["actor"], log[0]["reason"]) == ("person:Ana", "Undid: Deleted “Café”")
    assert cli("history", "memory/café.md") == log[:-1]


def test_exit_codes(cli):
    assert cli.error("memory", "show", "unknown")["code"] == "not_found"
    assert cli.error("memory", "add", "-", stdin=b"\xff")["code"] == "not_utf8"
    assert cli.error("learn", "missing.json")["message"]
    for words in (["memory"], ["memory", "search", "x", "--limit", "-1"], ["unknown"]):
        ran = cli.run(*words, "--json")
        assert (ran.code, ran.json["error"]["code"]) == (2, "usage")
    assert cli("check")["ok"] is True
    (cli.folder / "memory/bad.md").write_bytes(b"\xff")
    ran = cli.run("check", "--json")
    assert (ran.code, ran.json["ok"]) == (1, False)
    assert [problem["path"] for problem in ran.json["problems"]] == ["memory/bad.md"]


def test_how_a_space_is_found(tmp_path):
    outside, folder = Cli(tmp_path), tmp_path / "Quay"
    assert outside.error("log")["code"] == "no_space"
    assert outside("init", "Quay")["status"] == "applied"
    ask = ("config", "get", "name")
    assert outside(*ask, "--space", folder)["value"] == "Quay"
    assert outside(*ask, env={"SPACEKEEPER_SPACE": str(folder)})["value"] == "Quay"
    assert Cli(folder / "memory")(*ask)["value"] == "Quay"


@pytest.mark.parametrize(
    ("variable", "actor"), [("SPACEKEEPER_AGENT", "agent:1"), ("CLAUDECODE", "agent:claude-code")]
)
def test_an_agent_proposes_and_a_person_decides(cli, variable, actor):
    env = {variable: "1"}
    proposed = cli("memory", "add", "Dogs go free.", env=env)
    assert proposed["status"] == "proposed"
    assert cli.error("inbox", "apply", proposed["id"], env=env)["code"] == "refused"
    (listed,) = cli("inbox", "list")
    assert (listed["kind"], listed["actor"], listed["title"]) == ("memory", actor, "Dogs go free")
    assert cli("inbox", "apply", listed["id"])["status"] == "applied"


def test_what_agents_see_of_jobs(space, cli):
    job = space.learning.queue(RESOURCES / "demo/job.json")
    space.jobs.update(job.id, proposed=("Unreviewed",))
    assert cli("job", "show", job.id)["proposed"] == ["Unreviewed"]
    assert cli("job", "show", job.id, agent="scribe")["proposed"] == []
    space.config.set("memory.search_past_jobs", False)
    for words in (["job", "list"], ["job", "show", job.id], ["job", "retry", job.id], ["learn"]):
        assert cli.error(*words, agent="scribe")["code"] == "refused"


def test_a_memory_cannot_steer_the_terminal(space, cli):
    memory_id = space.memory.add("Red \x1b[31m text").id
    assert r"Red \x1b[31m text" in cli.run("memory", "show", memory_id).out


def test_a_search_by_words_loads_no_heavy_library(space):
    space.config.set("search.meaning", "off")
    space.memory.add("Ferries.")
    space.tend()
    command = [sys.executable, "-X", "importtime", "-m", "spacekeeper", "memory", "search", "x"]
    done = subprocess.run(command, cwd=space.path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in loaded
    assert not loaded & {"pygit2", "PySide6", "yaml", "keyring", "numpy", "openai", "tomlkit"}


@pytest.mark.parametrize("program", ["claude-code", "codex"])
def test_the_whole_loop_on_a_real_transcript(space, cli, program):
    cli("model", "set", "builtin")
    learned = cli("learn", SAMPLES / f"transcripts/{program}.jsonl")
    assert [(p["text"], p["updates"]) for p in learned["proposals"]] == [
        ("Priya Nair signs off every release.", None),
        ("From now on, always give me reports as tables, never as prose.", None),
    ]
    applied = cli("inbox", "apply", learned["proposals"][0]["id"])
    (hit,) = cli("memory", "search", "who signs releases")
    assert hit["id"] == applied["id"]
    assert b"Priya Nair" in git(space.path, "show", f"{applied['revision']}:{hit['path']}")
    assert "proposal.apply" in log_lines(space)[-1]
    assert hit["path"] in cli("brief")["text"]
    assert_sound(space)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_demo_runs_in_the_terminal(tmp_path, home, monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    ran = Cli(tmp_path).run()
    assert ran.code == 0
    assert "Update memory" in ran.out
    assert "New lesson: Use magick, not convert\n  Failed in 3 jobs" in ran.out
    waiting = Cli(home / "spacekeeper/Spaces/Demo")("inbox", "list")
    assert [proposal["root"] for proposal in waiting] == [None] * 4
