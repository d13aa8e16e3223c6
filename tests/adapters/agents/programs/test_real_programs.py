"""The real programs, against a scripted model."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.base.system.descendants import is_alive
from tests.support.agent_actions import for_programs, shell, write
from tests.support.agent_model import TOKENS_IN, TOKENS_OUT, Call, Fail, Say

TOKENS = TOKENS_IN + TOKENS_OUT


@pytest.fixture
def model(real_agent, rendered, monkeypatch):
    monkeypatch.setenv("GEMINI_MODEL", "gemini-2.5-flash")  # Or it asks a model which to use.
    if real_agent.name == "gemini-cli":
        real_agent.trust(rendered.parent)
    return real_agent.model


@for_programs()
def test_approve_then_resume_with_new_context_and_refuse(name, model, run, rendered, home):
    model.turns = [shell(name, "printenv DEPLOY_TOKEN > approved.txt"), Say("It is written.")]
    secrets = {"DEPLOY_TOKEN": "for-the-agent"}
    first = run(name, lambda _: True, prompt="Write it.", context="Tide is low.", secrets=secrets)

    assert (first.ending.state, first.reply) == ("done", "It is written."), first.ending
    assert (rendered / "approved.txt").read_text() == "for-the-agent\n"
    assert "Tide is low." in model.asked[0]
    (request,) = first.requests
    assert "approved.txt" in request.title and "approved.txt" in request.details
    assert [call.state for call in first.tool_calls.values()] == ["done"]
    assert first.ending.tokens == (TOKENS if name == "opencode" else 2 * TOKENS)

    (rendered / "approved.txt").unlink()
    model.turns = [shell(name, "printenv DEPLOY_TOKEN > approved.txt", "Once more."), Say("No.")]
    again = {"prompt": "Again.", "context": "Tide is high.", "recap": "Never needed."}
    second = run(name, lambda _: False, session=first.session, **again)

    assert second.ending.state == "done", second.ending
    assert second.session == first.session
    assert not (rendered / "approved.txt").exists()
    assert "Tide is high." in model.asked[2] and "Write it." in model.asked[2]
    assert "Never needed." not in model.asked[2]
    assert "It is written." not in second.reply
    assert [call.state for call in second.tool_calls.values()] == ["failed"]
    assert 0 < second.ending.tokens <= 2 * TOKENS
    assert second.requests == first.requests
    assert "trusted" not in (home / ".codex/config.toml").read_text()


@for_programs()
def test_a_lost_conversation_starts_anew_and_can_be_stopped_mid_command(name, model, run, rendered):
    pid_file = rendered / "pid"
    model.turns = [shell(name, "sh -c 'echo $$ > pid.new; mv pid.new pid; exec sleep 100'")]
    model.turns.append(Say("Late.", delay=100))
    lost = "01a2adfa-37ad-7b32-8ff2-5b575711f495"
    sleepers = []

    def once_it_sleeps(job):
        if pid_file.exists() and not sleepers:
            sleepers.append(psutil.Process(int(pid_file.read_text())))
        return sleepers

    job = run(name, lambda _: True, once_it_sleeps, session=lost, recap="We chose the ferry.")

    assert job.ending.state == "stopped", job.ending
    assert job.session not in ("", lost)
    assert "We chose the ferry." in model.asked[0]
    assert not is_alive(sleepers[0])


@for_programs()
def test_stop_withdraws_a_request_and_the_conversation_goes_on(name, model, run, rendered):
    model.turns = [shell(name, "touch never.txt")]
    job = run(name, stop_when=lambda job: job.requests, prompt="Make the first move.")

    assert job.ending.state == "stopped"
    assert job.decisions[0].cancelled()
    assert not (rendered / "never.txt").exists()

    model.turns = [Fail(400)] * 50  # Claude Code tries a dozen times.
    failed = run(name, session=job.session)

    assert failed.ending.state == "failed"
    assert "Scripted." in failed.ending.error
    assert failed.reply == ""
    assert "Make the first move." in model.asked[-1]


@for_programs()
def test_in_a_project_it_has_our_server_the_skills_and_the_rendered_folder(
    name, model, run, rendered, project, space, home
):
    space.memory.add("The ferry leaves at nine from pier four.")
    skill = rendered / PROGRAMS[name].skills_folder / "tides" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: tides\ndescription: Reads the tide tables.\n---\nRead them.\n")
    _connect_another_server(name, project, home)
    settings = (home / ".codex/config.toml").read_text()
    note = rendered / "note.md"
    model.turns = [Call("search_memories", {"query": "ferry"}), write(name, note, "Hi"), Say("Ok")]
    server = (sys.executable, "-m", "spacekeeper", "mcp")
    where = {"SPACEKEEPER_SPACE": str(space.path), "SPACEKEEPER_AGENT": "scribe"}

    job = run(name, lambda _: True, folder=project, mcp_command=server, environment=where)

    assert job.ending.state == "done", job.ending
    assert "pier four" in model.asked[1]
    assert note.read_text() == "Hi\n"
    assert [call.files for call in job.tool_calls.values()] == [(), (str(note),)]
    # Codex writes inside its sandbox without asking.
    assert ["Hi" in request.details for request in job.requests] == [True] * (name != "codex")
    # Gemini CLI looks for skills only in its working folder, which here is the project.
    assert ("Reads the tide tables." in model.asked[0]) == (name != "gemini-cli")
    assert (home / ".codex/config.toml").read_text() == settings


def _connect_another_server(name, project, home):
    server = {"command": "no-such-program", "args": ["mcp"]}
    if name == "codex":
        with (home / ".codex/config.toml").open("a") as config:
            config.write('\n[mcp_servers.spacekeeper]\ncommand = "no-such-program"\n')
        return
    local = {"type": "local", "command": ["no-such-program"]}
    file, content = {
        "claude-code": (".mcp.json", {"mcpServers": {"spacekeeper": server}}),
        "gemini-cli": (".gemini/settings.json", {"mcpServers": {"spacekeeper": server}}),
        "opencode": ("opencode.json", {"mcp": {"spacekeeper": local}}),
    }[name]
    (project / file).parent.mkdir(exist_ok=True)
    (project / file).write_text(json.dumps(content))


@for_programs()
def test_logged_out(name, model, run, home, monkeypatch):
    for variable in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(variable)
    (home / ".codex/config.toml").unlink()
    model.turns = [Fail(401)] * 50

    job = run(name)

    assert job.ending.state == "failed"
    # opencode does not tell a refused key from other errors.
    assert ("and login" if name == "opencode" else "is not logged in") in job.ending.error
    assert job.reply == ""


@for_programs("claude-code")
def test_claude_code_waits_for_a_subagent_in_the_background(name, model, run):
    def by_speaker(body):
        if "Do it." not in json.dumps(body["messages"][0]):
            return Say("Forty-two gulls.", delay=1)
        return Say("Counted." if "Forty-two gulls." in json.dumps(body) else "Waiting.")

    task = {"description": "Count", "prompt": "Count gulls.", "run_in_background": True}
    model.turns = [Call("Agent", task), *[by_speaker] * 4]

    job = run(name, lambda _: True)

    assert (job.ending.state, job.reply) == ("done", "Waiting.\n\nCounted.")


@for_programs("opencode")
def test_opencode_keeps_the_persons_own_permissions(name, model, run, rendered, home):
    config = home / ".config/opencode/opencode.json"
    own = {"permission": {"bash": {"touch *": "allow"}, "edit": "allow"}}
    config.write_text(json.dumps(json.loads(config.read_text()) | own))
    model.turns = [shell(name, "touch a"), write(name, rendered / "b", "B"), shell(name, "mkdir c")]

    job = run(name, lambda _: False)

    assert sorted(path.name for path in rendered.iterdir()) == ["a", "b"]
    assert [request.title for request in job.requests] == ["Shell: mkdir c"]
    assert '"name": "task"' not in model.asked[0]


@for_programs("gemini-cli")
def test_gemini_cli_is_not_made_to_trust_a_folder(name, model, run, home):
    (home / ".gemini/trustedFolders.json").unlink()
    model.turns = [Say("Hello.")]

    job = run(name)

    assert (job.ending.state, job.reply) == ("done", "Hello.")
    assert ["does not trust" in call.output for call in job.tool_calls.values()] == [True]


@for_programs("codex")
def test_codex_keeps_the_persons_instructions_and_sandbox(name, model, run, rendered, home):
    config = home / ".codex/config.toml"
    own = 'developer_instructions = "Be brief."\nsandbox_mode = "read-only"\n'
    config.write_text(own + config.read_text())
    model.turns = [write(name, rendered / "note.md", "Hi"), Say("Refused.")]

    job = run(name, lambda _: False, context="Tide is low.")

    assert "Be brief." in model.asked[0] and "Tide is low." in model.asked[0]
    assert ["Hi" in request.details for request in job.requests] == [True]
    assert not (rendered / "note.md").exists()


@for_programs("claude-code", "codex")
def test_a_secret_is_in_no_file_while_the_job_runs(name, model, run, home, tmp_path):
    def look_for_it(request):
        # The program's own files and folders come and go meanwhile, which `rglob` cannot bear.
        folders = [*os.walk(home), *os.walk(tmp_path)]
        for file in (Path(folder, name) for folder, _, names in folders for name in names):
            with suppress(FileNotFoundError):
                if file.is_file() and not file.is_symlink():
                    found.extend([file] * (b"for-the-agent" in file.read_bytes()))
        return True

    found = []
    model.turns = [shell(name, "touch a"), shell(name, "touch b"), Say("Done.")]

    job = run(name, look_for_it, secrets={"DEPLOY": "for-the-agent"})

    assert (len(job.requests), found) == (2, [])
