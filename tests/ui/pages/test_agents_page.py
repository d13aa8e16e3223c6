"""The Agents page, from choosing a project to disconnecting it."""

import json

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTextEdit

from spacekeeper.services.connect import registry
from tests.support.connected import brief_from, tree, wait_for_worker


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    yield folder
    wait_for_worker()


def open_page(launch, space):
    app = launch(space.path)
    app.click("Agents")
    return app


def test_connect_see_it_work_and_disconnect(launch, space, project):
    space.skills.new("tide-report")
    app = open_page(launch, space)
    app.click("Connect Claude Code")
    app.fill("Project folder", str(project))
    app.sees("go in 2 config files")
    assert "hook start" in app.shown(QTextEdit)[0].toPlainText()
    assert tree(project) == {}
    app.click("Connect")
    app.sees("Ready for its first job")
    assert (project / ".claude/skills/tide-report/SKILL.md").is_file()

    brief_from(project)
    app.sees("Just now")
    app.click(f"More for Claude Code in {project}")
    app.choose("Disconnect…")
    app.click("Disconnect")
    assert tree(project) == {} and not app.has_button("Disconnect all…")


def test_a_config_that_does_not_parse_is_named_and_left(launch, space, project):
    (project / "opencode.json").write_text('{"model": ')
    app = open_page(launch, space)
    app.click("Connect opencode")
    app.fill("Project folder", str(project))
    app.sees("opencode.json cannot be used")
    assert not app.front.buttons[-1].isEnabled()


def test_approvals_and_errors_say_what_to_do(launch, space, project):
    for agent in ("codex", "gemini-cli"):
        space.connections.connect(agent, project)
    (project / ".gemini/settings.json").write_text("{}")
    app = open_page(launch, space)
    app.sees("type /hooks")
    app.sees("has lost some of Spacekeeper's entries")
    app.click("Connect again…")
    app.click("Connect")
    assert "hooks" in json.loads((project / ".gemini/settings.json").read_text())
    app.click("Disconnect all…")
    app.click("Disconnect")
    assert space.connections.list() == []


def test_the_config_for_another_client_can_be_copied(launch, space):
    app = open_page(launch, space)
    app.click("Show config…")
    app.click("Copy")
    server = json.loads(QGuiApplication.clipboard().text())["mcpServers"]["spacekeeper"]
    assert str(space.path) in server["args"]


def test_claude_desktop_is_connected_without_a_folder_and_cursor_is_marked(launch, space):
    app = open_page(launch, space)
    app.sees("Not found on this computer · untested")
    app.click("Connect Claude Desktop")
    app.sees("Once you restart Claude Desktop")
    app.click("Connect")
    app.sees("Not used yet")
    registry.note_use(space.path, "claude-desktop")
    app.sees("Just now")
