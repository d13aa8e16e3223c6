"""Syncing one change against plain git: `python -m tests.benchmarks.syncing [MEMORIES]`.

In each round one side has a change to take in and one to send. Our time is that of the command
`sync`, less that of a command which only opens the space.
"""

import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from spacekeeper import Space
from tests.benchmarks.core import milliseconds
from tests.benchmarks.corpus import write_memories
from tests.support.doors import Cli
from tests.support.remotes import bare, git

ROUNDS = 9


def commit(folder, name):
    (folder / "memory" / f"{name}.md").write_text(f"A fact called {name}.\n")
    git(folder, "add", "memory")
    git(folder, "commit", "-qm", name)


def pull_and_push(folder):
    git(folder, "pull", "-q", "--rebase")
    git(folder, "push", "-q")


def main(count=10_000):
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        os.environ["SPACEKEEPER_HOME"] = str(scratch / "home")
        write_memories(scratch / "a/memory", count, per_folder=1000)
        remote, plain = bare(scratch / "ours.git"), scratch / "plain.git"
        with Space.create(scratch / "a") as other:
            other.sync.set_remote(str(remote))
            other.sync.run()
            Space.clone(str(remote), scratch / "b").close()
            git(scratch, "clone", "-q", "--bare", remote, plain)
            for name in ("c", "d"):
                git(scratch, "clone", "-q", "-b", "space", plain, name)
            cli = Cli(scratch / "b", (sys.executable, "-m", "spacekeeper"))
            times = defaultdict(list)
            for number in range(ROUNDS):
                other.memory.add(f"Theirs, number {number}.")
                other.sync.run()
                cli("memory", "add", f"Ours, number {number}.")
                times["start"].append(milliseconds(cli, "remote", "show"))
                times["sync"].append(milliseconds(cli, "sync"))
                commit(scratch / "c", f"theirs-{number}")
                pull_and_push(scratch / "c")
                commit(scratch / "d", f"ours-{number}")
                times["git"].append(milliseconds(pull_and_push, scratch / "d"))
    start, sync, floor = (statistics.median(times[name]) for name in ("start", "sync", "git"))
    print(f"{count:,} memories: sync {sync:.0f} ms, of which start-up {start:.0f} ms")
    print(f"git pull and push {floor:.0f} ms: {(sync - start) / floor:.2f} times (at most 3)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
