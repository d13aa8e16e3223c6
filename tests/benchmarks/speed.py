"""Every speed target, on Linux: `python -m tests.benchmarks.speed [COUNT...] [--peer PROGRAM]`."""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import spacekeeper
from tests.benchmarks import peer, scale

PARTS = ("peer", "scale", "window")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--peer", type=Path, help="the basic-memory program")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    parts = [arguments.only] if arguments.only else PARTS
    compileall.compile_dir(Path(spacekeeper.__file__).parent, quiet=1)  # As installing does.
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        if "peer" in parts and arguments.peer:
            peer.compare(Path(scratch), arguments.peer.absolute())
        for count in arguments.counts if "window" in parts else ():
            subprocess.run([sys.executable, "-m", "tests.benchmarks.window", str(count)])
        if "scale" in parts:
            os.environ |= {"SPACEKEEPER_HOME": f"{scratch}/home", "SPACEKEEPER_PERSON": "Ana"}
            os.environ.pop("SPACEKEEPER_MODELS", None)
            scale.compare(Path(scratch), arguments.counts)


if __name__ == "__main__":
    main()
