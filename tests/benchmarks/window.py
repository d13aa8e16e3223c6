"""The real window on a large space: keystrokes, saves and stalls.

    python -m tests.benchmarks.window [MEMORIES]

Times run from the key press until the result is painted. A stall is the longest that the window's
event loop went without serving a 1 ms timer.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from spacekeeper import Space
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.ui import theme
from spacekeeper.ui.session.smoothness import Collector
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.window import Window
from tests.benchmarks.corpus import write_memories

TARGET, OUTSIDE_EDIT_TARGET = 0.050, 0.500
PATIENCE = 900
TRANSCRIPT = Path(__file__).parents[1] / "samples" / "transcripts" / "codex.jsonl"


class Bench:
    """Drives the window through Qt's own event loop, as the app runs it."""

    def __init__(self):
        self.app = QApplication.instance() or QApplication([])
        theme.install(self.app, "light")
        Collector(self.app)
        self.missed = []
        self._longest, self._last = 0.0, time.perf_counter()
        self._pulse = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._beat)
        self._pulse.start()

    def open(self, folder):
        self.window = Window(Preferences(), folder)
        self.window.show()
        self.until(lambda: self.window.view)
        self.rest()
        self.window.view.go_to("Memory")
        self.rest()

    def close(self):
        self.window.close()
        self.window.wait()

    def until(self, condition):
        loop, poll = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        deadline = time.perf_counter() + PATIENCE
        poll.timeout.connect(
            lambda: (condition() or time.perf_counter() > deadline) and loop.quit()
        )
        poll.start()
        loop.exec()
        poll.stop()
        assert time.perf_counter() < deadline, "it never happened"

    def rest(self, seconds=0.25):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end and self.window.view.session.tasks.is_idle())

    def press(self, keys):
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def timed(self, act, is_done):
        start = time.perf_counter()
        act()
        self.until(is_done)
        self.app.processEvents()
        return time.perf_counter() - start

    def stall(self, name, *steps):
        self._longest, self._last = 0.0, time.perf_counter()
        for step in steps:
            step()
            self.rest()
        self.report(f"stall: {name}", [self._longest])

    def report(self, name, times, target=TARGET):
        worst = max(times)
        typical = f"median {statistics.median(times) * 1000:5.1f} ms, " if len(times) > 1 else ""
        print(
            f"{name:44}{typical}worst {worst * 1000:5.1f} ms  ({worst / target:.2f} of the target)"
        )
        self.missed += [name] if worst > target else []

    def _beat(self):
        now = time.perf_counter()
        self._longest, self._last = max(self._longest, now - self._last), now


def keystrokes(bench, browser, queries):
    times = []
    for query in queries:
        bench.press("/")
        for letter in query:
            before = browser.list.keys()
            act = lambda letter=letter: QTest.keyClicks(browser.search, letter)  # noqa: E731
            times.append(bench.timed(act, lambda before=before: browser.list.keys() is not before))
            bench.rest(0.08)
        bench.press("Esc")
        bench.press("Esc")
        bench.rest()
    return times


def saves(bench, browser, count):
    times = []
    for _ in range(count):
        browser.list.set_current_key(browser.list.keys()[-1])
        bench.rest()
        editor = browser.open.current
        QTest.keyClicks(editor.text, "Note: ")
        times.append(
            bench.timed(lambda: bench.press("Ctrl+S"), lambda e=editor: not e.is_unsaved())
        )
        bench.rest()
    return times


def outside_edits(bench, browser, folder, space):
    times, file = [], folder / space.memory.get(browser.list.current_key()).path
    for number in range(10):
        text = f"{file.read_text()}\nSaved elsewhere {number}.\n"

        def is_shown(number=number):
            return f"elsewhere {number}." in browser.open.current.text.text()

        times.append(bench.timed(lambda text=text: file.write_text(text), is_shown))
        bench.rest(0.5)
    return times


def measure(bench, folder):
    view = bench.window.view
    browser, space = view.page.memories, view.session.space
    titles = [row.title for row in space.memory.rows()[:400:100]]
    files = [folder / row.path for row in space.memory.rows()[500:520]]
    bench.rest(2)
    typed, saved = [], []
    bench.stall(
        "searching", lambda: typed.extend(keystrokes(bench, browser, [t[:18] for t in titles]))
    )
    bench.report("keystroke to results", typed)
    bench.stall("saving", lambda: saved.extend(saves(bench, browser, 20)))
    bench.report("Ctrl+S to Saved", saved)

    edits = outside_edits(bench, browser, folder, space)
    bench.report("an outside edit to the screen", edits, OUTSIDE_EDIT_TARGET)

    def keys(*names):
        return [lambda name=name: bench.press(name) for name in names]

    def edit_outside():
        for file in files:
            file.write_text(file.read_text() + "\nEdited elsewhere.\n")

    browser.list.setFocus()
    bench.stall("moving through the list", *keys("End", "PgUp", "PgUp", "Home", "J", "J"))
    bench.stall("preview and history", *keys("Ctrl+E", "Ctrl+Shift+H", "Ctrl+E", "Esc"))
    bench.stall("pin, archive, undo", *keys("P", "Del", "Ctrl+Z", "Ctrl+Z"))
    bench.stall("a new memory", *keys("Ctrl+N", "Ctrl+W", "Esc"))
    bench.stall("20 outside edits", edit_outside, lambda: bench.rest(2))
    bench.stall("archiving all, and undoing that", *keys("Ctrl+A", "Del", "Ctrl+Z"))
    bench.stall(
        "reading a job",
        lambda: view.take_dropped([TRANSCRIPT]),
        lambda: bench.until(lambda: view.session.status.proposals),
    )
    places = [
        *((title,) for title in view.sidebar.items),
        ("Memory", "What jobs get"),
        ("Memory", "Settings"),
    ]
    bench.stall("every page", *(lambda place=place: view.go_to(*place) for place in places))
    bench.stall("applying a proposal", lambda: view.go_to("Inbox"), *keys("A"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", nargs="?", type=int, default=10_000)
    count = parser.parse_args().memories
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("SPACEKEEPER_MODELS", str(Path(__file__).parents[2] / ".cache/models"))
    # The process that encodes the memories ends only once their folder is gone.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ |= {"SPACEKEEPER_HOME": f"{scratch}/home", "SPACEKEEPER_PERSON": "Ana"}
        folder = Path(scratch, "space")
        write_memories(folder / "memory", min(count, 99_900), per_folder=1000)
        with Space.create(folder) as space:
            space.model.set(ModelChoice("builtin"))
        bench = Bench()
        bench.open(folder)
        print(f"{count:,} memories")
        measure(bench, folder)
        bench.close()
    sys.exit(f"Over the target: {'; '.join(bench.missed)}" if bench.missed else 0)


if __name__ == "__main__":
    main()
