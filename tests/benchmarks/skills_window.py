"""The real window with many skills: installing, scrolling, searching, opening and reviewing.

    python -m tests.benchmarks.skills_window [SKILLS]

A stall is the longest that the window's event loop went without serving a 1 ms timer.
"""

import argparse
import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtGui import QPixmapCache
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from spacekeeper import Space
from tests.benchmarks.window import TARGET, Bench
from tests.support.doors import Cli
from tests.support.skills import make_source, skill_text

SCRIPT = "".join(f'def leg_{n}(hours: int):\n    return f"{{hours * {n}}}"\n\n' for n in range(200))


def write_sources(folder, count):
    chance = random.Random(1)
    for number in range(count):
        words = " ".join(f"stop{chance.randrange(2000)}" for _ in range(25))
        about = f"Plans a route by {words}.\ntags: [line {number % 20}]"
        files = {"SKILL.md": skill_text(f"route-{number}", about)}
        make_source(folder, f"route-{number}", files | {"run.sh": f"#!/bin/sh\necho {number}\n"})
    notes = {f"notes/{number}.md": f"Stop {number}.\n" for number in range(1000)}
    make_source(folder, "atlas", {"plan.py": SCRIPT, **notes})


def measure(bench, sources, count):
    view = bench.window.view
    space = view.session.space

    def keys(*names):
        return [partial(bench.press, name) for name in names]

    def scroll():
        bar = page.gallery.panes()[0].verticalScrollBar()
        bench.until(lambda: bar.setValue(bar.value() + 120) or bar.value() == bar.maximum())

    def pick(choice, *values):
        def choose(value):
            choice.set_value(value)
            choice.activated.emit(choice.currentIndex())

        return [partial(choose, value) for value in values]

    def install():
        view.take_dropped([sources])
        bench.until(QApplication.activeModalWidget)
        bench.rest()
        QApplication.activeModalWidget().buttons[-1].click()
        bench.until(lambda: len(page.gallery.grid.items) > count)

    bench.rest(2)
    bench.stall("the empty page", partial(view.go_to, "Skills"))
    page = view.pages["Skills"]
    bench.stall("installing", install)
    view.go_to("Memory")
    space.skills.evolve("atlas", True)
    bench.rest()
    QPixmapCache.clear()
    bench.stall("opening the page", partial(view.go_to, "Skills"))
    bench.stall("scrolling to the end", scroll)
    typing = [partial(QTest.keyClicks, page.gallery.search, letter) for letter in "route-12"]
    bench.stall("searching", *typing, page.gallery.search.clear)
    gallery = page.gallery
    bench.stall("filtering", *pick(gallery.filter, "never_used", "overlaps", "off", ""))
    bench.stall("sorting", *pick(gallery.order, "cost", "use", ""))
    bench.stall("the list, in groups", *pick(gallery.groups, "source", "tag"))
    bench.stall("scrolling the list", scroll)
    bench.stall("searching the list", *typing, gallery.search.clear)
    bench.stall("selecting all", gallery.list().selectAll, partial(gallery.views.set_current, 0))
    bench.window.activateWindow()
    page.gallery.grid.setFocus()
    bench.stall("switch, remove, undo", *keys("End", "Space", "Del", "Ctrl+Z", "Home"))
    bench.stall("opening a skill of 1,000 files", partial(page.open_skill, "atlas"))
    files = page.opened.files()
    bench.stall("a folder of 1,000 files", partial(files.tree.toggle, "notes/"))
    bench.stall("the first script", partial(files.show_file, "plan.py"), partial(bench.rest, 1))
    for number, tab in enumerate(("Preview", "History", "Review"), 2):
        bench.stall(f"the {tab} tab", *keys(f"Alt+{number}"))
    text = skill_text("atlas").replace("Step 2.", "Book.").replace("Step 18.", "Pay.")
    propose = partial(Cli(space.path), "skill", "write", "atlas", "SKILL.md", text)
    view.session.tasks.run("slow", view, partial(propose, agent="codex"))
    bench.until(lambda: view.session.status.proposals)
    bench.stall("applying one hunk", *keys("Alt+5", "N", "Space", "A"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skills", nargs="?", type=int, default=1000)
    count = parser.parse_args().skills
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"SPACEKEEPER_HOME": f"{scratch}/home", "SPACEKEEPER_PERSON": "Ana"}
        folder, sources = Path(scratch, "space"), Path(scratch, "sources")
        write_sources(sources, count)
        Space.create(folder).close()
        bench = Bench()
        bench.open(folder)
        print(f"{count:,} skills")
        measure(bench, sources, count)
        bench.close()
    sys.exit(f"Over {TARGET * 1000:.0f} ms: {'; '.join(bench.missed)}" if bench.missed else 0)


if __name__ == "__main__":
    main()
