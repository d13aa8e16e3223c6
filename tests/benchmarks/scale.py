"""Opening, writing, launching and idling, as a space grows."""

import json
import subprocess
import sys
import time
from statistics import median

from spacekeeper import Space
from tests.benchmarks.core import seconds
from tests.benchmarks.corpus import write_memories

_REPORT = """
def report(**more):
    import json, os, time
    peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
    print(json.dumps({"at": time.time(), "megabytes": int(peak.split()[1]) / 1000} | more))
    sys.stdout.flush()
    os._exit(0)
"""
OPEN = """
from spacekeeper import Space
open_it = Space.open if sys.argv[2:] else Space.create
assert open_it(sys.argv[1]).memory.search("release")
report()
"""
EMPTY_WINDOW = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
app, window = QApplication([]), QMainWindow()
window.resize(1280, 800)
window.show()
QTimer.singleShot(0, lambda: (window.repaint(), report()))
app.exec()
"""
# The app's own start, with a look every few milliseconds at whether Home is up. From there it goes
# to the list of memories.
LAUNCH = """
import time
import spacekeeper.ui
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from spacekeeper.__main__ import main

def look():
    views = (getattr(window, "view", None) for window in QApplication.topLevelWidgets())
    view = next(filter(None, views), None)
    if view and list(view.pages) == ["Home"]:
        view.repaint()
        home.append(time.time())
        view.go_to("Memory")
    if not (view and (page := view.pages.get("Memory")) and page.memories.list.keys()):
        QTimer.singleShot(5, look)
    elif is_idling:
        QTimer.singleShot(15_000, lambda: idle(time.process_time()))
    else:
        view.repaint()
        report(home=home[0])

def idle(before):
    QTimer.singleShot(30_000, lambda: report(share=(time.process_time() - before) / 30))

home, is_idling, sys.argv[2:], run = [], sys.argv[2:], [], QApplication.exec
QApplication.exec = lambda *_: (look(), run())
main()
"""


def run(script, *arguments):
    start = time.time()
    command = [sys.executable, "-c", f"import sys\n{_REPORT}{script}", *map(str, arguments)]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return found | {"seconds": found["at"] - start, "to home": found.get("home", start) - start}


def typical(*what):
    return sorted((run(*what) for _ in range(5)), key=lambda found: found["seconds"])[2]


def one_write(folder):
    with Space.open(folder) as space:
        texts = (f"Berth {number} is for ferries." for number in range(30))
        return median(seconds(space.memory.add, text) for text in texts)


def measure(folder, count):
    # In subfolders, as the app lays them out, and with room left for what is written.
    write_memories(folder / "memory", min(count, 99_900), per_folder=1000)
    first = run(OPEN, folder)
    with Space.open(folder) as space:
        space.config.set("search.meaning", "off")
    again = typical(OPEN, folder, "again")
    # In turns, as the machine's speed drifts.
    pairs = [(run(EMPTY_WINDOW)["seconds"], run(LAUNCH, folder)) for _ in range(11)]
    launches = [launch for _, launch in pairs]
    return {
        "first open, seconds": first["seconds"],
        "first open, MB": first["megabytes"],
        "open, seconds": again["seconds"],
        "open, MB": again["megabytes"],
        "one write, ms": one_write(folder) * 1000,
        "launch, seconds": median(launch["to home"] for launch in launches),
        "launch, in empty windows": median(launch["to home"] / empty for empty, launch in pairs),
        "to the list, seconds": median(launch["seconds"] for launch in launches),
        "to the list, in empty windows": median(each["seconds"] / empty for empty, each in pairs),
        "launch, MB": median(launch["megabytes"] for launch in launches),
        "idle, % of a core": run(LAUNCH, folder, "idle")["share"] * 100,
    }


def compare(scratch, counts):
    before = {}
    for count in counts:
        print(f"{count:,} memories")
        figures = measure(scratch / str(count), count)
        for name, figure in figures.items():
            growth = f"{figure / before[name]:7.1f} times the last" if before.get(name) else ""
            print(f"  {name:30}{figure:9.2f}{growth}", flush=True)
        before = figures
