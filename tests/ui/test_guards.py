"""From a repeated failure to a stopped command, and the Memory page's projects, tags and links."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from spacekeeper.adapters.models.base import ModelChoice
from tests.support.connected import run_hook, wait_for_worker
from tests.support.conversations import Conversation
from tests.support.repositories import repository
from tests.ui.driver import wait_for


def test_a_repeated_failure_becomes_a_guard_that_stops_it_and_is_counted(launch, space, tmp_path):
    kiln = repository(tmp_path / "kiln")
    space.model.set(ModelChoice("builtin"))
    for name in ("ant", "bee", "cat"):
        talk = Conversation(kiln, name).person(f"Run {name}")
        talk.shell(f"python {name}.py", "zsh: command not found: python", failed=True)
        space.learning.learn(talk.shell(f"python3 {name}.py", "ok").path)
    space.connections.connect("claude-code", kiln)
    call = {"tool_name": "Bash", "tool_input": {"command": "python dog.py"}}
    assert run_hook(kiln, "PreToolUse", **call) == {}

    app = launch(space.path)
    app.sees("Would have stopped 3 commands in 3 jobs; all 3 failed")
    app.sees("python *")
    for place in ("Every project", "kiln"):
        app.press("W")
        app.button(place)
    app.press("A")
    wait_for(space.memory.list)
    assert (
        run_hook(kiln, "PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "deny"
    )
    app.go("Memory")
    app.sees("Stopped 1 command")
    app.click("Guard")
    assert "deny" not in str(run_hook(kiln, "PreToolUse", session_id="later", **call))
    wait_for_worker()


def test_memories_are_filtered_sorted_and_edited_together(launch, space):
    for text, project in (("Bravo.", "kiln"), ("Alpha.", "kiln"), ("Charlie.", "loom")):
        space.memory.add(text, project=project)
    space.root("User").memory.add("Delta.")
    app = launch(space.path)
    wait_for(lambda: len(app.rows("Memories")) == 4)
    app.click_row("Memories", "Delta")
    app.click("Project, tags and triggers…")
    app.write("At these commands", "a | b")
    app.click("Save")
    app.sees("A pattern matches one command")
    app.write("At these commands", "make *")
    app.click("Save")
    assert space.root("User").memory.list()[0].when == ("make *",)

    for button, choice in (("All projects", "kiln"), ("Latest", "By title")):
        app.click(button)
        app.choose(choice)
    assert app.rows("Memories") == ["Alpha", "Bravo"]
    app.click_row("Memories", "Alpha")
    app.press("Ctrl+A", "T")
    app.fill("Add tags", "money, q3")
    app.click("Save")
    assert [m.tags for m in space.memory.list(project="kiln")] == [("money", "q3")] * 2
    for button, choice in (("kiln", "All projects"), ("All tags", "#q3")):
        app.click(button)
        app.choose(choice)
    assert app.rows("Memories") == ["Alpha", "Bravo"]


def test_a_search_says_what_its_rows_are_and_select_all_takes_only_matches(launch, space):
    ids = [space.memory.add(text).id for text in ("Small PRs please.", "Small prices.", "Ferries.")]
    app = launch(space.path)
    browser = app.page.memories
    browser.search.setText("small PRs")
    wait_for(lambda: app.rows("Memories") == ["Small PRs please"])
    browser._similar = ("small PRs", ids[2:], "")
    browser.reload()
    app.click_row("Memories", "Ferries")
    app.press("Ctrl+A")
    assert browser.list.selected_keys() == ids[:1]
    browser.search.setText("small ferries")
    wait_for(lambda: browser.list.model().lookup.groups[0].startswith("3 with some of the words"))


def test_links_are_completed_followed_and_listed_backwards(launch, space):
    space.memory.add("They leave at nine.", "Ferry times")
    app = launch(space.path)
    app.press("Ctrl+N")
    app.page.memories.open.current.text.setFocus()
    app.type("See [[fer")
    QTest.keyClick(wait_for(QApplication.activePopupWidget), Qt.Key.Key_Return)
    editor = app.page.memories.open.current
    assert editor.text.text() == "See [[Ferry times]]"
    app.press("Ctrl+S", "Ctrl+E")
    preview = editor.preview()
    wait_for(lambda: "Ferry" in preview.toPlainText())
    point = preview.cursorRect(preview.document().find("Ferry")).center()
    QTest.mouseClick(preview.viewport(), Qt.MouseButton.LeftButton, pos=point)
    app.click("Linked from 1 memory")
    app.choose("See [[Ferry times]]")
    wait_for(lambda: app.page.memories.open.current is editor)


def test_in_a_team_a_guard_for_this_machine_is_kept_in_the_user_root(launch, space, tmp_path):
    space.team.form()
    space.team.add("Omar", kind="person")
    space.model.set(ModelChoice("builtin"))
    for name in ("ant", "bee", "cat"):
        talk = Conversation(project := repository(tmp_path / name), name).person(f"Run {name}")
        talk.shell(f"python {name}.py", "zsh: command not found: python", failed=True)
        space.learning.learn(talk.shell(f"python3 {name}.py", "ok").path)
    space.connections.connect("claude-code", project)

    app = launch(space.path)
    app.sees("Would have stopped 3 commands in 3 jobs; all 3 failed")
    app.press("A")
    wait_for(space.root("User").memory.list)
    call = {"tool_name": "Bash", "tool_input": {"command": "python dog.py"}}
    assert "'deny'" in str(run_hook(project, "PreToolUse", **call))
    app.go("Memory")
    app.sees("Stopped 1 command")
    assert space.memory.list() == []
    wait_for_worker()
