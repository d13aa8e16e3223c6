import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from spacekeeper.ui.pages.room.page import PLACES
from spacekeeper.ui.widgets.text_editor import TextEditor
from tests.support.jobs import write
from tests.ui.driver import wait_for
from tests.ui.room_driver import click_link


@pytest.fixture
def app(launch, space):
    write(space, "docs/release.md", "# Release\n\nNever on a Friday.\nTag it first.\n")
    space.memory.add("Tags are signed.")
    space.threads.post(space.threads.new("Release").id, "See docs/release.md:3, not docs/no.md:1.")
    app = launch(space.path)
    app.click("Room")
    return app


def choose(app, key):
    tree = app.page.files.tree
    tree.reveal(key)
    place = tree.visualRect(tree.currentIndex()).center()
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    app.settle()


def editor(app):
    return wait_for(lambda: [e for e in app.shown(TextEditor) if e.text()])[0]


def test_the_spaces_files_are_edited_and_generated_ones_only_read(app, space):
    app.click("Files")
    choose(app, "docs/release.md")
    editor(app).setFocus()
    app.type("#")
    assert app.view.unsaved() == ["docs/release.md"]
    app.press("Ctrl+S")
    assert (space.path / "docs/release.md").read_text().startswith("## Release")
    choose(app, "memory/MEMORY.md")
    app.click("Text")
    assert editor(app).isReadOnly() and not app.has_button("Edit")
    app.click("New file…")
    app.fill("Path", "workflows/ship.md")
    app.click("Create")
    assert app.page.files.tree.current_key() == app.page.files.path == "workflows/ship.md"


def test_a_citation_opens_its_line_as_it_was_when_cited(app, space):
    space.documents.write("docs/release.md", "Any day will do.\n")
    space.documents.move("docs/release.md", "docs/shipping.md")
    click_link(app, "docs/no.md")
    assert app.has_button("Send")
    click_link(app, "docs/release.md:3")
    app.sees("Line 3, as it was when cited just now. It has changed since.")
    marked = [mark.cursor.selectedText() for mark in editor(app).extraSelections()]
    assert marked == ["Never on a Friday."]
    app.click("Open today’s file")
    assert editor(app).text() == "Any day will do.\n"


@pytest.mark.parametrize("title", [*PLACES][1:])
def test_every_place_on_the_rail_fits_a_small_window_and_esc_leaves_it(app, title):
    app.window.resize(1024, 640)
    QTest.mouseClick(app.page.rail.items[title], Qt.MouseButton.LeftButton)
    app.settle()
    assert app.has_button("Back to chat") and app.window.minimumSizeHint().width() <= 1024
    app.press("Esc")
    assert not app.has_button("Back to chat")
