"""What the window keeps through restarts, crashes, damage and other writers."""

import shutil
import sys

import pytest

from tests.store.core.test_crashes import ADDS, python
from tests.support.inspecting import assert_sound, log_lines, texts
from tests.ui.driver import wait_for


def test_the_size_the_page_and_the_open_memories_come_back(launch, space):
    for title in ("Deploys", "Invoices"):
        space.memory.add("A fact.", title)
    app = launch(space.path)
    app.window.resize(app.window.minimumWidth(), 650)
    for title in ("Deploys", "Invoices"):
        app.click_row("Memories", title)
        app.press("Return")
    left_open = app.page.left_open()
    app.go("Skills")
    app.window.close()
    app.settle()

    again = launch()
    assert (again.page.title, again.window.height()) == ("Skills", 650)
    again.go("Memory")
    wait_for(lambda: again.page.left_open() == left_open)
    assert {memory.id for memory in space.memory.list()} <= set(left_open)


def test_a_second_launch_leaves_the_first_window_as_the_only_one(desktop, space):
    command = (sys.executable, "-m", "spacekeeper", space.path)
    first = desktop.start(*command)
    window = desktop.window("Harbour")
    assert desktop.start(*command).wait(60) == 0
    assert (first.poll(), desktop.window("Harbour")) == (None, window)


def test_an_unsaved_draft_outlives_a_kill(desktop, launch, space):
    space.memory.add("Ferries.", "Harbour notes")
    running = desktop.start(sys.executable, "-m", "spacekeeper", space.path)
    desktop.xdotool("windowfocus", "--sync", desktop.window("Harbour"), "sleep", 2)
    desktop.xdotool("key", "ctrl+3", "sleep", 1)
    desktop.xdotool("key", "ctrl+n", "sleep", 1, "key", "Return", "type", "Never saved")
    wait_for(lambda: "Never saved" in str(space.unsaved.all()))
    running.kill()
    running.wait()

    app = launch(space.path)
    app.click("Save it")
    app.window.close()
    app.window.wait()
    assert (texts(space), space.unsaved.all()) == (["Ferries.", "Never saved"], {})


def test_the_tray_counts_the_inbox(app, agent):
    agent.memory.add("The van is blue.")
    wait_for(lambda: app.window.tray.toolTip() == "Spacekeeper: 1 in the Inbox")
    app.window.tray.inbox.trigger()
    wait_for(lambda: app.page.title == "Inbox")


def test_notifications_can_be_turned_off(app, monkeypatch):
    shown = []
    monkeypatch.setattr(app.window.tray, "notify", shown.append)
    app.view.session.notified.emit("First")
    app.press("Ctrl+,")
    app.click("Notifications")
    app.view.session.notified.emit("Second")
    assert shown == ["First"]


def test_a_conflict_copy_is_merged_from_the_problems_page(app, space):
    (space.path / "memory/tides.md").write_text("High at six.")
    (space.path / "memory/tides (conflicted copy).md").write_text("High at seven.")
    app.go("Problems")
    app.click("Merge it…")
    app.click("Apply")
    assert texts(space) == ["High at seven."]


@pytest.mark.parametrize("is_open", [True, False])
def test_a_new_history_is_offered_for_a_damaged_one(launch, space, home, is_open):
    space.memory.add("Ferries.")
    space.close()
    shutil.rmtree(space.path / ".space/history/objects" / space.log()[-1].revision[:2])
    space.close()
    if not is_open:
        shutil.rmtree(home / "spacekeeper/cache")
    app = launch(space.path)
    if is_open:
        app.go("Problems")
        app.click("Check everything")
        app.click("Start a new history…")
    app.click("Start a new one")
    app.go("Memory")
    assert app.rows("Memories") == ["Ferries"]


def test_a_folder_deleted_under_the_window_is_said(launch, tmp_path, space):
    space.memory.add("Ferries.")
    space.close()
    app = launch(space.path)
    shutil.rmtree(space.path)
    app.sees("has been moved, unmounted or deleted")
    assert not space.path.exists()


@pytest.mark.parametrize("each", [3, pytest.param(100, marks=pytest.mark.slow)])
def test_eight_processes_an_editor_and_the_window_write_at_once(app, space, each):
    processes = [python(ADDS, space.path, name, each) for name in "abcdefgh"]
    typed, edited = [], space.path / "memory/edited.md"
    while not typed or any(process.poll() is None for process in processes):
        typed.append(f"Typed {len(typed)}.")
        edited.write_text(f"Saved {len(typed)}.")
        app.press("Ctrl+N", "Return")
        app.type(typed[-1])
        app.press("Ctrl+S", "Ctrl+W")
    ids = {line for process in processes for line in process.communicate()[0].split()}
    wait_for(lambda: len(app.rows("Memories")) == 8 * each + len(typed) + 1)
    space.refresh()
    assert len(ids) == 8 * each and ids <= {memory.id for memory in space.memory.list()}
    assert {*typed, f"Saved {len(typed)}."} <= set(texts(space))
    assert sum("\tmemory.add\t" in line for line in log_lines(space)) == len(ids) + len(typed)
    assert_sound(space)
