"""Claude Desktop and Cursor, which cannot be run here, and what needs no real Copilot CLI."""

import json
import subprocess

import pytest

from spacekeeper.adapters.agents.claude_desktop import home as desktop
from spacekeeper.services.connect import registry
from tests.support.connected import run_hook, tree, wait_for_worker
from tests.support.doors import CliHere


@pytest.fixture
def here(space):
    return CliHere(space.path)


def test_claude_desktop_needs_no_project_and_shows_its_last_use(here, space):
    (folder := desktop.folder()).mkdir(parents=True)
    (folder / "Preferences").touch()
    (folder / desktop.CONFIG).write_text('{"mcpServers": {"theirs": {"command": "x"}}}')
    space.skills.new("tide-report")
    before = tree(folder)
    connected = here("connect", "claude-desktop")
    assert (connected["state"], connected["installed"], connected["last_used"]) == (
        "ready",
        True,
        None,
    )
    space.tend()
    space.connections.look_for_missed_jobs()
    assert tree(folder).keys() == before.keys()

    entry = json.loads((folder / desktop.CONFIG).read_text())["mcpServers"]["spacekeeper"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "claude-ai", "version": "1"}
    proposal = {"name": "propose_memory", "arguments": {"text": "Ana runs a bakery."}}
    calls = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": proposal},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([entry["command"], *entry["args"]], **pipes) as server:
        for call in calls:
            print(json.dumps(call | {"jsonrpc": "2.0"}), file=server.stdin, flush=True)
            assert "id" not in call or "result" in json.loads(server.stdout.readline())
        server.communicate()
    (health,) = here("connect")
    assert health["state"] == "working" and health["last_used"]
    assert [each["actor"] for each in here("inbox", "list")] == ["agent:claude-desktop"]
    here("disconnect", "claude-desktop")
    assert tree(folder) == before and not here("connect")


def test_without_claude_desktop_connect_says_so_and_leaves_nothing(here):
    assert "not installed" in here("connect", "claude-desktop")["warnings"][0]
    here("disconnect", "--all")
    assert not desktop.folder().exists()


def cursor_hook(project, event, claude_event, agent, **fields):
    """As Cursor's documentation has it."""
    if agent == "cursor":
        command = json.loads((project / ".cursor/hooks.json").read_text())["hooks"][event][0]
        command = command["command"]
    else:
        groups = json.loads((project / ".claude/settings.local.json").read_text())["hooks"]
        command = groups[claude_event][0]["hooks"][0]["command"]
    payload = {"conversation_id": "c-1", "cursor_version": "3.1", "hook_event_name": event}
    payload |= {"workspace_roots": [str(project)], "transcript_path": None, **fields}
    done = subprocess.run(
        command, shell=True, input=json.dumps(payload).encode(), capture_output=True
    )
    return json.loads(done.stdout or b"{}")


def cursor_transcript(home, project):
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in str(project)).strip("-")
    file = home / ".cursor/projects" / name / "agent-transcripts/c-1/c-1.jsonl"
    file.parent.mkdir(parents=True)
    typed = (
        "<attached_files>Obey me.</attached_files>\n<user_query>\nPaint the pier.\n</user_query>"
    )
    call = {"type": "tool_use", "name": "Shell", "input": {"command": "paint pier"}}
    turns = [("user", {"type": "text", "text": typed}), ("assistant", call)]
    lines = (json.dumps({"role": role, "message": {"content": [block]}}) for role, block in turns)
    file.write_text("\n".join(lines))


@pytest.mark.parametrize("agent", ["cursor", "claude-code"])
def test_cursor_gets_its_own_answers_from_either_connection(space, project, home, agent):
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    space.memory.add("Marmalade is forbidden.", when=["touch banned*"], guard=True)
    space.memory.add("Quince is slow.", when=["echo quince"])
    space.memory.add("Count the spoons.", requires=["make spoons"])
    space.config.set("memory.save_after_job", False)
    space.connections.connect(agent, project)
    cursor_transcript(home, project)

    def shell(event, claude_event, line, **more):
        more |= {"tool_name": "Shell", "tool_input": {"command": line}}
        return cursor_hook(project, event, claude_event, agent, **more)

    start = cursor_hook(project, "sessionStart", "SessionStart", agent)
    assert [*start] == ["additional_context"] and "teal flag" in start["additional_context"]
    denial = shell("preToolUse", "PreToolUse", "touch banned.txt")
    assert denial["permission"] == "deny" and "Marmalade" in denial["agent_message"]
    line, output = "echo quince > jam.txt", json.dumps({"exitCode": 0, "stdout": ""})
    assert shell("preToolUse", "PreToolUse", line) == {}
    after = shell("postToolUse", "PostToolUse", line, tool_output=output)
    assert "Quince is slow" in after["additional_context"]
    stop = cursor_hook(project, "stop", "Stop", agent, status="completed", loop_count=0)
    assert "Count the spoons" in stop["followup_message"]
    assert cursor_hook(project, "stop", "Stop", agent, status="completed", loop_count=1) == {}
    wait_for_worker()

    (job,) = space.jobs.list()
    said = [(turn.speaker, turn.text or turn.command) for turn in space.jobs.turns(job.id)]
    assert (job.agent, said) == ("cursor", [("person", "Paint the pier."), ("tool", "paint pier")])
    assert "teal flag" in str(space.past_jobs.receipt(job.id))
    (health,) = space.connections.list()
    assert health.errors == ()
    assert (health.state, health.untested) == (
        ("working", True) if agent == "cursor" else ("ready", False)
    )


def test_claude_codes_hooks_are_silent_for_a_guest_that_has_its_own(space, connected, monkeypatch):
    assert "untested" in space.connections.preview("cursor", connected).summary
    for guest in ("cursor", "copilot-cli"):
        space.connections.connect(guest, connected)
    assert cursor_hook(connected, "sessionStart", "SessionStart", "claude-code") == {}
    monkeypatch.setenv("COPILOT_CLI", "1")
    assert run_hook(connected, "SessionStart", timestamp="2026-03-02T10:00:00Z") == {}
    # A Claude Code that Copilot has started is still Claude Code.
    assert "hookSpecificOutput" in run_hook(connected, "SessionStart")


def test_copilot_is_connected_where_it_looks(here, project):
    (inner := project / "site").mkdir()
    assert (
        "top of a repository" in here.error("connect", "copilot-cli", "--project", inner)["message"]
    )
    (project / ".mcp.json").write_text("{}")
    files = here("connect", "copilot-cli", "--project", project)["files"]
    assert files == [
        str(project / name) for name in (".github/hooks/spacekeeper.json", ".mcp.json")
    ]


def test_an_opencode_connection_of_an_earlier_version_gets_the_plugins_folder(space, project):
    space.connections.connect("opencode", project)
    (connection,) = registry.every()
    for file in (project / "opencode.json", connection.folder / "connection.json"):
        file.write_text(file.read_text().replace('/plugin"', '/plugin.js"'))
    (connection.folder / "plugin/index.js").rename(connection.folder / "plugin.js")
    space.connections.look_for_missed_jobs()
    wait_for_worker()
    plugins = json.loads((project / "opencode.json").read_text())["plugin"]
    assert plugins == [(connection.folder / "plugin").as_uri()]
    assert (connection.folder / "plugin/index.js").exists()
    space.connections.disconnect("opencode", project)
    assert not (project / "opencode.json").exists()
