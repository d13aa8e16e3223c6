import pytest
from PySide6.QtCore import Qt

from tests.support.made_up import github_token
from tests.ui.driver import wait_for


@pytest.fixture
def app(launch, space):
    space.memory.add("Deploys go out on Tuesdays.", "Deploys")
    space.memory.add("Round each line, then sum.", "Invoices", pin=True)
    space.memory.add("The café closes at five.", "Canteen")
    return launch(space.path)


def editor(app):
    return app.page.memories.open.current


def texts(space, **which):
    space.refresh()
    return {memory.title: memory.text for memory in space.memory.list(**which)}


def start_editing(app, title, addition):
    app.click_row("Memories", title)
    app.press("Return", "Ctrl+End")
    app.type(addition)


def test_pinned_come_first_and_typing_narrows_the_list(app):
    assert app.rows("Memories") == ["Invoices", "Canteen", "Deploys"]
    app.press("/")
    app.type("CAFE clos")
    assert app.rows("Memories") == ["Canteen"]
    assert editor(app).text.text() == "The café closes at five."
    app.press("Esc")
    assert len(app.rows("Memories")) == 3
    app.type('"zebra* (')
    app.sees("Nothing matches")


def test_a_new_memory_is_saved_selected_and_undone(app, space):
    app.press("Ctrl+N", "Return")
    app.type("Staging resets on Mondays.")
    app.press("Ctrl+S")
    assert texts(space)["Staging resets on Mondays"] == "Staging resets on Mondays."
    assert app.page.memories.list.current_key() == editor(app).memory.id
    app.sees("Added by you just now")
    app.press("Esc", "Ctrl+Z")
    assert "Staging resets on Mondays" not in app.rows("Memories")
    app.press("Ctrl+Shift+Z")
    assert "Staging resets on Mondays" in app.rows("Memories")


def test_an_edit_shows_in_preview_and_history_and_can_be_restored(app, space):
    start_editing(app, "Deploys", " **Never** Fridays. <b>x</b>")
    app.fill("Title", "Deploy days")
    app.click("Preview")
    assert "Never Fridays. <b>x</b>" in editor(app).preview().toPlainText()
    app.click("Save")
    assert texts(space)["Deploy days"].endswith("**Never** Fridays. <b>x</b>")

    app.click("History")
    assert app.rows("Revisions") == ["Edited “Deploy days”", "Added “Deploys”"]
    app.click_row("Revisions", "Added “Deploys”")
    app.click("Restore")
    assert texts(space)["Deploys"] == "Deploys go out on Tuesdays."
    assert len(app.rows("Revisions")) == 3
    assert editor(app).text.text() == "Deploys go out on Tuesdays."


@pytest.mark.parametrize(("key", "left", "archived"), [("Del", 1, 2), ("Shift+Del", 1, 0)])
def test_many_go_at_once_and_one_undo_brings_them_back(app, space, key, left, archived):
    app.click_row("Memories", "Canteen")
    app.click_row("Memories", "Deploys", Qt.KeyboardModifier.ControlModifier)
    app.sees("2 memories selected")
    app.press(key)
    assert (len(texts(space)), len(texts(space, archived=True))) == (left, archived)
    assert editor(app).memory.title == "Invoices"
    app.click("Undo")
    assert len(app.rows("Memories")) == 3


def test_pinning_by_key_and_by_button(app, space):
    app.click_row("Memories", "Deploys")
    app.press("P")
    assert app.rows("Memories")[0] == "Deploys"
    app.click("Unpin")
    assert [memory.title for memory in space.memory.list() if memory.pinned] == ["Invoices"]


def test_an_archived_memory_is_restored_from_its_own_tab(app, space):
    app.click_row("Memories", "Canteen")
    app.click("Archive")
    assert "Canteen" not in space.brief().text
    app.click("Archived")
    assert app.rows("Archived memories") == ["Canteen"]
    app.click("Restore")
    app.sees("Nothing is archived")
    assert "Canteen" in texts(space)


def test_several_memories_stay_open_with_their_unsaved_text(app, space):
    start_editing(app, "Deploys", " One.")
    start_editing(app, "Canteen", " Two.")
    app.click_row("Memories", "Deploys")
    assert editor(app).text.text().endswith("One.")
    assert not app.window.close()
    app.sees("“Canteen”, “Deploys”")
    app.click("Save")
    wait_for(lambda: not app.window.isVisible())
    assert texts(space)["Deploys"].endswith("One.")
    assert texts(space)["Canteen"].endswith("Two.")


def test_outside_edits_reach_the_list_and_the_editor(app, space):
    app.click_row("Memories", "Deploys")
    file = space.path / editor(app).memory.path
    file.write_text(file.read_text().replace("Tuesdays", "Wednesdays"))
    (space.path / "memory" / "dropped.md").write_bytes(b"\xef\xbb\xbf# Dropped in\r\n\r\nText\r\n")
    wait_for(lambda: "Wednesdays" in editor(app).text.text())
    wait_for(lambda: "Dropped in" in app.rows("Memories"))
    app.sees("changed by another program")

    start_editing(app, "Dropped in", " more")
    app.press("Ctrl+S")
    assert (space.path / "memory" / "dropped.md").read_bytes().endswith(b"\r\n\r\nText more\r\n")
    assert editor(app).memory.title == "Dropped in"
    assert app.page.memories.list.current_key() == editor(app).memory.id


def test_keeping_both_gives_two_titles_and_says_so(app, space):
    start_editing(app, "Deploys", " At noon.")
    space.memory.edit(editor(app).memory.id, "Deploys go out on Mondays.")
    app.click("Keep both")
    app.sees("Yours is now a second memory, “Deploys (my version)”")
    assert {"Deploys", "Deploys (my version)"} <= set(app.rows("Memories"))


THEIRS, MINE = "Deploys go out on Mondays.", "Deploys go out on Tuesdays. At noon."


@pytest.mark.parametrize(
    ("choice", "expected"),
    [("Keep mine", {MINE}), ("Take theirs", {THEIRS}), ("Keep both", {MINE, THEIRS})],
)
def test_an_outside_edit_under_unsaved_text_keeps_both_until_settled(app, space, choice, expected):
    start_editing(app, "Deploys", " At noon.")
    file = space.path / editor(app).memory.path
    file.write_text(file.read_text().replace("Tuesdays", "Mondays"))
    app.sees("This file changed while you were editing")
    app.press("Ctrl+S")
    assert THEIRS in file.read_text()
    assert editor(app).text.text() == MINE
    assert editor(app).collision().diff.accepted() == {"": {0}}
    diff = editor(app).collision().diff
    wait_for(lambda: diff.visibleRegion().boundingRect().height() == diff.height())

    app.click(choice)
    assert {m.text for m in space.memory.list() if m.title.startswith("Deploys")} == expected
    assert not editor(app).is_unsaved()


def test_unsaved_text_outlives_the_deletion_of_its_file(app, space):
    start_editing(app, "Deploys", " At noon.")
    (space.path / editor(app).memory.path).unlink()
    app.click("Save mine")
    assert texts(space)["Deploys"] == MINE


def test_pinning_under_unsaved_text_is_no_conflict(app, space):
    start_editing(app, "Deploys", " At noon.")
    app.click("Pin")
    app.press("Ctrl+S")
    space.config.set("search.meaning", "off")
    (memory,) = space.memory.search("noon")
    assert memory.pinned


def test_a_secret_is_refused_by_kind_and_line_unless_it_is_a_false_alarm(app, space):
    token = github_token()
    start_editing(app, "Deploys", "")
    app.press("Return")
    app.type(f"Use {token}")
    app.press("Ctrl+S")
    app.sees("GitHub token on line 2")
    assert token not in app.words()
    assert token not in texts(space)["Deploys"]
    app.click("Not a secret")
    assert token in texts(space)["Deploys"]


def test_the_brief_names_what_did_not_fit(app, space):
    space.memory.add("word " * 3000, "Handbook", pin=True)
    app.click("What jobs get")
    wait_for(lambda: app.rows("Left out") == ["Handbook"])
    assert app.page.brief.text.text() == space.brief().text
    app.page.brief.budget.setFocus()
    app.press("Ctrl+A")
    app.type("20000")
    app.press("Return")
    app.sees("Everything fits")


def test_the_palette_finds_commands_and_memories(app):
    app.press("Ctrl+K")
    app.type("tuesd")
    app.press("Return")
    assert editor(app).memory.title == "Deploys"
    app.press("Ctrl+K")
    app.type("go activ")
    app.press("Return")
    assert app.page.title == "Activity"
