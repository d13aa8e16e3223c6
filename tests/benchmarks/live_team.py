"""A team in which nobody presses Sync: `python -m tests.benchmarks.live_team [MEMBERS [MEMORIES]]`.

Each member is a process with a home of its own, which runs the window's duty on its schedule and
makes 100 changes in bursts. The real background processes send them. Then one member's window is
left idle, and its time on the processor is counted with that of every program it starts.
"""

import hashlib
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

from spacekeeper import Space
from spacekeeper.services.sync.pace import FETCH_EVERY
from tests.benchmarks.corpus import write_memories
from tests.support.clones.machine import MARKER, markers
from tests.support.remotes import end_background_syncs, tracked

BURSTS, BURST, PAUSE = 10, 10, (15, 45)
SETTLING, IDLE, STEP, LONGEST_WAIT = 90, 300, 30, 1200


def move_in(scratch, number):
    os.environ["SPACEKEEPER_HOME"] = str(scratch / f"{number}" / "home")
    os.environ["SPACEKEEPER_PERSON"] = f"Member {number}"
    return scratch / f"{number}" / "space"


def change(space, mark, chance, own):
    kind = chance.choice(("memory", "memory", "task", "event", "edit"))
    if kind == "task":
        space.board.add(f"Check {mark}")
    elif kind == "event":
        space.knowledge.event(f"Counted {mark}")
    elif kind == "edit" and own:
        memory = space.memory.get(chance.choice(own))
        space.memory.edit(memory.id, f"{memory.text} Also {mark}.")
    else:
        own.append(space.memory.add(f"The berth has {mark}.", f"Berth {mark}").id)


def member(scratch, number, members):
    """Answers with when it made each change, when it saw each, and how it ended."""
    chance, made, seen, own = random.Random(number), {}, {}, []
    failures, stop = [], threading.Event()

    def note(update):
        files = (space.path / path for path in update.paths)
        for mark in markers(*(file.read_bytes() for file in files if file.is_file())):
            seen.setdefault(mark, time.time())

    def keep_up():
        while not stop.wait(FETCH_EVERY):
            space.refresh(["tasks.md"])  # In place of the window's watcher.
            space.sync.automatic.keep_up()
            failures.extend(filter(None, [space.sync.status().error]))

    with Space.open(move_in(scratch, number)) as space:
        space.listen(note)
        time.sleep(chance.uniform(0, FETCH_EVERY))
        (duty := threading.Thread(target=keep_up)).start()
        for burst in range(BURSTS):
            for step in range(BURST):
                mark = f"mark{(number * BURSTS + burst) * BURST + step}z"
                change(space, mark, chance, own)
                made[mark] = time.time()
            time.sleep(chance.uniform(*PAUSE))
        deadline = time.monotonic() + LONGEST_WAIT
        while len(seen) < members * BURSTS * BURST and time.monotonic() < deadline:
            time.sleep(1)
        time.sleep(2 * FETCH_EVERY)
        stop.set()
        duty.join()
        space.refresh()
        files = tracked(space)
        digest = hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()
        present = set(MARKER.findall(b"\n".join(files.values()).decode()))
        return made, seen, present, digest, len(space.inbox.list()), failures


def idle_window(scratch):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from spacekeeper.ui import theme
    from spacekeeper.ui.session.smoothness import Collector
    from spacekeeper.ui.shell.preferences import Preferences
    from spacekeeper.ui.shell.window import Window

    folder, app, spent = move_in(scratch, 0), QApplication([]), []
    theme.install(app, "light")
    window = Window(Preferences.load(), folder)
    window.show()
    opened = time.monotonic()
    Collector(app)

    def once_at_rest():
        """A minute after it opens, the window packs history, once."""
        if not window.view.session.tasks.is_idle():
            QTimer.singleShot(1000, once_at_rest)
            return
        print(f"At rest after {time.monotonic() - opened:.0f} s", flush=True)
        look()

    def look():
        spent.append(sum(os.times()[:4]))
        QTimer.singleShot(STEP * 1000, look) if len(spent) <= IDLE // STEP else app.exit()

    QTimer.singleShot(SETTLING * 1000, once_at_rest)
    app.exec()
    status = window.view.session.space.sync.status()
    window.close()
    window.wait()
    print(f"Milliseconds in each {STEP} s:", *(round((b - a) * 1000) for a, b in pairwise(spent)))
    return (spent[-1] - spent[0]) / IDLE, status.word


def main(members=10, memories=10_000):
    os.environ.pop("SPACEKEEPER_SYNC", None)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        write_memories(move_in(scratch, 0) / "memory", memories, per_folder=1000)
        with Space.create(move_in(scratch, 0)) as first:
            remote = first.sync.set_remote(str(scratch / "drive")).url
            first.sync.run()
        for number in range(1, members):
            Space.clone(remote, move_in(scratch, number)).close()
        try:
            with ProcessPoolExecutor(members, multiprocessing.get_context("spawn")) as pool:
                running = [pool.submit(member, scratch, n, members) for n in range(members)]
                report([each.result() for each in running], memories)
            share, word = idle_window(scratch)
        finally:
            end_background_syncs(scratch)
    print(f"Idle window ({word}): {share:.2%} of a core over {IDLE} s (under 0.5%)")


def report(results, memories):
    all_made, all_seen, present, digests, conflicts, failures = zip(*results, strict=True)
    made = {mark: when for each in all_made for mark, when in each.items()}
    delays = [seen[m] - made[m] for seen in all_seen for m in seen if seen[m] > made[m]]
    lost = made.keys() - set.intersection(*present)
    print(f"{len(results)} members, {len(made):,} changes, {memories:,} memories")
    print(f"Lost: {len(lost)}. Different end states: {len(set(digests))}. Inbox: {max(conflicts)}")
    print(f"To a colleague: median {statistics.median(delays):.0f} s, worst {max(delays):.0f} s")
    print(f"Failures seen: {sum(map(len, failures))}", *set().union(*failures), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
