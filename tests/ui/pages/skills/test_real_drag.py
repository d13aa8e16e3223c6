"""A real drag between two programs, on an X server of the test's own."""

import os
import sys
import time
from pathlib import Path

from tests.support.skills import make_source, skill_text
from tests.ui.driver import wait_for


def test_a_folder_dragged_from_another_window_is_copied_in(desktop, space, tmp_path):
    folder = make_source(tmp_path / "Mes compétences")
    desktop.start(sys.executable, "-m", "spacekeeper", "open", os.fspath(space.path))
    source = desktop.start(sys.executable, Path(__file__).with_name("drag_source.py"), folder)
    # The title names the space once that is open.
    window = desktop.window(". Spacekeeper$")
    handle = desktop.window("^Source$")

    desktop.xdotool("mousemove", "--window", handle, 50, 50, "mousedown", 1)
    assert source.stdout.readline() == "dragging\n"
    # As with a hand, the two programs agree on the drop while the pointer moves.
    for x in range(900, 600, -15):
        desktop.xdotool("mousemove", "--window", window, x, 400)
        time.sleep(0.1)
    desktop.xdotool("mouseup", 1)

    assert source.stdout.readline() == "CopyAction\n"
    wait_for((space.path / "skills/trip/SKILL.md").exists)
    space.refresh()
    assert space.skills.get("trip").source == str(folder)
    assert (folder / "SKILL.md").read_text() == skill_text("trip")
