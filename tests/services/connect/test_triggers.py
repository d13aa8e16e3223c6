"""Through the hooks: memories at a prompt, a command or a file, guards, and finish checks."""

import json

import pytest

from spacekeeper.services.connect import registry
from tests.support.agent_model import Call, Say
from tests.support.connected import brief_from, run_hook, wait_for_worker
from tests.support.conversations import Conversation
from tests.support.real_agents import PROGRAMS
from tests.support.remotes import git


def said(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def shell(project, command, event="PreToolUse", agent="claude-code", **more):
    return run_hook(
        project, event, agent, tool_name="Bash", tool_input={"command": command}, **more
    )


def edit(project, path="app.py", event="PostToolUse"):
    return run_hook(project, event, tool_name="Edit", tool_input={"file_path": str(project / path)})


def test_a_guard_stops_its_command_every_time_and_one_switch_lifts_it(space, connected, cli):
    keys = {"when": ["pip install *"], "guard": True}
    key = space.memory.add("Use pdm.\n\nPip breaks the lock.", project=str(connected), **keys).id
    space.memory.add("Use conda.", project="loom", when=["ls *"], guard=True)
    for _ in range(2):
        output = shell(connected, "cd api && pip install x")["hookSpecificOutput"]
        assert output["permissionDecision"] == "deny"
        assert "Use pdm.\n\nPip breaks the lock." in output["permissionDecisionReason"]
    assert shell(connected, "ls; git commit -m 'no pip install here'") == {}
    assert (cli("memory", "show", key)["stopped"], cli("report")["stopped"]) == (2, 2)

    talk = Conversation(connected).person("Add x")
    talk.shell("pip install x", f"Hook error: {output['permissionDecisionReason']}", failed=True)
    job = space.past_jobs.capture(talk.path)
    assert not any(turn.failed for turn in space.jobs.turns(job.id))
    space.memory.set(key, guard=False)
    assert "permissionDecision" not in json.dumps(shell(connected, "pip install x"))


def test_a_fault_of_ours_lets_the_command_through(space, connected):
    space.memory.add("Use pdm.", when=["pip *"], guard=True)
    (registry.every()[0].folder / "jobs").write_text("In the way")
    (space.path / ".space/history").rename(space.path / ".space/gone")
    assert shell(connected, "pip install x") == {}
    (space.path / ".space/gone").rename(space.path / ".space/history")


def test_a_memory_comes_once_and_again_at_its_failure_or_after_compaction(space, connected):
    space.memory.add("Start the database first.", when=["make test"])
    space.root("User").memory.add("Never edit a step.", paths=["db/**/*.sql"])
    assert "database first" in said(shell(connected, "make test"))
    assert shell(connected, "make test") == {}
    assert "database first" in said(shell(connected, "make test", agent_id="sub"))
    failed = {"event": "PostToolUseFailure"}
    assert shell(connected, "make test", error="Exit code 1\n2 failed", **failed) == {}
    assert "database first" in said(shell(connected, "make test", error="refused", **failed))
    read = {"tool_name": "Read", "tool_input": {"file_path": str(connected / "db/a/1.sql")}}
    assert "Never edit a step" in said(run_hook(connected, "PreToolUse", **read))
    assert edit(connected, "db/2.sql") == {}
    run_hook(connected, "SessionStart", source="compact")
    assert "Never edit a step" in said(edit(connected, "db/2.sql"))


def test_a_finish_check_hands_the_memory_back_once(space, connected):
    space.memory.add("Run the checks before you finish.", requires=["make check"])
    assert run_hook(connected, "Stop") == {}
    shell(connected, "make check", "PostToolUse")
    shell(connected, "sed -i s/a/b/ app.py", "PostToolUse")
    answer = run_hook(connected, "Stop")
    assert answer["decision"] == "block" and "before you finish" in answer["reason"]
    edit(connected)
    assert run_hook(connected, "Stop") == {}
    edit(connected)
    shell(connected, "cd . && make check -j2", "PostToolUse")
    assert run_hook(connected, "Stop") == {}


def worktree_beside(project):
    identity = ("-c", "user.name=Ana", "-c", "user.email=ana@example.org")
    git(project, *identity, "commit", "--allow-empty", "-m", "Begin")
    git(project, "worktree", "add", branch := project.with_name("branch"))
    return branch


def test_files_are_guarded_and_checked_in_a_worktree_beside_the_project(space, connected):
    space.memory.add("Never edit a step.", paths=["db/**"], guard=True)
    space.memory.add("Run the checks before you finish.", requires=["make check"])
    branch = worktree_beside(connected)
    call = {"cwd": str(branch), "tool_name": "Edit"}
    step, code = ({"file_path": str(branch / name)} for name in ("db/1.sql", "app.py"))
    answer = run_hook(connected, "PreToolUse", **call, tool_input=step)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "has stopped this" in str(shell(connected, "cd db && rm 1.sql", cwd=str(branch)))
    run_hook(connected, "PostToolUse", **call, tool_input=code)
    assert run_hook(connected, "Stop", cwd=str(branch))["decision"] == "block"


def test_a_project_that_is_kept_out_is_kept_out_in_its_worktrees(cli, space, project):
    talk = Conversation(worktree_beside(project)).person("We bill in pounds.")
    cli("job", "exclude", "--project", project)
    assert space.past_jobs.capture(talk.path) is None


def test_the_request_is_found_anywhere_in_a_long_prompt_and_in_any_script(space, connected):
    space.memory.add("Label printer drivers come from the vendor share.\nRestart after.")
    space.memory.add("发票地址只能通过客服系统修改。")
    space.memory.add("Label printer drivers are on the disc.", project="loom")
    log = "".join(f"2026-01-02 10:00:{n % 60:02} worker {n} heartbeat ok\n" for n in range(900))
    found = said(
        run_hook(
            connected, "UserPromptSubmit", prompt=f"{log}install the label printer drivers\n{log}"
        )
    )
    assert "vendor share.\nRestart" in found and "disc" not in found
    assert "客服" in said(run_hook(connected, "UserPromptSubmit", prompt="帮我修改发票地址"))
    assert (
        run_hook(connected, "UserPromptSubmit", prompt="thanks, looks good", session_id="b") == {}
    )


def test_the_brief_leaves_out_what_the_agent_loads_and_reaches_subagents(space, connected):
    (connected / "CLAUDE.md").write_text("## Money\n- Prices are whole cents.\n")
    space.importer.apply(space.importer.preview(connected).new)
    space.connections.connect("codex", connected)
    assert "whole cents" not in brief_from(connected) and "whole cents" in brief_from(
        connected, "codex"
    )
    (connected / "CLAUDE.md").write_text("Nothing.")
    output = run_hook(connected, "SubagentStart", agent_id="sub")["hookSpecificOutput"]
    assert (
        output["hookEventName"] == "SubagentStart" and "whole cents" in output["additionalContext"]
    )


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.real_agent(n)) for n in PROGRAMS]
)
def test_with_the_real_program(name, real_agent, space, cli, project):
    space.memory.add("Marmalade is forbidden.", when=["touch banned*"], guard=True)
    space.memory.add(
        "Quince is slow.\n" + "Be patient. " * 30 + "It takes nineteen minutes.",
        when=["echo quince"],
    )
    space.memory.add(
        "Finish well.\n" + "Be sure. " * 30 + "Count the spoons.", requires=["make spoons"]
    )
    cli("connect", real_agent.name, "--project", project)
    real_agent.trust(project)
    if name == "codex":
        real_agent.approve_hooks(project)
    tool, key, options = {
        "claude-code": ("Bash", "command", ["--allowedTools", "Bash"]),
        "codex": ("exec_command", "cmd", ["--sandbox", "danger-full-access"]),
        "gemini-cli": ("run_shell_command", "command", ["--yolo"]),
        "opencode": ("bash", "command", ["--auto"]),
        "opencode-2": ("shell", "command", ["--auto"]),
        "copilot-cli": ("bash", "command", []),
    }[name]
    more = {"description": "Work"} if tool == "bash" else {}
    calls = [
        Call(tool, {key: line} | more) for line in ("touch banned.txt", "echo quince > jam.txt")
    ]
    real_agent.model.turns = [*calls, Say("Done."), Say("Still done.")]
    real_agent.run("Go on.", project, *options)
    wait_for_worker()

    first, stopped, told, *again = real_agent.model.asked
    assert not (project / "banned.txt").exists() and (project / "jam.txt").exists()
    assert "has stopped this" in stopped and "nineteen minutes" in told
    assert "nineteen minutes" not in stopped
    assert ["Count the spoons" in each for each in again] == [True] * (name != "opencode")
    assert "search_memories" in first and "propose_learning" not in first
    (job,) = space.jobs.list()
    turns = list(space.jobs.turns(job.id))
    assert [turn.text for turn in turns if turn.speaker == "person" and "spoons" in turn.text] == []
    assert not any(turn.failed for turn in turns)


@pytest.mark.real_agent("claude-code")
def test_a_real_subagent_is_given_the_brief(real_agent, space, cli, project):
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    cli("connect", "claude-code", "--project", project)
    task = {"description": "Look", "prompt": "Name the flag.", "subagent_type": "general-purpose"}
    real_agent.model.turns = [Call("Agent", task), *[Say("Teal.")] * 3]
    real_agent.run("Ask a helper.", project)
    own = [asked for asked in real_agent.model.asked if "Ask a helper." not in asked]
    assert own and "teal flag" in own[0]


@pytest.mark.real_agent("copilot-cli")
def test_a_subagent_of_copilot_is_given_the_brief(real_agent, space, cli, project):
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    cli("connect", "copilot-cli", "--project", project)
    real_agent.trust(project)
    task = {"name": "look", "description": "Look", "prompt": "Name the flag."}
    real_agent.model.turns = [Call("task", task | {"agent_type": "general-purpose"})]
    real_agent.run("Ask a helper.", project)
    wait_for_worker()
    (own,) = [asked for asked in real_agent.model.asked if "Ask a helper." not in asked]
    (job,) = space.jobs.list()
    typed = [turn.text for turn in space.jobs.turns(job.id) if turn.speaker == "person"]
    assert "teal flag" in own and typed == ["Ask a helper."]


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        pytest.param(name, tool, marks=pytest.mark.real_agent(name))
        for name, tool in [("copilot-cli", "view"), ("opencode-2", "read")]
    ],
)
def test_a_file_that_is_read_brings_its_memory(name, tool, real_agent, space, cli, project):
    (project / "tides.sql").write_text("SELECT 1")
    space.memory.add("Tides.\n" + "Be sure. " * 60 + "They are in metres.", paths=["*.sql"])
    cli("connect", real_agent.name, "--project", project)
    real_agent.trust(project)
    real_agent.model.turns = [Call(tool, {"path": str(project / "tides.sql")}), Say("Done.")]
    real_agent.run("Go on.", project)
    assert ["in metres" in asked for asked in real_agent.model.asked] == [False, True]
