"""The real window with a long log: `python -m tests.benchmarks.activity [LINES]`.

The commits are ours in form, written with `git fast-import`, as the write path would take long.
"""

import os
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from spacekeeper import Space
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.commit_message import CommitMessage, render, revision_of
from tests.benchmarks.window import Bench

ACTORS = (Actor("person", "Ana", "ana"), Actor.agent("scout"), Actor("supervisor"))


def write_history(folder, count):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    start, stream = datetime.now(UTC), []
    for number in range(count):
        actor, moment = ACTORS[number % 3], start + timedelta(microseconds=number)
        change = Change(actor, ("file.edit", "task.set")[number % 2], f"Counted {number}", ())
        who = f"{actor} <{actor.kind}@spacekeeper.invalid> {int(moment.timestamp())} +0000"
        message = render(CommitMessage(revision_of(change, moment, ""), {}))
        stream.append(f"commit refs/heads/space\ncommitter {who}\n{data(message)}")
        stream.append("from refs/heads/space^0\n" * (number == 0))
        stream.append(f"M 644 inline docs/count.md\n{data(str(number))}")
    command = ["git", f"--git-dir={folder}/.space/history", "fast-import", "--quiet"]
    subprocess.run(command, input="".join(stream).encode(), check=True)


def main(count=100_000):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"SPACEKEEPER_HOME": f"{scratch}/home", "SPACEKEEPER_PERSON": "Ana"}
        Space.create(folder := Path(scratch, "space")).close()
        write_history(folder, count)
        Space.open(folder).close()
        print(f"{len((folder / 'events.log').read_bytes().splitlines()):,} lines")
        bench = Bench()
        bench.open(folder)
        bench.rest(2)
        view = bench.window.view
        bench.stall("opening Activity", partial(view.go_to, "Activity"))
        assert len(view.page.history.list.keys()) > count
        keys = ("End", "PgUp", "Home", "J")
        bench.stall("moving through it", *(partial(bench.press, key) for key in keys))
        filters = (partial(view.page.kind.set_value, kind) for kind in ("task", ""))
        bench.stall("filtering", *filters)
        bench.stall("a new line", partial(view.session.space.memory.add, "One more."))
        bench.close()
    sys.exit(f"Missed: {'; '.join(bench.missed)}" if bench.missed else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
