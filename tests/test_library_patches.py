"""Each change that we make to another library's insides must still take."""

import builtins
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
def test_watchdog_still_holds_events_back_by_the_delay_that_we_shorten():
    code = (
        "from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper as G;"
        "import inspect; before = G.delay; import spacekeeper.store.core.watcher;"
        "assert G.delay < before and 'self.delay' in inspect.getsource(G)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_mcp_command_leaves_the_models_of_the_sdk_unbuilt(space):
    code = (
        "import atexit, os, sys; from spacekeeper.__main__ import main;"
        "built = lambda: sys.modules['mcp.types'].CreateMessageRequest.__pydantic_complete__;"
        "atexit.register(lambda: os._exit(3 if built() else 4)); main()"
    )
    words = [sys.executable, "-c", code, "mcp", "--space", space.path]
    assert subprocess.run(words, stdin=subprocess.DEVNULL).returncode == 4


def test_pyside_does_not_watch_our_imports():
    import spacekeeper.ui  # noqa: F401

    assert "feature" not in builtins.__import__.__name__


def test_argparse_takes_a_query_or_front_matter_that_starts_with_dashes(cli):
    cli("memory", "add", "---\nname: Flags\n---\nNever pass --force to it.")
    assert len(cli("memory", "search", "--force")) == 1
