"""Times the hooks against plain Python: `python -m tests.benchmarks.hooks [COUNT]`."""

import argparse
import compileall
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import spacekeeper
from spacekeeper import Space
from tests.benchmarks.core import milliseconds
from tests.benchmarks.corpus import write_memories
from tests.support.connected import hook_command, wait_for_worker, workers

STAT_ALL = """
import os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        os.stat(os.path.join(folder, name))
"""
TRANSCRIPT = Path(__file__).parents[1] / "samples" / "transcripts" / "claude-code.jsonl"
# Each hook, what it is compared with, and the most that it may take of that.
TARGETS = (
    ("start hook", "stat every file", 3),
    ("start hook after a change", "stat every file", 3),
    ("end hook", "python -c pass", 5),
    ("tool hook", "python -c pass", None),
)


def measure(space, project, rounds):
    def hook(event):
        return shlex.split(hook_command(project, "claude-code", event))

    payload = {"session_id": "s", "transcript_path": str(TRANSCRIPT), "tool_name": "Bash"}
    payload |= {"tool_input": {"command": "git status && make test"}}
    run = partial(
        subprocess.run, input=json.dumps(payload).encode(), capture_output=True, check=True
    )
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "stat every file": [sys.executable, "-c", STAT_ALL, space.path / "memory"],
        "tool hook": hook("PreToolUse"),
        "start hook after a change": hook("SessionStart"),
        "start hook": hook("SessionStart"),
        "end hook": hook("SessionEnd"),
    }
    assert b"Memory index" in run(hook("SessionStart")).stdout
    times = defaultdict(list)
    for number in range(rounds):
        space.memory.add(f"Berth {number} is for ferries.")
        for name, command in commands.items():
            wait_for_worker()
            times[name].append(milliseconds(run, command))
    return {name: statistics.median(found) for name, found in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", metavar="COUNT", nargs="?", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    # As any installed copy is, even where the environment tells Python to write no bytecode.
    compileall.compile_dir(Path(spacekeeper.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, USERPROFILE=scratch, SPACEKEEPER_HOME=f"{scratch}/data")
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        (project := Path(scratch, "project")).mkdir()
        write_memories(Path(scratch, "space", "memory"), arguments.count)
        with Space.create(Path(scratch, "space")) as space:
            space.connections.connect("claude-code", project)
            medians = measure(space, project, arguments.rounds)
            wait_for_worker()
        print(f"{arguments.count:,} memories, medians of {arguments.rounds}")
        for name, base, most in TARGETS:
            ratio, target = medians[name] / medians[base], f" (at most {most})" if most else ""
            versus = f"{ratio:.1f} × {base}, {medians[base]:.0f} ms"
            print(f"  {name:<26}{medians[name]:6.0f} ms  {versus}{target}")
        print(f"  workers left: {len(workers())}")


if __name__ == "__main__":
    main()
