"""Times installing many small skills against git: `python -m tests.benchmarks.skills_install`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.skills import make_source

SPACEKEEPER = (sys.executable, "-m", "spacekeeper")


def timed(folder, *commands):
    """The seconds that the commands took, and what the last one printed."""
    start = time.perf_counter()
    for command in commands:
        done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start, done.stdout


def measure(folder, count):
    source, plain, space = (folder / name for name in ("source", "plain", "space"))
    for number in range(count):
        files = {
            "scripts/run.sh": f"#!/bin/sh\necho {number}\n",
            "references/notes.md": f"# Notes\n\nRoute {number} leaves at noon.\n",
        }
        make_source(source, f"route-{number}", files)
    timed(folder, ["git", "init", plain], [*SPACEKEEPER, "init", space])
    # The secret scanner compiles its rules once for each user, which is no part of an install.
    timed(
        folder, [sys.executable, "-c", "import spacekeeper.store.secrets.scanner as s; s.warm_up()"]
    )
    commit = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-qm", "All"]
    baseline, _ = timed(plain, ["cp", "-r", source, "skills"], ["git", "add", "."], commit)
    install, answer = timed(space, [*SPACEKEEPER, "skill", "install", source, "--json"])
    listing, _ = timed(space, [*SPACEKEEPER, "skill", "list", "--json"])
    limit = max(5 * baseline, 10)
    print(f"cp and git {baseline:.2f} s, install {install:.2f} s (limit {limit:.1f} s)")
    print(f"skill list {listing:.2f} s")
    return install < limit and len(json.loads(answer)["installed"]) == count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SPACEKEEPER_HOME=f"{folder}/home", SPACEKEEPER_PERSON="Ana")
        sys.exit(0 if measure(Path(folder), parser.parse_args().count) else 1)


if __name__ == "__main__":
    main()
