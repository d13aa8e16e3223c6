"""The hooks and their worker, run by the commands that an agent's config holds."""

import json
import os
import shutil
import signal
import subprocess

import filelock
import pytest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.connect import registry
from tests.conftest import SAMPLES
from tests.support import made_up
from tests.support.connected import (
    brief_from,
    hook_command,
    run_hook,
    wait_for_worker,
    wait_until,
    workers,
)
from tests.support.scripted_model import ScriptedModel

TRANSCRIPT = SAMPLES / "transcripts" / "claude-code.jsonl"


def errors(space):
    return [error.code for error in space.connections.list()[0].errors]


def saved_job(home, project, session, text):
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in str(project))
    (folder := home / ".claude/projects" / name).mkdir(parents=True, exist_ok=True)
    record = {"type": "user", "uuid": "1", "parentUuid": None, "promptSource": "typed"}
    record |= {"sessionId": session, "cwd": str(project)}
    record |= {"message": {"role": "user", "content": text}}
    (folder / f"{session}.jsonl").write_text(json.dumps(record) + "\n")
    return folder / f"{session}.jsonl"


def test_the_brief_is_what_passed_the_gate_even_while_the_space_is_locked(space, connected):
    first = space.memory.add("The flag is teal.", pin=True)
    with filelock.FileLock(space.path / ".space/lock"):
        (space.path / "memory/key.md").write_text(
            f"---\npinned: true\n---\n{made_up.github_token()}"
        )
        assert brief_from(connected) == brief_from(connected) == space.brief().text
    space.memory.edit(first.id, "The flag is red.")
    brief = brief_from(connected)
    assert "is red" in brief and "is teal" not in brief and made_up.github_token() not in brief


def test_the_brief_fits_the_agent_and_needs_no_cache(space, connected, home):
    space.config.set("brief.budget", 50_000)
    for number in range(12):
        space.memory.add(f"Harbour {number} " + "⚓🚢" * 500, pin=True)
    space.close()
    shutil.rmtree(home / "spacekeeper/cache")
    brief = brief_from(connected)
    assert 6000 < len(brief.encode("utf-16-le")) // 2 <= 10_000 and brief.endswith(
        "</spacekeeper>\n"
    )


def test_no_hook_fails_whatever_is_wrong(space, connected, tmp_path):
    for stdin in (b"", b"\xff{", b"[1]", b'{"session_id": 5, "tool_input": null, "cwd": []}'):
        assert "hookSpecificOutput" in run_hook(connected, "SessionStart", stdin=stdin)
        for event in ("PreToolUse", "PostToolUse", "Stop"):
            assert run_hook(connected, event, stdin=stdin) == {}
    wait_for_worker()
    assert errors(space) == []
    space.path.rename(tmp_path / "Away")
    assert "no longer a space" in run_hook(connected, "SessionStart")["systemMessage"]
    assert run_hook(connected, "SessionEnd", transcript_path=TRANSCRIPT) == {}
    wait_for_worker()
    assert not space.path.exists()
    (tmp_path / "Away").rename(space.path)
    assert set(errors(space)) == {"no_space"}

    brief_from(connected)
    wait_for_worker()
    assert len(space.past_jobs.list()) == 1 and errors(space) == ["no_model"]


def test_a_hook_ends_though_its_input_never_does(connected):
    command = hook_command(connected, "claude-code", "SessionEnd")
    with subprocess.Popen(command, shell=True, stdin=subprocess.PIPE) as hook:
        assert hook.wait(30) == 0


@pytest.mark.parametrize("variable", ["SPACEKEEPER_BACKGROUND", "SPACEKEEPER_JOB"])
def test_the_apps_own_runs_are_left_alone(space, connected, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert run_hook(connected, "SessionStart") == {}
    run_hook(connected, "SessionEnd", transcript_path=TRANSCRIPT)
    (health,) = space.connections.list()
    assert (health.queued, health.last_brief, workers()) == (0, None, [])


def test_missed_jobs_are_found_at_the_next_start_with_their_receipt(space, project, home):
    memory = space.memory.add("The flag is teal.", pin=True)
    os.utime(saved_job(home, project, "old", "Before the connection"), (1e9, 1e9))
    space.connections.connect("claude-code", project)
    with filelock.FileLock(registry.name_for("worker", space.path).with_suffix(".lock")):
        brief_from(project)
        space.memory.edit(memory.id, "The flag is red.")
    saved_job(home, project, "s-1", "Killed before its end hook")
    run_hook(project, "SessionStart", session_id="s-2")
    wait_for_worker()
    space.refresh()
    (job,) = space.past_jobs.list()
    assert job.title == "Killed before its end hook"
    assert memory.revision in repr(space.past_jobs.receipt(job.id))


def test_a_failed_capture_is_shown_until_one_works(space, connected, tmp_path):
    space.config.set("memory.save_after_job", False)
    (tmp_path / "odd.jsonl").write_text('{"new": "format"}\n')
    run_hook(connected, "SessionEnd", transcript_path=tmp_path / "never-written.jsonl")
    run_hook(connected, "Stop", transcript_path=tmp_path / "odd.jsonl")
    wait_for_worker()
    (error,) = space.connections.list()[0].errors
    assert "odd.jsonl" in error.message and "Update Spacekeeper" in error.fix
    run_hook(connected, "Stop", transcript_path=TRANSCRIPT)
    wait_for_worker()
    assert errors(space) == [] and space.connections.list()[0].last_capture


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="finds the worker in /proc")
def test_there_is_one_worker_and_its_death_is_shown(space, connected):
    nothing = {"text": {"memories": []}}
    with ScriptedModel([nothing | {"delay": 120}], then=nothing) as model:
        space.model.set(ModelChoice("openai", model.url, "scripted"))
        for _ in range(4):
            run_hook(connected, "Stop", transcript_path=TRANSCRIPT)
        wait_until(lambda: model.requests and len(workers()) == 1)
        assert errors(space) == []
        os.kill(*workers(), signal.SIGKILL)
        wait_until(lambda: errors(space) == ["worker_died"])
        brief_from(connected)
        wait_for_worker()
    assert errors(space) == [] and [job.reading for job in space.past_jobs.list()] == ["done"]


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("claude-code", "UserPromptSubmit"),
        ("codex", "UserPromptSubmit"),
        ("gemini-cli", "BeforeAgent"),
    ],
)
def test_a_prompt_gets_the_memories_that_clearly_match_it_once(space, project, name, event):
    def added(prompt, **fields):
        answer = run_hook(project, event, name, prompt=prompt, **fields)
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    space.memory.add("Ferries to the island leave from berth nineteen.")
    space.memory.add("The island office is closed on Mondays.")
    space.connections.connect(name, project)
    asked = "When do the island ferries leave?"
    assert added("Rename the helper for the island module and run the tests") == ""
    assert "berth nineteen" in (first := added(asked)) and "Mondays" not in first
    assert added(asked) == ""
    assert added(asked, session_id="s-2") == first
    space.config.set("memory.give_to_jobs", False)
    assert added(asked, session_id="s-3") == ""
