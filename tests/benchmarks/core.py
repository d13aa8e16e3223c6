"""Times opening, searching and saving: `python -m tests.benchmarks.core [COUNT...]`."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from spacekeeper import Space
from tests.benchmarks.corpus import write_memories

ROWS_IN_THE_WINDOW = 500
TYPED = ("release sign", "who approves the invoice", "alcor", "a", "e", "s", "t")


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def milliseconds(work, *arguments):
    return seconds(work, *arguments) * 1000


def longest_stall(work):
    """How long another thread, such as the window's, had to wait while `work` ran."""
    worker = threading.Thread(target=work)
    longest, last = 0.0, time.perf_counter()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    return longest * 1000


def show(name, times):
    print(f"  {name:<26} median {statistics.median(times):9.1f} ms   worst {max(times):9.1f} ms")


def python(*words):
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


def measure(root, count, per_folder):
    # Room is left for the memories that are added, as the largest space is full.
    files = write_memories(root / "memory", min(count, 99_900), per_folder=per_folder)
    paths = [file.relative_to(root).as_posix() for file in files[10 :: len(files) // 21]]
    show("first open", [milliseconds(lambda: Space.create(root).close())])
    search = ("-m", "spacekeeper", "memory", "search", "release invoice", "--space", root)
    show("python -c pass", [milliseconds(python, "-c", "pass") for _ in range(5)])
    show("cold command-line search", [milliseconds(python, *search) for _ in range(5)])
    with Space.open(root) as space:
        memory = space.memory
        as_typed = partial(memory.rows, limit=ROWS_IN_THE_WINDOW)
        keystrokes = [text[:end] for text in TYPED for end in range(1, len(text) + 1)]
        for name, queries in (("keystroke", keystrokes), ("one letter", "aeprst")):
            show(name, [milliseconds(as_typed, query) for query in queries])
        show("first save", [milliseconds(memory.edit, paths.pop(), "The first text.")])
        show("save", [milliseconds(memory.edit, path, "Another text.") for path in paths])
        show("add", [milliseconds(memory.add, f"Berth {n} is for ferries.") for n in range(20)])
        saves = [lambda path=path: memory.edit(path, "A third text.") for path in paths]
        show("longest stall in a save", list(map(longest_stall, saves)))
        show("MEMORY.md rebuilt", [milliseconds(space.tend)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", metavar="COUNT", nargs="*", type=int, default=[10_000])
    for count in parser.parse_args().counts:
        for layout, per_folder in (("flat", None), ("sharded", 1000)):
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["SPACEKEEPER_HOME"] = f"{scratch}/home"
                print(f"{count:,} memories, {layout}", flush=True)
                measure(Path(scratch, "space"), count, per_folder)


if __name__ == "__main__":
    main()
