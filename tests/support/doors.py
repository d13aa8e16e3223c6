"""Driving the command line as people and agents do: in a real process."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Cli:
    """`cli("memory", "list")` answers with the JSON of a command that must succeed."""

    def __init__(self, folder, program=(sys.executable, "-W", "error", "-m", "spacekeeper")):
        self.folder, self.program = folder, program

    def run(self, *words, stdin=b"", agent=None, env=None):
        environment = os.environ | ({"SPACEKEEPER_AGENT": agent} if agent else {}) | (env or {})
        done = subprocess.run(
            [*self.program, *map(str, words)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            env=environment,
        )
        ran = Ran(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Traceback" not in ran.err, ran.err
        return ran

    def __call__(self, *words, **options):
        ran = self.run(*words, "--json", **options)
        assert ran.code == 0, ran.out + ran.err
        return ran.json

    def error(self, *words, **options):
        ran = self.run(*words, "--json", **options)
        assert ran.code == 1, ran.out + ran.err
        return ran.json["error"]
