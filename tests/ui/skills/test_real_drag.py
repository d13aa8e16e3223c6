"""A real drag between two programs, on an X server of the test's own."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.skills import make_source, skill_text
from tests.ui.driver import wait_for

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def start():
    with ExitStack() as running:

        def start(*command):
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            running.enter_context(process)
            running.callback(process.terminate)
            return process

        yield start


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=90).strip()


def test_a_folder_dragged_from_another_window_is_copied_in(start, space, tmp_path, monkeypatch):
    server = start("Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-noreset")
    monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    folder = make_source(tmp_path / "Mes compétences")
    start(sys.executable, "-m", "spacekeeper", "open", os.fspath(space.path))
    source = start(sys.executable, Path(__file__).with_name("drag_source.py"), folder)
    # The title names the space once that is open.
    window = xdotool("search", "--sync", "--onlyvisible", "--name", ". Spacekeeper$")
    handle = xdotool("search", "--sync", "--onlyvisible", "--name", "^Source$")

    xdotool("mousemove", "--window", handle, 50, 50, "mousedown", 1)
    assert source.stdout.readline() == "dragging\n"
    # As with a hand, the two programs agree on the drop while the pointer moves.
    for x in range(900, 600, -15):
        xdotool("mousemove", "--window", window, x, 400)
        time.sleep(0.1)
    xdotool("mouseup", 1)

    assert source.stdout.readline() == "CopyAction\n"
    wait_for((space.path / "skills/trip/SKILL.md").exists)
    space.refresh()
    assert space.skills.get("trip").source == str(folder)
    assert (folder / "SKILL.md").read_text() == skill_text("trip")
