"""Taking in and reading a backlog: `python -m tests.benchmarks.backlog FOLDER [--against PROGRAM]`.

FOLDER holds Claude Code transcripts. Each program runs `learn --earlier` on them with the built-in
reader, in a new space. `SPACEKEEPER_MODELS` saves downloading its model.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

FOLDER_FIELD = re.compile(rb'"cwd": ?"(?:[^"\\]|\\.)*"')
OUTSIDE_SETTINGS = ("CLAUDE", "CODEX", "GEMINI", "OPENCODE", "XDG_", "SPACEKEEPER_")


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def lay_out(transcripts, home):
    """As Claude Code would have saved them of one project."""
    project = home / "project"
    project.mkdir()
    saved = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
    saved.mkdir(parents=True)
    field = f'"cwd":{json.dumps(str(project))}'.encode()
    for path in transcripts:
        (saved / path.name).write_bytes(FOLDER_FIELD.sub(lambda _: field, path.read_bytes()))
    return project


def measure(command, environment):
    """Its answer, and what it cost with all the processes that it started."""
    with tempfile.TemporaryFile() as output:
        before, began, peak = os.times(), time.perf_counter(), 0
        process = psutil.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in tree))
            time.sleep(0.05)
        wall, after = time.perf_counter() - began, os.times()
        output.seek(0)
        answer = json.load(output)
    if process.returncode:
        sys.exit(f"{command[0]} failed: {answer}")
    cpu = sum(after[2:4]) - sum(before[2:4])
    return answer, Cost(wall, cpu, peak / 1e6)


def run(program, home, project, name):
    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(OUTSIDE_SETTINGS) or key == "SPACEKEEPER_MODELS"
    }
    environment |= {
        "HOME": str(home),
        "USERPROFILE": str(home),
        "SPACEKEEPER_HOME": str(home / f"{name}-data"),
        "SPACEKEEPER_SPACE": str(space := home / f"{name}-space"),
    }
    for words in (["init", space], ["model", "set", "builtin"]):
        measure([program, "--json", *words], environment)
    answer, cost = measure([program, "--json", "learn", "--earlier", project, "--yes"], environment)
    print(
        f"{program}: {len(answer['jobs'])} jobs, {len(answer['proposals'])} proposals, "
        f"{cost.wall:.1f} s, {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB"
    )
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path, help="another spacekeeper program")
    parser.add_argument("--jobs", type=int, default=100)
    arguments = parser.parse_args()
    transcripts = sorted(arguments.folder.glob("*.jsonl"))[: arguments.jobs]
    print(f"{sum(path.stat().st_size for path in transcripts) / 1e6:.0f} MB of transcripts")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        project = lay_out(transcripts, home)
        ours = run(Path(sys.executable).with_name("spacekeeper"), home, project, "ours")
        if arguments.against:
            theirs = run(arguments.against.absolute(), home, project, "theirs")
            print(
                f"{theirs.wall / ours.wall:.1f} times as fast; by CPU, {theirs.cpu / ours.cpu:.1f}"
            )


if __name__ == "__main__":
    main()
