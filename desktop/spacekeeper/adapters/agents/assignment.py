"""What a program is given for a job, and what it reports."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol


@dataclass(frozen=True)
class Assignment:
    prompt: str
    context: str  # The brief and the profile's instructions, new for every job.
    folder: Path  # Where the agent works: the project folder, or else the rendered one.
    rendered: Path
    scratch: Path  # An empty folder for the program's own config files, removed after the job.
    command: str  # The profile's command line; empty for a program that is found by name.
    session: str  # The conversation to resume; empty for a new one.
    recap: str  # The thread so far, for a program that cannot resume `session`.
    environment: Mapping[str, str]  # Added to ours, for the agent and for the MCP server.
    secrets: Mapping[str, str]  # Added for the agent alone. Never in a file or an argument.
    mcp_command: tuple[str, ...]


class ToolCall(NamedTuple):
    id: str  # A later report with the same id replaces this one.
    title: str  # One line, such as "Bash: make test".
    output: str = ""
    state: Literal["running", "done", "failed"] = "running"
    files: tuple[str, ...] = ()  # What it wrote.
    command: str = ""  # The whole shell line, if it runs one.


class Request(NamedTuple):
    """An action that the agent will not take without a person's word."""

    title: str
    details: str  # All that would be done, and nothing that differs when it is asked again.
    command: str = ""  # The shell line, if it is one.


class Reporter(Protocol):
    """Any thread may call it, and no call blocks for long."""

    @property
    def must_stop(self) -> bool: ...

    def resumes_as(self, session: str) -> None: ...

    def says(self, text: str) -> None:
        """The next piece of the reply. A tool call ends a message."""

    def calls(self, call: ToolCall) -> None: ...

    def asks(self, request: Request) -> Future[bool]:
        """Cancel the future if the agent stops waiting."""


class Ending(NamedTuple):
    state: Literal["done", "failed", "stopped"]
    error: str = ""  # For a failure: the cause, and what to do about it.
    tokens: int = 0  # Of this job alone.
