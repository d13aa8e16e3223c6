"""From the welcome screen to a lesson that reaches the next job, and what a new space shows."""

import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.demo import create_demo
from spacekeeper.services.setup import readers
from spacekeeper.services.setup.survey import found_projects
from spacekeeper.space import Space
from spacekeeper.ui.session.child_command import ChildCommand
from tests.support.connected import brief_from, wait_for_worker
from tests.support.history import worked_in
from tests.ui.driver import PATIENCE, wait_for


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


@pytest.fixture
def has_looked(monkeypatch):
    """Set-up goes on looking until this is set."""
    event = threading.Event()
    monkeypatch.setattr(readers, "find_local_servers", lambda: event.wait(PATIENCE) and [])
    yield event
    event.set()


def test_return_leads_through_set_up_and_does_nothing_while_it_looks(launch, has_looked):
    app = launch()
    for _ in range(2):
        QTest.keyClick(app.focused(), Qt.Key.Key_Return)
    assert "Looking at this computer" in app.words()
    has_looked.set()
    app.sees("Here is what this computer has")
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier(0), autorep=True)
    QApplication.sendEvent(app.focused(), held)
    app.settle()
    assert app.view is None
    app.press("Return")
    wait_for(lambda: app.view)


def test_set_up_that_was_left_cannot_be_confirmed_unseen(launch, has_looked):
    app = launch()
    for button in ("Set up…", "Back"):
        QTest.mouseClick(app.button(button), Qt.MouseButton.LeftButton)
    has_looked.set()
    app.settle()
    app.press("Return")
    assert app.view is None and "Here is what this computer has" in app.words()


def test_a_look_that_fails_says_so_where_it_is_seen(launch, space, monkeypatch):
    def fail():
        raise SpaceError("disk", "The disk is gone.")

    monkeypatch.setattr(readers, "find_local_servers", fail)
    app = launch(space.path, at_home=True)
    app.click("Set up…")
    assert "The disk is gone." in app.words()


def test_where_the_text_goes_is_in_view_however_many_projects_there_are(launch, tmp_path):
    for number in range(12):
        worked_in(tmp_path / f"site-{number}", 1)
    app = launch()
    app.click("Set up…")
    (goes_to,) = (each for each in app.shown(QLabel) if "Nothing leaves" in each.text())
    wait_for(lambda: goes_to.visibleRegion().boundingRect() == goes_to.rect())


def test_setting_up_from_the_demo_keeps_its_made_up_memories_out_of_real_jobs(launch, tmp_path):
    shop = worked_in(tmp_path / "shop", 1)
    create_demo(tmp_path / "tour").close()
    app = launch(tmp_path / "tour", at_home=True)
    app.click("More")
    app.choose("Look at this computer again…")
    app.click("Set up")
    app.sees("Ready for its first job")
    assert app.view.session.space.name == "My space" and "Fernhill" not in brief_from(shop)
    wait_for_worker()


def test_home_offers_to_read_on_where_the_first_reading_was_cut_short(launch, space, tmp_path):
    def quit_after_one(done, _total):
        if done:
            raise KeyboardInterrupt

    worked_in(tmp_path / "shop")
    space.setup.choose(ModelChoice("builtin"))
    space.setup.connect(projects := found_projects())
    space.setup.mark_unread(projects)
    with pytest.raises(KeyboardInterrupt):
        space.setup.read(projects, quit_after_one)
    app = launch(space.path, at_home=True)
    app.click("Read on")
    wait_for(lambda: len(space.jobs.list()) == 3 and not app.view.session.first_reading.projects)
    wait_for(lambda: not app.has_button("Read on"))
    assert not space.setup.cut_short()


def test_stopping_before_the_first_job_is_read_can_be_taken_up_too(launch, tmp_path, monkeypatch):
    worked_in(tmp_path / "shop")
    monkeypatch.setattr(ChildCommand, "start", lambda _command: None)
    app = launch()
    for button in ("Set up…", "Set up", "Stop"):
        app.click(button)
    app.sees("some earlier jobs have not been read")
    app.click("Dismiss")
    assert not app.view.session.space.setup.cut_short()


def test_homes_write_a_memory_is_ready_for_its_title(launch, space, tmp_path):
    space.model.set(ModelChoice("builtin"))
    space.connections.connect("claude-code", worked_in(tmp_path / "shop", 0))
    app = launch(space.path, at_home=True)
    app.click("Write a memory")
    app.type("Ports")
    assert app.page.memories.open.current.name == "Ports"


def test_a_new_projects_progress_counts_only_its_own_jobs(launch, space, tmp_path, monkeypatch):
    worked_in(tmp_path / "shop")
    space.setup.choose(ModelChoice("builtin"))
    space.setup.connect(projects := found_projects())
    space.setup.read(projects, lambda *_: None)
    worked_in(tmp_path / "site", 2)
    monkeypatch.setattr(ChildCommand, "start", lambda _command: None)
    app = launch(space.path, at_home=True)
    app.click("Connect")
    app.sees("newest first: 0 of 2")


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


def test_the_toast_of_an_undoing_offers_redo(app):
    memories = app.view.session.space.memory
    app.view.session.change(lambda: memories.add("The pier is blue."))
    app.click("Undo")
    assert not memories.list()
    app.click("Redo")
    assert memories.list() and app.has_button("Undo")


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
