"""Times the hooks against plain Python: `python -m tests.benchmarks.hooks [COUNT]`."""

import argparse
import compileall
import json
import os
import shlex
import shutil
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
    ("tool hook", "python -c pass", 3),
    ("tool hook after a change", "python -c pass", None),
    ("after-tool hook", "python -c pass", 3),
    ("prompt hook", "the release's prompt hook", 3),
)


def measure(space, project, rounds, release):
    def hook(event):
        return shlex.split(hook_command(project, "claude-code", event).partition(" 2>")[0])

    payload = {"session_id": "s", "transcript_path": str(TRANSCRIPT), "tool_name": "Bash"}
    payload |= {"tool_input": {"command": "git status && make test"}}
    payload |= {"hook_event_name": "PreToolUse", "prompt": "Who looks after the tide tables?"}
    run = partial(
        subprocess.run, input=json.dumps(payload).encode(), capture_output=True, check=True
    )
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "stat every file": [sys.executable, "-c", STAT_ALL, space.path / "memory"],
        "tool hook after a change": hook("PreToolUse"),
        "tool hook": hook("PreToolUse"),
        "after-tool hook": hook("PostToolUse"),
        "prompt hook": hook("UserPromptSubmit"),
        "the release's prompt hook": release or hook("UserPromptSubmit"),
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


def write_triggers(folder):
    for number in range(500):
        key = (
            f'paths: ["part{number}/**/*.sql"]'
            if number % 5 == 0
            else f'when: ["git task{number} *"]'
        )
        (folder / f"trigger-{number}.md").write_text(
            f"---\n{key}\nguard: true\n---\nRule {number}."
        )


def release_hook(source, scratch):
    """That release, with a space of its own that holds the same memories."""
    compileall.compile_dir(source, quiet=1)
    shutil.copytree(scratch / "space", space := scratch / "old space")
    (project := scratch / "old project").mkdir()
    with_it = ["env", f"PYTHONPATH={source}", f"SPACEKEEPER_HOME={scratch}/old data"]
    for words in (
        ["init", space],
        ["connect", "claude-code", "--project", project, "--space", space],
    ):
        command = [*with_it, sys.executable, "-m", "spacekeeper", "--json", *words]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return [*with_it, *shlex.split(hook_command(project, "claude-code", "UserPromptSubmit"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", metavar="COUNT", nargs="?", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--release", help="the `desktop` folder of the release to compare with")
    arguments = parser.parse_args()
    # As any installed copy is, even where the environment tells Python to write no bytecode.
    compileall.compile_dir(Path(spacekeeper.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, USERPROFILE=scratch, SPACEKEEPER_HOME=f"{scratch}/data")
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        (project := Path(scratch, "project")).mkdir()
        write_memories(Path(scratch, "space", "memory"), arguments.count)
        release = arguments.release and release_hook(arguments.release, Path(scratch))
        write_triggers(Path(scratch, "space", "memory"))
        with Space.create(Path(scratch, "space")) as space:
            space.meaning.download()
            space.meaning.fill()
            space.connections.connect("claude-code", project)
            medians = measure(space, project, arguments.rounds, release)
            wait_for_worker()
        print(f"{arguments.count:,} memories, medians of {arguments.rounds}")
        for name, base, most in TARGETS[: None if release else -1]:
            ratio, target = medians[name] / medians[base], f" (at most {most})" if most else ""
            versus = f"{ratio:.1f} × {base}, {medians[base]:.0f} ms"
            print(f"  {name:<26}{medians[name]:6.0f} ms  {versus}{target}")
        print(f"  workers left: {len(workers())}")


if __name__ == "__main__":
    main()
