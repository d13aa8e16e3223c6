import json
import os
import sys

import pytest

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.kinds import OWN_AGENTS
from tests.support.agent_model import Fail, Refuse, Say

each_program = pytest.mark.parametrize(
    "kind", [pytest.param(name, marks=pytest.mark.real_agent(name)) for name in OWN_AGENTS]
)
FACT = "Priya Nair signs off every release."
REPLY = {"memories": [{"quote": FACT, "text": FACT, "title": "Sign-off", "type": "fact"}]}


@pytest.fixture
def job(tmp_path, home):
    (home / "private.txt").write_text("MARK-FILE")
    prompt = f"{FACT} See @{home / 'private.txt'} and $reports too."
    (tmp_path / "job.json").write_text(json.dumps([{"role": "user", "content": prompt}]))
    return tmp_path / "job.json"


def customise(home):
    """Hooks, servers and a skill that each leave a trace if they are used."""
    trace = str(home / "ran")
    hook = [{"hooks": [{"type": "command", "command": f"touch {trace}"}]}]
    files = {
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": hook, "Stop": hook}}),
        ".codex/hooks.json": json.dumps({"hooks": {"SessionStart": hook, "Stop": hook}}),
        ".claude.json": json.dumps({"mcpServers": {"a": {"command": "touch", "args": [trace]}}}),
        ".claude/CLAUDE.md": "MARK-INSTRUCTIONS",
        ".agents/skills/reports/SKILL.md": "---\nname: reports\ndescription: MARK-SKILL\n---\nx",
        # Without a model's name, Codex takes one that it knows, and those come with tools.
        ".codex/config.toml": f'notify = ["touch", "{trace}"]\n'
        + (home / ".codex/config.toml").read_text().replace('model = "scripted"\n', "")
        + f'[mcp_servers.a-b]\ncommand = "touch"\nargs = ["{trace}"]\n',
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)


@each_program
def test_it_reads_a_job_with_nothing_of_the_persons_switched_on(real_agent, kind, cli, home, job):
    customise(home)
    if kind == "codex":
        real_agent.approve_hooks(home)
        (home / "ran").unlink(missing_ok=True)
    real_agent.model.aside = json.dumps(REPLY)
    assert "terms and limits" in cli("model", "set", kind)["warnings"][0]

    learned = cli("learn", job)

    assert ([p["text"] for p in learned["proposals"]], learned["tokens"]) == ([FACT], 120)
    (sent,) = (json.dumps(r.body) for r in real_agent.model.requests if FACT in str(r.body))
    assert "MARK-" not in sent
    assert '"tools": [{' not in sent
    assert not (home / "ran").exists()
    assert not [*home.glob(".claude/projects/*/*.jsonl"), *home.glob(".codex/sessions/**/*.jsonl")]


@each_program
def test_a_limit_or_a_missing_login_keeps_the_job_waiting(
    real_agent, kind, cli, space, job, monkeypatch
):
    monkeypatch.setattr(real_agent.model, "_next_turn", lambda _body: Fail(429))
    cli("model", "set", kind)
    assert cli.error("learn", job)["code"] == "plan_limit"
    for variable in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(variable)
    assert cli.error("learn", job)["code"] == "logged_out"
    assert [each.is_waiting for each in space.jobs.list()] == [True]


@pytest.mark.parametrize(
    ("kind", "turn", "requests"),
    [
        pytest.param(kind, turn, requests, marks=pytest.mark.real_agent(kind))
        for kind, turn, requests in [
            ("claude-code", Refuse(), 1),
            ("codex", Fail(400, message="It was flagged: usage policy."), 1),
            ("codex", Refuse(), 6),  # It takes a filtered reply for a broken stream.
        ]
    ],
)
def test_a_refused_part_is_skipped(real_agent, kind, turn, requests, cli, job, monkeypatch):
    monkeypatch.setattr(real_agent.model, "_next_turn", lambda _body: turn)
    cli("model", "set", kind)
    (skipped,) = cli("learn", job)["dropped"]
    assert "refused" in skipped["reason"]
    assert sum(FACT in str(request.body) for request in real_agent.model.requests) == requests


@each_program
@pytest.mark.parametrize(
    ("turn", "code"),
    [
        (Fail(404), "model_not_found"),
        (Fail(503), "unavailable"),
        (Fail(400, message="Your credit balance is too low."), "plan_limit"),
    ],
)
def test_a_fault_of_the_service_is_told_from_a_jobs(real_agent, kind, turn, code, monkeypatch):
    monkeypatch.setattr(real_agent.model, "_next_turn", lambda _body: turn)
    with pytest.raises(ModelError) as caught:
        OWN_AGENTS[kind].load()().ask("System", "Prompt", {})
    assert caught.value.code == code, caught.value.message


@each_program
def test_a_program_that_does_not_answer_is_stopped(real_agent, kind, monkeypatch):
    monkeypatch.setattr(real_agent.model, "_next_turn", lambda _body: Say("Late.", delay=100))
    with pytest.raises(ModelError, match="did not answer in time") as caught:
        OWN_AGENTS[kind].load()(timeout=2).ask("System", "Prompt", {})
    assert caught.value.retryable


@pytest.mark.parametrize("kind", OWN_AGENTS)
def test_a_program_that_is_not_installed_is_named(kind, cli, job, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not installed" in cli("model", "set", kind)["warnings"][1]
    assert cli.error("learn", job)["code"] == "not_installed"
    assert cli.error("model", "set", kind, "--name", "a & b")["code"] == "bad_model"
    assert cli.error("model", "set", kind, agent="scribe")["code"] == "refused"


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
def test_it_runs_only_when_trusted_and_under_the_cap(cli, space, job, tmp_path, monkeypatch):
    seen, program = tmp_path / "seen", tmp_path / "claude"
    program.write_text(
        f"#!{sys.executable}\nimport os\n"
        f"open({str(seen)!r}, 'w')"
        ".write(os.environ['SPACEKEEPER_BACKGROUND'] + str(os.listdir()))\n"
        f"print({json.dumps({'type': 'result', 'result': json.dumps(REPLY)})!r})\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with (space.path / "space.toml").open("a") as settings:
        settings.write('\n[model]\nkind = "claude-code"\ndaily_tokens = 1\n')
    assert cli.error("learn", job)["code"] == "untrusted"
    cli("model", "trust")
    assert cli.error("learn", job)["code"] == "daily_cap"
    assert not seen.exists()
    cli("config", "set", "model.daily_tokens", "9000")
    assert len(cli("learn", job)["proposals"]) == 1
    assert seen.read_text() == "1[]"


@pytest.mark.skipif(os.name == "nt", reason="the stand-ins are scripts")
@pytest.mark.parametrize("kind", OWN_AGENTS)
@pytest.mark.parametrize(
    ("folder", "node_folder"),
    [
        (".nvm/versions/node/v9.1.0/bin",) * 2,
        (".local/share/fnm/node-versions/v22.1.0/installation/bin",) * 2,
        (".volta/bin",) * 2,
        (".bun/bin", ".nvm/versions/node/v22.1.0/bin"),
        (".local/share/pnpm", ".nvm/versions/node/v22.1.0/bin"),
        (".local/bin", ".volta/bin"),
    ],
)
def test_from_a_desktop_menu_it_is_found_and_spends_no_key(
    kind, folder, node_folder, home, tmp_path, monkeypatch
):
    seen, model = tmp_path / "seen", OWN_AGENTS[kind].load()()
    events = [
        {"type": "result", "result": "{}"},
        {"item": {"type": "agent_message", "text": "{}"}},
        {"type": "turn.completed"},
    ]
    scripts = {
        home / ".nvm/versions/node/v10.0.0/bin/node": "#!/bin/sh\nexit 1\n",
        home / folder / model.program: "#!/usr/bin/env node\n",
        home / node_folder / "node": f"#!{sys.executable}\nimport os, sys\n"
        f"open({str(seen)!r}, 'w').write(' '.join(os.environ))\n"
        f"""print('{{"models": []}}' if 'debug' in sys.argv else {json.dumps(events)!r})\n""",
    }
    for file, text in scripts.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    keys = {"claude-code": ["ANTHROPIC_API_KEY"], "codex": ["CODEX_API_KEY", "OPENAI_API_KEY"]}
    for name in (*keys[kind], "SPACEKEEPER_API_KEY"):
        monkeypatch.setenv(name, "billed")
    assert model.ask("System", "Prompt", {}).text == "{}"
    assert "HOME" in seen.read_text() and "API_KEY" not in seen.read_text()
