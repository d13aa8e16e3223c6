"""The real window with a full board: opening, scrolling, searching and moving tasks.

    python -m tests.benchmarks.board [TASKS]

A stall is the longest that the window's event loop went without serving a 1 ms timer.
"""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtTest import QTest

from spacekeeper import Space
from tests.benchmarks.window import TARGET, Bench


def board_text(count):
    def line(n, owner):
        box, end = ("x", "; done 2026-03-06") if n % 3 == 0 else (" ", "")
        fields = f"source: person:Ana; added 2026-03-04; assignee: {owner}{end}"
        return f"- [{box}] `task-20260304-{n}` Check the moorings at berth {n} ({fields})\n"

    for_agents = "".join(line(n, "scout") for n in range(count // 4))
    for_people = "".join(line(n, "Ana") for n in range(count // 4, count))
    return f"# Tasks\n\n## Agent-owned\n\n{for_agents}\n## Human-owned\n\n{for_people}"


def measure(bench):
    view = bench.window.view
    view.go_to("Room")
    bench.rest(2)
    bench.stall("opening the Board", partial(view.go_to, "Room", "Board"))
    page = view.page.shown
    cards = page.columns["open"].list
    bar = cards.verticalScrollBar()
    assert cards.keys()

    def scroll():
        bench.until(lambda: bar.setValue(bar.value() + 600) or bar.value() == bar.maximum())

    bench.stall("scrolling to the end", scroll)
    typing = [partial(QTest.keyClicks, page.search, letter) for letter in "berth 12"]
    bench.stall("searching", *typing, page.search.clear)
    bench.window.activateWindow()
    cards.setFocus()
    keys = ("End", "Shift+Right", "Space", "Ctrl+Z", "Left", "Del")
    bench.stall("moving, finishing, undoing", *(partial(bench.press, key) for key in keys))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="?", type=int, default=2000)
    count = parser.parse_args().tasks
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"SPACEKEEPER_HOME": f"{scratch}/home", "SPACEKEEPER_PERSON": "Ana"}
        folder = Path(scratch, "space")
        with Space.create(folder) as space:
            space.profiles.add("scout", command="cat")
            (folder / "tasks.md").write_text(board_text(count))
        bench = Bench()
        bench.open(folder)
        print(f"{count:,} tasks")
        measure(bench)
        bench.close()
    sys.exit(f"Over {TARGET * 1000:.0f} ms: {'; '.join(bench.missed)}" if bench.missed else 0)


if __name__ == "__main__":
    main()
