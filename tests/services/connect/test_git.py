"""Nothing that Connect writes can be committed by accident."""

import shutil

import pytest

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.services.connect import registry
from tests.support.connected import tree
from tests.support.inspecting import refused
from tests.support.remotes import git, write

CONFIGS = {
    **dict.fromkeys((".claude/settings.local.json", ".mcp.json", "opencode.json"), "{}\n"),
    **dict.fromkeys((".codex/hooks.json", ".gemini/settings.json"), "{}\n"),
    ".codex/config.toml": 'model = "any"\n',
}


def commit(project, files):
    write(project, files)
    git(project, "add", "--force", *files)
    git(project, "commit", "-m", "Theirs")


def next_job(space):
    for connection in registry.every():
        connection.enqueue("turn")
    space.supervisor.work()


def seen(project):
    return git(project, "status", "--porcelain", "-uall")


def files_of(project):
    return {path: data for path, data in tree(project).items() if ".git" not in path.split("/")}


def without_a_list(project):
    shutil.rmtree(project / ".git/info")
    return project


def worktree(project):
    commit(project, CONFIGS)
    git(project, "worktree", "add", project.with_name("branch"))
    return project.with_name("branch")


def subfolder(project):
    commit(project, {"site [1]/.mcp.json": "{}"})
    return project / "site [1]"


def including_again(project):
    commit(project, {".gitignore": "*\r\n!*/\r\n!*.json\r\n!*.md", ".codex/.gitignore": "!*\n"})
    return project


def sparse(project):
    commit(project, CONFIGS)
    git(project, "sparse-checkout", "set", ".claude", ".codex", ".gemini")
    return project


@pytest.mark.parametrize("kind", [without_a_list, worktree, subfolder, including_again, sparse])
def test_git_sees_none_of_it_and_disconnect_leaves_no_mark(space, project, kind):
    project = kind(project)
    before = files_of(project), git(project, "ls-files", "-v")
    space.skills.new("tide-report")
    agents = [name for name in WITH_HOME if (name, kind) != ("copilot-cli", subfolder)]
    for agent in agents:
        assert space.connections.connect(agent, project).errors == ()
        assert seen(project) == ""
    space.skills.new("added-later")
    space.tend()
    assert (project / ".agents/skills/added-later").is_dir() and seen(project) == ""
    write(project, {".claude/skills/theirs/SKILL.md": "Their own."})
    assert "theirs" in seen(project)
    shutil.rmtree(project / ".claude/skills/theirs")
    for agent in agents:
        space.connections.disconnect(agent, project)
    assert (files_of(project), git(project, "ls-files", "-v")) == before


def test_a_repository_that_is_made_later(space, project):
    shutil.rmtree(project / ".git")
    write(project, {".gemini/settings.json": "{}"})
    space.skills.new("tide-report")
    for agent in WITH_HOME:
        space.connections.connect(agent, project)
    git(project, "init")
    assert seen(project) == ""
    write(project, {".gitignore": (project / ".gitignore").read_text() + "build/\n"})
    next_job(space)
    assert (seen(project).strip(), (project / ".gitignore").read_text()) == (
        "?? .gitignore",
        "build/\n",
    )


def test_a_tracked_config_is_named_and_an_edit_to_it_is_not_hidden_unsaid(space, cli, project):
    commit(project, CONFIGS)
    assert "Git tracks" in cli("connect", "gemini-cli", "--project", project)["warnings"][-2]
    file = project / ".gemini/settings.json"
    file.write_text(file.read_text().replace("{", '{"theme": "dark",', 1))
    next_job(space)
    assert [error.code for error in space.connections.list()[0].errors] == ["edit_overlooked"]
    space.connections.disconnect("gemini-cli", project)
    assert seen(project).strip() == "M .gemini/settings.json" and "hook" not in file.read_text()


def test_where_git_cannot_be_told_nothing_is_connected(space, project):
    commit(project, CONFIGS)
    (project / ".git/index.lock").touch()
    with refused("git"):
        space.connections.connect("gemini-cli", project)
    assert seen(project) == "" and registry.every() == []


def test_a_broken_repository_and_a_deleted_project_are_no_obstacle(space, project):
    (project / ".git/HEAD").unlink()
    for agent in ("codex", "gemini-cli"):
        assert space.connections.connect(agent, project).errors == ()
    shutil.rmtree(project)
    for agent in ("codex", "gemini-cli"):
        space.connections.disconnect(agent, project)
    assert not project.exists()
