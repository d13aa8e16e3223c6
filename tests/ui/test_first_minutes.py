"""From the welcome screen to a lesson that reaches the next job, and what a new space shows."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.services.setup import readers
from spacekeeper.space import Space
from tests.support.connected import brief_from, wait_for_worker
from tests.support.history import worked_in
from tests.ui.driver import wait_for


@pytest.fixture(autouse=True)
def only_the_built_in_reader(monkeypatch):
    monkeypatch.setattr(readers, "find_local_servers", list)
    monkeypatch.setattr(readers, "is_installed", lambda _program: False)


def pages(app):
    return [title for title, item in app.view.sidebar.items.items() if item.isVisible()]


def test_four_clicks_lead_to_a_lesson_in_the_next_job(launch, tmp_path):
    shop = worked_in(tmp_path / "shop")
    app = launch()
    app.click("Set up…")
    app.sees("3 earlier jobs · Claude Code · CLAUDE.md")
    app.sees("Nothing leaves this computer.")
    for button in ("Set up", "Review", "Apply"):
        app.click(button)
    wait_for(app.view.session.space.memory.list)
    assert "Use `python3` instead" in brief_from(shop)
    wait_for_worker()

    worked_in(tmp_path / "site", 1)
    app.click("Home")
    app.page._look_for_projects()
    app.sees("New projects")
    app.click("Connect")
    app.sees("shop, site")
    wait_for(lambda: not app.view.session.first_reading.projects)


def test_setting_up_again_keeps_the_reader_and_what_was_left_out(
    launch, space, tmp_path, monkeypatch
):
    monkeypatch.setattr(readers, "is_installed", lambda program: program.name == "codex")
    Space.create(tmp_path / "another").close()
    space.model.set(ModelChoice("builtin"))
    space.setup.decline(worked_in(tmp_path / "diary", 1))
    app = launch(space.path, at_home=True)
    app.click("Set up…")
    app.sees("You left it out before")
    app.sees("Nothing leaves this computer.")
    app.click("Set up")
    space.refresh()
    assert space.model.choice == ModelChoice("builtin") and space.connections.list() == []


def test_a_new_space_has_few_pages_and_says_the_next_step(launch, space):
    app = launch(space.path, at_home=True)
    app.sees("Connect your agents")
    assert pages(app) == [
        "Home",
        "Inbox",
        "Memory",
        "Skills",
        "Jobs",
        "Agents",
        "Settings",
        "Problems",
    ]
    app.click("Activity")
    space.team.form()
    wait_for(lambda: {"Activity", "Room"} <= {*pages(app)})


def test_the_editor_continues_lists_and_makes_words_bold(app):
    app.press("Ctrl+N")
    app.type("Steps")
    app.press("Return")
    for line in ("1. Build", "Ship", "", "done"):
        app.type(line)
        QTest.keyClick(app.focused(), Qt.Key.Key_Return) if line != "done" else app.press("Ctrl+B")
    editor = app.page.memories.open.current
    assert (editor.name, editor.text.text()) == ("Steps", "1. Build\n2. Ship\n**done**")
    app.press("Ctrl+B", "Ctrl+I")
    assert editor.text.text().endswith("\n_done_")


def test_the_palette_puts_an_exact_match_first_and_says_when_there_is_none(app):
    app.press("Ctrl+K")
    app.type("sync")
    assert app.rows("Matches")[0] == "Go to Sync"
    app.type("zzz")
    app.sees("Nothing matches")
