import shutil

import pytest
from PySide6.QtGui import QGuiApplication

from spacekeeper.base.system import log
from tests.support.made_up import github_token
from tests.ui.driver import wait_for


def drop_in_a_secret(app, space):
    file = space.path / "memory" / "deploy.md"
    file.write_text(f"Deploy with {github_token()} on Fridays.\n")
    app.sees("GitHub token on line 1")
    assert not file.exists()
    app.click("Show")
    return file


@pytest.mark.parametrize("choice", ["Bring it back cleaned", "False alarm: bring it back whole"])
def test_a_quarantined_memory_is_announced_and_brought_back(app, space, choice):
    file = drop_in_a_secret(app, space)
    assert "NOT encrypted" not in app.words()
    assert app.page.cleaned.text() == "Deploy with [masked: GitHub token] on Fridays.\n"
    app.click(choice)
    assert (github_token() in file.read_text()) == choice.startswith("False alarm")
    assert space.memory.search("fridays")
    app.sees("No problems")


def test_without_a_keyring_the_window_says_that_it_is_not_encrypted(no_keyring, app, space):
    drop_in_a_secret(app, space)
    app.sees("NOT encrypted")


def test_an_edited_log_is_put_back_and_stays_a_problem_until_dismissed(app, space):
    log = space.path / "events.log"
    original = log.read_bytes()
    log.write_bytes(original + b"forged\n")
    app.click("Show")
    assert log.read_bytes() == original
    app.click("Check everything")
    assert app.rows("Problems") == ["events.log"]
    app.click("Dismiss")
    assert space.health.check().ok


def test_a_file_that_is_not_text_is_named_and_left_alone(app, space):
    file = space.path / "memory" / "old.md"
    file.write_bytes("café".encode("latin-1"))
    app.click("1 problem")
    app.sees("not UTF-8")
    file.write_text("café", "utf-8")
    wait_for(lambda: app.has_button("No problems"))


@pytest.mark.parametrize(("choice", "left"), [("Put them back", 4), ("Confirm the deletion", 0)])
def test_a_large_deletion_waits_for_a_click(app, space, choice, left):
    for number in range(4):
        space.memory.add(f"Fact {number}.")
    shutil.rmtree(space.path / "memory")
    app.click("1 problem")
    app.sees("deleted or emptied 4 files")
    app.click(choice)
    app.sees("No problems")
    assert space.memory.count() == len([*space.path.glob("memory/fact*.md")]) == left


def test_a_damaged_state_file_is_set_aside(app, space, home):
    (home / f"spacekeeper/spaces/{space.config.get('id')}.json").write_bytes(b'{"a')
    app.click("No problems")
    app.click("Check everything")
    app.click("Set it aside")
    app.click("Dismiss")
    app.sees("No problems")
    assert space.memory.add("Saved again.").revision


def test_any_change_is_undone_from_the_activity_page(app, space):
    space.memory.add("First.")
    space.memory.add("Second.")
    app.click("Activity")
    app.click_row("Revisions", "Added “First”")
    app.sees("memory/first.md")
    app.click("Undo this")
    assert [memory.text for memory in space.memory.list()] == ["Second."]


def test_activity_names_a_proposals_file_by_where_it_would_go(app, space, agent):
    agent.memory.add("Third.")
    space.refresh()
    app.click("Activity")
    app.click_row("Revisions", space.log()[0].reason)
    app.sees("Proposed for memory/third.md")


def test_a_name_that_only_looks_like_a_secret_can_be_allowed(app, space):
    (space.path / "memory" / f"{github_token()}.md").write_text("A sample.")
    app.click("1 problem")
    app.click("False alarm")
    wait_for(lambda: app.has_button("No problems"))
    assert [memory.text for memory in space.memory.list()] == ["A sample."]


def test_checking_everything_shows_a_secret_that_was_saved_elsewhere(app, space):
    space.memory.add("Say Heron Lantern 47.", "Gate")
    space._store.own_secrets.set("GATE", "Heron Lantern 47")
    app.click("No problems")
    app.click("Check everything")
    app.sees("the space's secret GATE")


def test_the_log_is_copied_for_a_report(launch, space):
    log.note("hook start: too_slow")
    app = launch(space.path)
    app.go("Problems")
    app.click("Copy diagnostics")
    app.sees("Copied the log")
    copied = QGuiApplication.clipboard().text()
    assert copied.startswith("Spacekeeper ") and "hook start: too_slow" in copied
