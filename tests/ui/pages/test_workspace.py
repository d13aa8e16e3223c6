"""The source workspace, moving between spaces, and moving things between them."""

import pytest
from PySide6.QtWidgets import QComboBox

from spacekeeper import Space
from tests.ui.driver import wait_for


@pytest.fixture
def garden(tmp_path):
    with Space.create(tmp_path / "elsewhere" / "Garden") as opened:
        yield opened


def save(app, path, words):
    app.page.reveal(path)
    app.settle()
    app.page.files.open.current.setFocus()
    app.press("Ctrl+A")
    app.type(words)
    app.press("Ctrl+S")


def test_the_roots_and_every_space_are_edited_searched_and_restored(garden, app, space):
    app.click("Files")
    wait_for(lambda: {"Agent", "garden", "SPACE.md", "User", "USER.md"} <= {*app.rows("Files")})
    save(app, "Spaces/garden/SPACE.md", "We grow ferns.")
    assert (garden.path / "SPACE.md").read_text() == "We grow ferns."
    for words in ("I like tables.", "I like prose."):
        save(app, "User/USER.md", words)
    app.click("History")
    app.click_row("Revisions", "Added USER.md")
    app.click("Restore")
    space.refresh()
    assert "I like tables." in space.brief().text
    app.fill("Search", "ferns")
    assert app.rows("Files") == ["Spaces", "garden", "SPACE.md"]


def test_a_memory_and_a_proposal_move_out_of_the_teams_space(garden, launch, space, agent):
    space.memory.add("I prefer short answers.")
    agent.memory.add("Ferns like shade.")
    app = launch(space.path)
    app.click("Move to another place…")
    app.front.findChild(QComboBox).set_value(str(garden.path))
    app.click("Move")
    app.sees("Nothing to review")
    app.click("Memory")
    app.press("M")
    app.click("Move")
    wait_for(lambda: not space.memory.count())
    app.press("Ctrl+K")
    app.type("short answers")
    app.press("Return")
    wait_for(lambda: app.rows("Memories") == ["I prefer short answers"])
    assert len(space.memories_in("User").list()) == 1

    app.press("Ctrl+Shift+O")
    app.type("gar")
    app.press("Return")
    wait_for(lambda: app.view and app.view.session.space.path == garden.path)
    app.click("Review")
    assert app.rows("Proposals") == ["Ferns like shade"]
