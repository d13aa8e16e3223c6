"""What real programs rarely do, played by small fake ones."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.agents.programs import dialogue
from spacekeeper.adapters.agents.programs.wording import details_of, headline, tagged
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.injected import separate

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the fakes are started by sh")

FAKE = shlex.join([sys.executable, str(Path(__file__).with_name("fake_acp_agent.py"))])
EXECUTABLES = {"claude-code": "claude", "codex": "codex"}


@pytest.fixture
def run_script(run, tmp_path, monkeypatch):
    """Run a job whose program is this shell script."""

    def run_script(kind, script, **given):
        if kind == "acp":
            return run(kind, command=script, **given)
        (program := tmp_path / EXECUTABLES[kind]).write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
        return run(kind, **given)

    return run_script


def printing(*messages):
    return "".join(f"printf '%s\\n' {shlex.quote(json.dumps(message))}\n" for message in messages)


@pytest.mark.parametrize("kind", ["claude-code", "codex", "acp"])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 'unknown option' >&2; exit 2", "exit code 2:\nunknown option"),
        ("printf 'Usage: something'", "expected protocol.*It said: Usage: something"),
        ("yes '[1]'", "keeps printing other text"),
        ("cat /dev/zero", "over 64 MB"),
        ("sleep 100", "did not answer"),
    ],
)
def test_a_program_that_does_not_speak_the_protocol(run_script, monkeypatch, kind, script, cause):
    if "sleep" in script:
        monkeypatch.setattr(dialogue, "GREETING_SECONDS", 0.3)

    ending = run_script(kind, script).ending

    assert ending.state == "failed"
    assert re.search(cause, ending.error)


@pytest.mark.parametrize("kind", ["claude-code", "codex", "acp"])
def test_stop_before_it_has_started(run_script, kind):
    assert run_script(kind, "sleep 100", stop_when=lambda job: True).ending.state == "stopped"


def test_claude_code_withdraws_a_request_and_sends_odd_events(run_script):
    asked = {"subtype": "can_use_tool", "tool_name": "Bash", "input": {"command": "make"}}
    script = printing(
        {"type": "assistant", "message": 7},
        {"type": "stream_event", "event": {"type": "content_block_delta", "delta": None}},
        {"type": "control_request", "request_id": ["r"], "request": asked},
        {"type": "control_cancel_request", "request_id": ["r"]},
        {"type": "assistant", "message": {"id": "m", "content": "Half \ud83d"}},
    )
    job = run_script(
        "claude-code",
        script + "sleep 100",
        stop_when=lambda job: job.reply and job.decisions[0].cancelled(),
    )

    assert (job.ending.state, job.reply) == ("stopped", "Half \ufffd")


def test_the_context_is_a_first_block_and_a_resumed_conversation_is_not_replayed(run):
    job = run("acp", command=FAKE, session="s0", context="Brief.", recap="So far.")

    assert (job.ending.state, job.session) == ("done", "s0")
    assert json.loads(job.reply) == ["<spacekeeper>\nBrief.\n</spacekeeper>", "Do it."]


def test_an_agent_that_cannot_resume_gets_the_recap(run):
    job = run("acp", command=f"{FAKE} forgetful", session="s0", recap="We chose the ferry.")

    assert job.session == "s1"
    assert "We chose the ferry." in json.loads(job.reply)[0]


@pytest.mark.parametrize(
    ("prompt", "verdict", "outcome"),
    [("ask", True, "allow_once"), ("ask", False, "reject_once"), ("ask always", True, "cancelled")],
)
def test_a_decision_covers_one_action(run, prompt, verdict, outcome):
    job = run("acp", lambda request: verdict, command=FAKE, prompt=prompt)

    assert job.reply == outcome
    assert job.requests == [("Deploy", "action: Deploy\nto: harbour", "")]
    assert bool(job.tool_calls) == (outcome == "cancelled")


@pytest.mark.parametrize(("prompt", "state"), [("give up", "done"), ("die", "failed")])
def test_a_request_is_withdrawn_when_the_agent_stops_waiting(run, prompt, state):
    job = run("acp", command=FAKE, prompt=prompt)

    assert job.ending.state == state
    assert [decision.cancelled() for decision in job.decisions] == [True]


def test_an_agent_that_ignores_stop_is_ended(run):
    job = run("acp", stop_when=lambda job: job.reply, command=FAKE, prompt="hang")

    assert job.ending.state == "stopped"


@pytest.mark.parametrize(
    ("mode", "prompt", "cause"),
    [
        ("logged-out", "", "not logged in"),
        ("malformed", "", "wrong form"),
        ("newer", "", "version 9"),
        ("", "run out", "token limit"),
        ("", "die", "Out of memory."),
    ],
)
def test_an_acp_failure_names_its_cause(run, mode, prompt, cause):
    ending = run("acp", command=f"{FAKE} {mode}", prompt=prompt).ending

    assert ending.state == "failed"
    assert cause in ending.error


PIECES = st.sampled_from(["<spacekeeper>", "</spacekeeper>", "</space", "keeper>", "\n", " ", "a"])


@given(st.lists(PIECES).map("".join))
def test_no_context_escapes_its_tags(context):
    turn = Turn("person", f"{tagged(context, 'Recap.')}\nTyped.")

    assert [piece.speaker for piece in separate(turn)] == ["injected", "person"]


def test_a_value_cannot_pose_as_another_field():
    assert details_of({"a": "1\nb: 2"}) != details_of({"a": "1", "b": "2"})


def test_a_title_cuts_no_word_and_shows_that_more_follows():
    assert headline(f"curl -H {'k' * 200}") == "curl -H …"
    assert headline("ls\nrm -r docs") == "ls …"
