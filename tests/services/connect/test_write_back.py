"""What an agent writes with its own tools, in a skill's copy or in the space itself."""

import shutil
import time

import pytest

from spacekeeper.services.connect import hooks, registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.hook_space import HookSpace
from tests.support import made_up
from tests.support.connected import tree
from tests.support.inspecting import assert_nowhere, assert_sound
from tests.support.remotes import git, write

AGENT = "agent:claude-code"
STEPS = "---\nname: tides\ndescription: Tides.\n---\nOne.\n\nTwo.\n\nThree.\n"


@pytest.fixture
def copy(space, connected):
    space.skills.write("tides", "SKILL.md", STEPS)
    space.tend()
    return connected / ".claude/skills/tides/SKILL.md"


@pytest.fixture
def tool(space, connected, monkeypatch):
    """A tool call between its two hooks. The test itself catches up, in place of the worker."""
    monkeypatch.setattr(Connection, "wake_worker", lambda _self: None)
    (connection,) = registry.every()

    def call(name, fields, work):
        payload = {
            "session_id": "s",
            "cwd": str(connected),
            "tool_name": name,
            "tool_input": fields,
        }
        time.sleep(0.02)  # Files' times come in ticks.
        hook = hooks.Hook(connection, payload, lambda: HookSpace(space._store, connection.project))
        hook.before_tool()
        work()
        hook.after_tool()
        time.sleep(0.02)

    yield call
    space.supervisor.work()


def end_turn(space, agent="claude-code"):
    next(c for c in registry.every() if c.agent == agent).enqueue("turn")
    space.supervisor.work()


def change(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_copies_follow_the_space_and_spare_strangers(space, cli, copy):
    skills = copy.parents[1]
    (skills / "theirs").mkdir()
    (skills / "theirs/SKILL.md").write_text("Their own.")
    cli("skill", "new", "theirs")
    cli("skill", "write", "tides", "run.sh", "#!/bin/sh", "--executable", "on")
    assert (copy.parent / "run.sh").stat().st_mode & 0o100
    assert space.connections.list()[0].skipped_skills == ("theirs",)
    shutil.rmtree(copy.parent)
    end_turn(space)
    assert copy.read_text() == STEPS and space.inbox.list() == []
    cli("skill", "disable", "tides")
    cli("skill", "remove", "theirs")
    cli("disconnect", "claude-code")
    assert tree(skills) == {"theirs": None, "theirs/SKILL.md": b"Their own."}


def test_an_edited_copy_waits_once_and_is_put_back(space, copy):
    change(copy, "Two.", "Two, with care.")
    end_turn(space)
    end_turn(space)
    (proposal,) = space.inbox.list()
    assert (proposal.actor, copy.read_text()) == (AGENT, STEPS)
    space.inbox.apply(proposal.id)
    space.tend()
    assert "with care" in copy.read_text()


def test_a_self_evolving_skill_merges_and_a_conflict_waits(space, copy):
    space.skills.evolve("tides", True)
    change(copy, "One.", "First.")
    space.skills.write("tides", "SKILL.md", STEPS.replace("Three.", "Third."))
    end_turn(space)
    merged = STEPS.replace("One.", "First.").replace("Three.", "Third.")
    assert space.skills.read("tides").text == copy.read_text() == merged
    assert space.history("skills/tides")[0].actor == AGENT

    change(copy, "Two.", "The agent's.")
    space.skills.write("tides", "SKILL.md", mine := merged.replace("Two.", "Mine."))
    end_turn(space)
    (proposal,) = space.inbox.list()
    assert space.inbox.changes(proposal.id)[0].conflict and copy.read_text() == mine


def test_a_secret_or_a_link_in_a_copy_is_not_taken(space, copy, home):
    space.skills.evolve("tides", True)
    (home / "private.txt").write_text("Not for the space.")
    (copy.parent / "link.txt").symlink_to(home / "private.txt")
    change(copy, "Two.", made_up.github_token())
    end_turn(space)
    assert [file.path for file in space.skills.files("tides")] == ["SKILL.md"]
    (problem,) = space.health.report().problems
    assert "secret" in problem.message and copy.read_text() == STEPS
    assert [held.path for held in space.secrets.quarantined()] == ["skills/tides/SKILL.md"]
    assert (copy.parent / "link.txt").is_symlink()
    assert_nowhere(made_up.github_token(), space, home)


OWN = {".env": "SHOP=1\n", "data/state.json": "{}", "my notes.md": "Mine."}
ENDINGS = {
    "refresh": lambda space, copy: space.skills.write("tides", "SKILL.md", STEPS + "Four.\n"),
    "off": lambda space, copy: space.skills.disable("tides"),
    "rename": lambda space, copy: space.skills.rename("tides", "ebbs"),
    "removal": lambda space, copy: space.skills.remove("tides"),
    "refusal": lambda space, copy: change(copy, "Two.", made_up.github_token()),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_persons_files_in_a_copy_stay_there_and_nowhere_else(space, connected, copy, ending):
    def assert_kept():
        assert {path: (copy.parent / path).read_text() for path in OWN} == OWN
        assert git(connected, "status", "--porcelain") == "" and space.inbox.list() == []
        assert not [f.path for f in space.documents.list() if f.path.endswith(tuple(OWN))]

    space.skills.evolve("tides", True)
    write(copy.parent, OWN)
    ENDINGS[ending](space, copy)
    end_turn(space)
    assert copy.exists() == (ending in ("refresh", "refusal"))
    assert space.connections.list()[0].left_skills == (() if copy.exists() else ("tides",))
    assert_kept()
    (warning,) = space.connections.disconnect("claude-code", connected)
    assert str(copy.parent) in warning and not copy.exists()
    assert_kept()
    space.skills.write("tides", "SKILL.md", STEPS)
    space.skills.enable("tides")
    assert "tides" in space.connections.connect("claude-code", connected).skills
    assert copy.read_text() == STEPS and not (copy.parent / ".gitignore").exists()
    assert_kept()


def test_a_new_file_of_the_skills_does_not_replace_the_persons(space, copy, home):
    write(copy.parent, {"config.json": "Mine.", "docs": "Mine too."})
    (copy.parent / "data").symlink_to(home)
    space.skills.add_files("tides", dict.fromkeys(("config.json", "docs/a", "data/a", "b"), "New."))
    end_turn(space)
    kept = [(copy.parent / name).read_text() for name in ("config.json", "docs", "b")]
    assert kept == ["Mine.", "Mine too.", "New."] and not (home / "a").exists()
    assert "config.json" in space.connections.list()[0].errors[0].message
    space.skills.remove("tides")
    end_turn(space)
    assert {file.name for file in copy.parent.iterdir()} == {"config.json", "docs", "data"}


def test_a_new_file_comes_back_with_the_edit_that_refers_to_it(space, copy):
    space.skills.evolve("tides", True)
    write(copy.parent, OWN | {"references/moon.md": "It pulls."})
    change(copy, "Two.", "See [the moon](./references/moon.md), and read .env.")
    end_turn(space)
    end_turn(space)
    assert [f.path for f in space.skills.files("tides")] == ["SKILL.md", "references/moon.md"]
    assert space.connections.list()[0].errors == ()


def test_a_shared_folder_names_the_agent_at_work(space, project):
    space.skills.write("tides", "SKILL.md", STEPS)
    for agent in ("codex", "opencode"):
        space.connections.connect(agent, project)
    change(copy := project / ".agents/skills/tides/SKILL.md", "Two.", "Second.")
    end_turn(space, "opencode")
    assert [proposal.actor for proposal in space.inbox.list()] == ["agent:opencode"]
    space.connections.disconnect("opencode", project)
    change(copy, "One.", "First.")
    space.connections.disconnect("codex", project)
    assert len(space.inbox.list()) == 2 and not (project / ".agents").exists()


@pytest.mark.parametrize(
    ("path", "kind"),
    [("memory/new.md", "memory"), ("SPACE.md", "file"), ("skills/tides/SKILL.md", "skill")],
)
def test_a_write_to_the_space_waits(space, tool, path, kind):
    (file := space.path / path).parent.mkdir(exist_ok=True)
    tool("Write", {"file_path": str(file)}, lambda: file.write_text(STEPS))
    space.refresh()
    (proposal,) = space.inbox.list()
    assert (proposal.actor, proposal.kind, file.exists()) == (AGENT, kind, False)
    space.inbox.apply(proposal.id)
    assert file.read_text() == STEPS
    assert_sound(space)


def test_the_rules_decide_each_write(space, tool):
    settings, tasks = space.path / "space.toml", space.path / "tasks.md"
    before = settings.read_text()
    patch = f"*** Begin Patch\n*** Update File: {settings}\n*** Add File: {tasks}\n*** End Patch"
    tool(
        "apply_patch",
        {"command": patch},
        lambda: (change(settings, "true", "false"), tasks.write_text("- [ ] Sweep\n")),
    )
    space.refresh()
    assert settings.read_text() == before and space.history("tasks.md")[0].actor == AGENT
    (problem,) = space.health.report().problems
    assert (problem.path, "Only a person" in problem.message) == ("space.toml", True)


def test_a_shell_command_is_seen_and_a_later_edit_is_the_persons(space, tool):
    kept, read = (space.memory.get(space.memory.add(t).id) for t in ("Keep me.", "Read me."))
    delete = f'cd "{space.path}" && rm memory/*.md'
    tool("Bash", {"command": f"cat {space.path / read.path}"}, lambda: None)
    change(space.path / read.path, "Read me.", "Edited by hand.")
    tool("Bash", {"command": delete}, (space.path / kept.path).unlink)
    space.refresh()
    assert [(p.action, p.title) for p in space.inbox.list()] == [("memory.delete", kept.title)]
    assert (space.path / kept.path).exists() and space.history(read.path)[0].actor == "outside"
    space.supervisor.work()
    assert not any((space.path / ".space/claims").iterdir())


def test_an_edit_to_the_copy_of_a_renamed_skill_follows_it(space, copy):
    change(copy, "Three.", "Four.")
    space.skills.rename("tides", "currents")
    end_turn(space)
    (proposal,) = space.inbox.list()
    space.inbox.apply(proposal.id)
    edited = STEPS.replace("Three.", "Four.").replace("name: tides", "name: currents")
    assert (space.path / "skills/currents/SKILL.md").read_text() == edited
    assert [skill.name for skill in space.skills.list()] == ["currents"]


def test_its_own_tools_cannot_prune_the_record(space, tool):
    space.knowledge.event("Counted 4 boats")
    file = space.path / "knowledge/events.md"
    tool("Write", {"file_path": str(file)}, lambda: file.write_text("# Events\n"))
    space.refresh()
    assert "Counted 4 boats" in file.read_text()
