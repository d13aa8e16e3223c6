"""Agents for tests: a shell that runs the request, and a program that is a Python function."""

import subprocess
import sys
import time

from spacekeeper.adapters.agents.catalog import PROGRAMS, AgentProgram


def run_script(space, script, thread="", **options):
    if not any(profile.name == "shell" for profile in space.profiles.list()):
        space.profiles.add("shell", command="sh -e")
    return space.runner.run(script, "shell", thread, **options)


def add_scripted_agent(space, monkeypatch, program, name="scout"):
    """`program(assignment, reporter)` stands in for an ACP agent."""

    class Scripted(AgentProgram):
        def run(self, assignment, reporter):
            return program(assignment, reporter)

    monkeypatch.setitem(PROGRAMS, "acp", Scripted("acp", PROGRAMS["acp"].title))
    space.profiles.add(name, "acp", "unused")


def write(space, path, text):
    (space.path / path).parent.mkdir(parents=True, exist_ok=True)
    (space.path / path).write_bytes(text.encode())
    space.refresh()


def files_in(folder):
    return {f.relative_to(folder).as_posix() for f in folder.rglob("*") if not f.is_dir()}


def start(space, *words):
    command = [sys.executable, "-m", "spacekeeper", *words, "--json", "--space", space.path]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


def eventually(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found
