"""Driving the command line as people and agents do: in a real process, or quickly in this one."""

import io
import json
import os
import signal
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch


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
        assert "Something went wrong in Spacekeeper" not in ran.out + ran.err
        return ran

    def __call__(self, *words, **options):
        ran = self.run(*words, "--json", **options)
        assert ran.code == 0, ran.out + ran.err
        return ran.json

    def error(self, *words, **options):
        ran = self.run(*words, "--json", **options)
        assert ran.code == 1, ran.out + ran.err
        return ran.json["error"]


class CliHere(Cli):
    """The same in this process, for tests that run many commands."""

    def run(self, *words, stdin=b"", agent=None, env=None):
        from spacekeeper.cli.main import run

        variables = ({"SPACEKEEPER_AGENT": agent} if agent else {}) | (env or {})
        given = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
        on_termination = signal.getsignal(signal.SIGTERM)
        with (
            chdir(self.folder),
            patch.dict(os.environ, variables),
            patch.object(sys, "stdin", given),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
        ):
            try:
                code = run(list(map(str, words)))
            finally:
                signal.signal(signal.SIGTERM, on_termination)
        return Ran(code, out.getvalue(), err.getvalue())
