"""The window says so when what is moved away or undone had been sent."""

import pytest

from tests.support.remotes import bare


@pytest.mark.parametrize("deed", ["move", "undo"])
def test_it_had_been_sent_already(launch, space, tmp_path, deed):
    space.memory.add("The ferry leaves at nine.")
    space.sync.set_remote(str(bare(tmp_path / "team.git")))
    space.sync.run()
    app = launch(space.path)
    app.view.go_to("Memory")
    app.settle()
    app.click_row("Memories", "The ferry leaves at nine")
    if deed == "move":
        app.press("M")
        app.click("Move")
    else:
        app.press("Ctrl+Z")
    app.sees("It had been sent already.")
    assert space.memory.list() == []
