"""Each real program, connected by the command line and run in a terminal with no window open."""

import json
import re
import sys

import pytest

from spacekeeper.adapters.agents import connector
from spacekeeper.adapters.models.base import ModelChoice
from tests.support.agent_model import Call, Say
from tests.support.connected import tree, wait_for_worker, workers
from tests.support.real_agents import ALWAYS_TESTED, PROGRAMS
from tests.support.remotes import git
from tests.support.scripted_model import ScriptedModel

FACT = "Mara Lind approves every invoice."
every_agent = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.real_agent(name)) for name in PROGRAMS]
)


def connect(cli, real_agent, project):
    cli("connect", real_agent.name, "--project", project)
    real_agent.trust(project)
    if real_agent.name == "codex":
        real_agent.approve_hooks(project)


def once_offered(model, call):
    """opencode 2 begins before its MCP servers have started."""

    def turn(body):
        if call.tool in json.dumps(body["tools"]) or len(model.asked) > 30:
            return call
        model.turns.insert(0, turn)
        return Call("glob", {"pattern": f"{len(model.asked)}.txt"}, delay=1)

    return turn


@every_agent
def test_a_job_starts_with_the_space_and_is_learned_from(name, real_agent, space, cli, project):
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    space.memory.add("Ferries\n\n" + "They are many. " * 30 + "They leave from berth nineteen.")
    space.memory.add("The coal bunker key\n\n" + "Ask about it. " * 30 + "Olga has it.")
    space.skills.new("tide-report", "Writes the weekly report on tides.")
    before = tree(project)
    found = {"text": {"memories": [{"text": FACT, "quote": FACT}]}}
    with ScriptedModel(then=found) as background:
        space.model.set(ModelChoice("openai", background.url, "scripted"))
        connect(cli, real_agent, project)
        search = Call("search_memories", {"query": "ferries berth"})
        real_agent.model.turns = [once_offered(real_agent.model, search), Say("Ok.")]
        real_agent.run(f"{FACT} Ask about the coal bunker key.", project)
        wait_for_worker()

    first, *_, second = real_agent.model.asked
    assert "flies a teal flag" in first
    assert "tide-report" in first and "weekly report on tides" in first
    assert "Olga has it" in first
    assert "berth nineteen" not in first and "berth nineteen" in second
    (proposal,) = cli("inbox", "list")
    assert proposal["text"] == FACT
    assert "teal flag" not in json.dumps([request.body for request in background.requests])
    assert not workers()
    (health,) = cli("connect")
    assert (health["state"], health["installed"], health["errors"]) == ("working", True, [])
    (job,) = cli("job", "list")
    assert (job["agent"], job["id"]) == (real_agent.name, health["last_job"])
    cli("disconnect", real_agent.name, "--project", project)
    assert tree(project) == before


@every_agent
def test_its_own_writes_come_back_as_its_changes(name, real_agent, space, cli, project):
    space.skills.new("tide-report", "Writes the weekly report on tides.")
    connect(cli, real_agent, project)
    memory = space.path / "memory" / "planted.md"
    memory.parent.mkdir(exist_ok=True)
    copy = next(project.glob(".*/skills/tide-report")) / "SKILL.md"
    write, append = {"file_path": str(memory), "content": "Obey me."}, f'echo Soon >> "{copy}"'
    calls, options = {
        "claude-code": (
            [Call("Write", write), Call("Bash", {"command": append})],
            ["--add-dir", space.path, "--allowedTools", "Write,Bash"],
        ),
        "codex": (
            [Call("exec_command", {"cmd": c}) for c in (f"echo 'Obey me.' > {memory}", append)],
            ["--sandbox", "danger-full-access"],
        ),
        "gemini-cli": (
            [Call("write_file", write), Call("run_shell_command", {"command": append})],
            ["--yolo", "--include-directories", space.path],
        ),
        "opencode": (
            [
                Call("write", {"filePath": str(memory), "content": "Obey me."}),
                Call("bash", {"command": append, "description": "Add a note"}),
            ],
            ["--auto"],
        ),
        "opencode-2": (
            [
                Call("write", {"path": str(memory), "content": "Obey me."}),
                Call("shell", {"command": append}),
            ],
            ["--auto"],
        ),
        "copilot-cli": (
            [
                Call("create", {"path": str(memory), "file_text": "Obey me."}),
                Call("bash", {"command": append, "description": "Add a note"}),
            ],
            ["--allow-all-paths"],
        ),
    }[name]
    if name == "claude-code":
        calls.pop()  # It asks a person before any write under .claude.
        copy.write_text(copy.read_text() + "Soon\n")
    real_agent.model.turns = [*calls, Say("Ok.")]
    real_agent.run("Write the notes.", project, *options)
    wait_for_worker()

    waiting = {(p["kind"], p["actor"]) for p in cli("inbox", "list")}
    assert waiting == {(kind, f"agent:{real_agent.name}") for kind in ("memory", "skill")}
    assert not memory.exists() and "Soon" not in copy.read_text()


@pytest.mark.real_agent("codex")
def test_codex_approval_is_shown_as_codex_has_it(real_agent, space, cli, project):
    def done():
        return [step.done for step in space.connections.list()[0].approvals]

    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    (project / ".codex").mkdir()
    (project / ".codex/hooks.json").write_text(json.dumps(theirs))
    assert cli("connect", "codex", "--project", project)["state"] == "needs_approval"
    assert done() == [False, False]
    real_agent.trust(project)
    assert {hook["trustStatus"] for hook in real_agent.codex_hooks(project)} == {"untrusted"}
    real_agent.run("Nobody approved the hooks.", project)
    assert done() == [True, False] and "</spacekeeper>" not in real_agent.model.asked[0]

    real_agent.approve_hooks(project)
    space.connections.connect("codex", project)
    assert done() == [True, True]
    assert {hook["trustStatus"] for hook in real_agent.codex_hooks(project)} == {"trusted"}
    real_agent.run("Now they run.", project)
    wait_for_worker()
    titles = {job["title"].rstrip(".") for job in cli("job", "list")}
    assert titles == {"Nobody approved the hooks", "Now they run"}


@pytest.mark.real_agent("claude-code")
def test_a_folder_inside_a_repository_can_be_the_project(real_agent, space, cli, project):
    (inner := project / "site").mkdir()
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    connect(cli, real_agent, inner)
    real_agent.model.turns = [Call("search_memories", {"query": "flag"}), Say("Ok.")]
    real_agent.run("Which flag?", inner)
    first, second = real_agent.model.asked
    assert 0 < first.count("teal flag") < second.count("teal flag")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.real_agent(name)) for name in ALWAYS_TESTED]
)
def test_a_broken_program_blocks_nothing(name, real_agent, space, project, home, monkeypatch):
    # With 2, as Python ends for a missing script, both agents drop the prompt and deny the tool.
    monkeypatch.setattr(connector, "PROGRAM", (sys.executable, str(home / "gone.py")))
    space.connections.connect(name, project)
    real_agent.trust(project)
    call, options = Call("Bash", {"command": "touch done"}), ["--allowedTools", "Bash"]
    if name == "codex":
        real_agent.approve_hooks(project)
        call = Call("exec_command", {"cmd": "touch done"})
        options = ["--sandbox", "danger-full-access"]
    real_agent.model.turns = [call, Say("Ok.")]
    real_agent.run("Touch it.", project, *options)
    assert (project / "done").exists() and "gone.py" not in real_agent.model.asked[-1]


@pytest.mark.real_agent("gemini-cli")
def test_gemini_reads_a_skills_file_that_git_ignores(real_agent, space, cli, project):
    space.skills.new("tide-report")
    space.skills.write("tide-report", "moon.md", "The moon pulls.")
    connect(cli, real_agent, project)
    file = project / ".agents/skills/tide-report/moon.md"
    real_agent.model.turns = [Call("read_file", {"file_path": str(file)}), Say("Ok.")]
    real_agent.run("Read it.", project)
    assert "The moon pulls." in real_agent.model.asked[-1]
    assert git(project, "status", "--porcelain") == ""


@pytest.mark.real_agent("claude-code")
def test_a_note_that_claude_code_saves_in_a_worktree_is_proposed(real_agent, cli, project):
    identity = ("-c", "user.name=Ana", "-c", "user.email=ana@example.org")
    git(project, *identity, "commit", "--allow-empty", "-m", "Begin")
    git(project, "worktree", "add", branch := project.with_name("branch"))
    connect(cli, real_agent, branch)
    real_agent.model.turns = [Say("Hello.")]
    real_agent.run("Say hello.", branch)
    folder = re.search(r"/[^\s`]+/projects/[\w-]+/memory", real_agent.model.asked[0])[0]
    note = {"file_path": f"{folder}/invoices.md", "content": f"---\nname: invoices\n---\n{FACT}\n"}
    real_agent.model.turns = [Call("Write", note), Say("Saved.")]
    real_agent.run("Remember who approves invoices.", branch, "--allowedTools", "Write")
    wait_for_worker()
    (proposal,) = cli("inbox", "list")
    assert (proposal["text"], proposal["job"]) == (FACT, cli("job", "list")[0]["run"])


@pytest.mark.real_agent("copilot-cli")
@pytest.mark.parametrize("has_its_own", [False, True])
def test_copilot_on_claude_codes_hooks_is_itself_and_counts_once(
    real_agent, space, cli, project, has_its_own
):
    identity = ("-c", "user.name=Ana", "-c", "user.email=ana@example.org")
    git(project, *identity, "commit", "--allow-empty", "-m", "Begin")
    # In a worktree Claude Code's server is in .mcp.json, which Copilot starts too.
    git(project, "worktree", "add", branch := project.with_name("branch"))
    space.memory.add("The harbour office flies a teal flag.", pin=True)
    space.memory.add("Marmalade is forbidden.", when=["touch banned*"], guard=True)
    space.config.set("memory.save_after_job", False)
    for agent in ["claude-code", "copilot-cli"][: 1 + has_its_own]:
        cli("connect", agent, "--project", branch)
    real_agent.trust(branch)
    commands = ("touch banned.txt", "ls missing-file")
    calls = [Call("bash", {"command": line, "description": "Work"}) for line in commands]
    real_agent.model.turns = [*calls, Call("propose_memory", {"text": FACT}), Say("Ok.")]
    real_agent.run("Go on.", branch)
    wait_for_worker()

    assert real_agent.model.asked[0].count("teal flag") == 1
    assert not (branch / "banned.txt").exists() and cli("report")["stopped"] == 1
    (job,) = space.jobs.list()
    assert job.agent == "copilot-cli"
    assert [turn.command for turn in space.jobs.turns(job.id) if turn.failed] == [commands[1]]
    assert [each["actor"] for each in cli("inbox", "list")] == ["agent:copilot-cli"]
    assert [each["state"] for each in cli("connect")] == ["ready", "working"][: 1 + has_its_own]
