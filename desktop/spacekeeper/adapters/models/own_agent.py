"""What running an agent program as the background model takes, whichever program it is."""

import json
import os
import re
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.executables import find_program, inherited_variables
from spacekeeper.adapters.models.base import ModelError, Reply
from spacekeeper.adapters.models.failures import NO_CREDIT_WORDS, REFUSAL_WORDS, refusal
from spacekeeper.base.system.guardian import CANNOT_START
from spacekeeper.base.system.process import Process
from spacekeeper.base.text.codec import decode, encode
from spacekeeper.base.text.lines import shorten

SECONDS = 300
# Our own hooks look for it, so that a reading is never captured as a job.
BACKGROUND_VARIABLE = "SPACEKEEPER_BACKGROUND"

_TOO_LATE = "did not answer in time. Check the connection, and try again."
_LOGGED_OUT = re.compile(
    r"\b40[13]\b|not logged in|/login|log ?in again|sign in|unauthorized|invalid api key"
    r"|missing environment variable|token (?:has )?(?:expired|been revoked)",
    re.I,
)
_LIMITED = re.compile(r"\b429\b|(?:rate|usage|your|your \w+)[ _]limit|quota", re.I)
_PASSING = re.compile(r"\b5\d\d\b|overloaded|connect|high demand|timed out", re.I)
_UNKNOWN_MODEL = re.compile(r"\b404\b|selected model|model.{0,60}not (?:exist|found|support)", re.I)
_NO_NODE = re.compile(r"\bnode\W+(?:no such file|(?:command )?not found|is not recognized)", re.I)
_TOO_OLD = re.compile(r"unknown option|unexpected argument|unrecognized subcommand", re.I)


class OwnAgent(ABC):
    part_size = 40_000
    title: str
    program: str
    login: str

    def __init__(self, name: str = "", timeout: float = SECONDS) -> None:
        self._name = name
        self._timeout = timeout

    @abstractmethod
    def _arguments(self, instructions: Path) -> list[str]:
        """Other files that the program needs go beside `instructions`."""

    @abstractmethod
    def _reply(self, events: list[dict[str, Any]], sent: str) -> Reply | str:
        """The reply, or else what the program gave as the cause."""

    @abstractmethod
    def _billed_keys(self) -> set[str]:
        """The variables with a key that the program would spend in place of its login."""

    def _variables(self) -> dict[str, str]:
        return {}

    @classmethod
    def missing(cls) -> ModelError | None:
        return None if find_program(cls.program) else cls._not_installed()

    @classmethod
    def _not_installed(cls) -> ModelError:
        return ModelError(
            "not_installed",
            f"{cls.title} is not installed: there is no `{cls.program}` on the PATH. "
            "Install it, or choose another model.",
        )

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        """The schema is left to the instructions: to enforce it, Claude Code would add a tool."""
        with tempfile.TemporaryDirectory(prefix="spacekeeper-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            instructions = folder / "instructions.md"
            instructions.write_text(system, encoding="utf-8")
            (folder / "empty").mkdir()
            arguments = self._arguments(instructions)
            if self._name:
                arguments.append(f"--model={self._name}")
            output, errors = self._run(arguments, prompt, folder / "empty")
        reply = self._reply(_events(output), system + prompt)
        if isinstance(reply, str):
            raise self._failure(reply or errors[-1000:] or "it printed no answer")
        return reply

    def close(self) -> None:  # noqa: B027 - each request has its own process.
        pass

    def _run(self, arguments: list[str], prompt: str, folder: Path) -> tuple[str, str]:
        program = find_program(self.program)
        if program is None:
            raise self._not_installed()
        variables = inherited_variables(program)
        for name in self._billed_keys():
            variables.pop(name, None)
        variables |= {BACKGROUND_VARIABLE: "1", "PWD": str(folder), **self._variables()}
        output, deadline = bytearray(), time.monotonic() + self._timeout
        with Process([str(program), *arguments], folder, variables) as process:
            process.write(encode(prompt))
            process.close_input()
            while (chunk := process.read()) is not None:
                output += chunk
                if time.monotonic() > deadline:
                    raise ModelError("timeout", f"{self.title} {_TOO_LATE}", retryable=True)
        errors = process.last_errors
        if process.exit_code == CANNOT_START and not _NO_NODE.search(errors):
            message = f"{self.title} could not be started: {errors}. Install it again."
            raise ModelError("not_installed", message)
        return decode(output), errors

    def _failure(self, cause: str) -> ModelError:
        said = f"It said: {shorten(cause, 300).rstrip('.')}."
        if REFUSAL_WORDS.search(cause):
            return refusal()
        if _LIMITED.search(cause) or NO_CREDIT_WORDS.search(cause):
            # A plan's limit lasts for hours, and the program has already tried again.
            message = f"{self.title} has reached a limit of your plan. Try again later. {said}"
            return ModelError("plan_limit", message)
        if _LOGGED_OUT.search(cause):
            message = f"{self.title} is not logged in. Run `{self.login}` in a terminal. {said}"
            if unused := sorted(self._billed_keys() & os.environ.keys()):
                message += f" {unused[0]} is not passed on, as it would be billed."
            return ModelError("logged_out", message)
        if _NO_NODE.search(cause):
            message = f"{self.title} needs Node.js, which was not found. Install it. {said}"
            return ModelError("not_installed", message)
        if _TOO_OLD.search(cause):
            return ModelError("too_old", f"This {self.title} is too old. Update it. {said}")
        if _UNKNOWN_MODEL.search(cause):
            message = f"{self.title} cannot use that model. Choose another. {said}"
            return ModelError("model_not_found", message)
        if _PASSING.search(cause):
            message = f"{self.title} could not reach its service. {said}"
            return ModelError("unavailable", message, retryable=True)
        return ModelError("agent_failed", f"{self.title} failed. {said}")


def _events(output: str) -> list[dict[str, Any]]:
    events = []
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(line)
            events += value if isinstance(value, list) else [value]
    return [event for event in events if isinstance(event, dict)]
