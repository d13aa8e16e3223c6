"""The agent programs. Each is one row here, and one folder that is loaded only at need.

The folder is named as the row is, with `_` for `-`. It holds:

- `run.py`, whose `run(assignment, reporter)` does one job. It returns once none of its processes
  is left, and raises `SpaceError` if it cannot start;
- `home.py`, a `Home`, if the row names an executable;
- `connect.py`, with a `Connector` named `Setup`, if the row has `can_connect`.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from spacekeeper.base.errors import SpaceError

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    from spacekeeper.adapters.agents.assignment import Assignment, Ending, Reporter
    from spacekeeper.adapters.agents.connector import Connector
    from spacekeeper.adapters.transcripts.conversation import EarlierJob


class Home(Protocol):
    """What a program keeps for this user. It is only ever read."""

    def folder(self) -> Path:
        """Its settings are here, and the user's own skills in `skills/`."""

    def memories(self) -> Iterable[Path]:
        """The files and folders to offer for import. They need not exist."""

    def earlier_jobs(self, project: Path) -> Iterable[EarlierJob]:
        """The conversations held in this folder or below it, without subagents'."""


@dataclass(frozen=True)
class AgentProgram:
    """What is known of a program without loading any of its code."""

    name: str
    title: str
    executable: str = ""  # Empty if the profile gives a command line.
    installed_in: str = ""  # Its installer's own folder for that, under the user's home.
    # Only what it sets for the commands that it runs, never what people configure.
    variables: tuple[str, ...] = ()
    skills_folder: str = ".agents/skills"  # Where it finds skills, under its working folder.
    # What it loads unasked, in its working folder and above. Of each group, the first it finds.
    instructions: tuple[str, ...] = ("AGENTS.md",)
    can_connect: bool = False
    context_end: str = ""  # What closes its own text, if its hooks get that before a prompt.
    is_ours: bool = False

    @property
    def needs_command(self) -> bool:
        return not (self.executable or self.is_ours)

    @property
    def home(self) -> Home:
        return cast(Home, self._part("home"))

    @property
    def connector(self) -> type[Connector]:
        return cast("type[Connector]", self._part("connect").Setup)

    def run(self, assignment: Assignment, reporter: Reporter) -> Ending:
        return cast("Ending", self._part("run").run(assignment, reporter))

    def _part(self, module: str) -> Any:
        return import_module(f"{__package__}.{self.name.replace('-', '_')}.{module}")


_ROWS = (
    AgentProgram(
        "claude-code",
        "Claude Code",
        executable="claude",
        installed_in=".claude/local",
        variables=("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION"),
        skills_folder=".claude/skills",
        instructions=("CLAUDE.md .claude/CLAUDE.md AGENTS.md", "CLAUDE.local.md", ".claude/rules"),
        can_connect=True,
    ),
    AgentProgram(
        "codex",
        "Codex",
        executable="codex",
        variables=("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
        instructions=("AGENTS.override.md AGENTS.md",),
        can_connect=True,
    ),
    AgentProgram(
        "gemini-cli",
        "Gemini CLI",
        executable="gemini",
        variables=("GEMINI_CLI",),
        instructions=("GEMINI.md",),
        can_connect=True,
        context_end="</hook_context>",
    ),
    AgentProgram(
        "opencode",
        "opencode",
        executable="opencode",
        installed_in=".opencode/bin",
        variables=("OPENCODE",),
        can_connect=True,
    ),
    AgentProgram("acp", "ACP agent", instructions=()),
    AgentProgram("command", "Command", instructions=()),
    AgentProgram("builtin", "Built-in", skills_folder="", instructions=(), is_ours=True),
)
PROGRAMS = {row.name: row for row in _ROWS}
WITH_HOME = {row.name: row for row in _ROWS if row.executable}
CONNECTABLE = {row.name: row for row in _ROWS if row.can_connect}
SKILLS_FOLDERS = tuple(dict.fromkeys(row.skills_folder for row in _ROWS if row.skills_folder))


def connectable(name: str) -> AgentProgram:
    if name not in CONNECTABLE:
        raise SpaceError("not_found", f"There is no agent {name!r}. Try: {', '.join(CONNECTABLE)}.")
    return CONNECTABLE[name]


def acting_agent() -> str | None:
    """The agent that started this process; None if a person did."""
    return os.environ.get("SPACEKEEPER_AGENT", "").strip() or surrounding_agent()


def surrounding_agent() -> str | None:
    """The program in whose job this command runs, whatever name it acts under."""
    return next((row.name for row in _ROWS if any(map(os.environ.get, row.variables))), None)
