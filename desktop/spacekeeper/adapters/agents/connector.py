"""What a program needs in order to be connected to a project. Each has its own `Connector`."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.hook_command import hook_command
from spacekeeper.base.program import PROGRAM

Additions = dict[Path, list[Addition]]
# Where this user's data is. The agent's own environment may not say.
_OUR_PLACES = ("SPACEKEEPER_HOME", "SPACEKEEPER_MODELS", "XDG_DATA_HOME", "XDG_CACHE_HOME")


class Approval(NamedTuple):
    """A step that the person must take in the agent itself."""

    title: str
    how: str
    done: bool


class NotesFolder(NamedTuple):
    """Where a program saves its own notes on a project."""

    path: Path
    is_for_all_projects: bool
    session_pattern: str  # Its group finds, in a note, the conversation that saved it.


@dataclass(frozen=True)
class Connector(ABC):
    """One program in one project. It only reads and describes; the installer writes."""

    agent: str
    project: Path
    space: Path
    folder: Path  # The connection's own, in this user's data.

    longest_brief: ClassVar[int] = 25_000  # In UTF-16 units.
    # It skips a hook whose command has changed, until the person approves that again.
    approves_hooks: ClassVar[bool] = False
    # If it will not read what git ignores: our list of exceptions, in the project.
    exceptions_file: ClassVar[str] = ""

    @abstractmethod
    def additions(self) -> Additions:
        """What goes in which of its config files."""

    def own_files(self) -> dict[Path, str]:
        """What it loads from the connection's folder."""
        return {}

    def approvals(self, added: Additions, *, has_run: bool) -> list[Approval]:
        """`has_run`: a hook has run since it was written, which shows that it is trusted."""
        return []

    def notes(self) -> NotesFolder | None:
        return None

    def _server(self) -> dict[str, Any]:
        return server(self.space, self.agent, self.project)

    def _hook(
        self, event: str, ours: str, timeout: int, tools: str = "", **options: Any
    ) -> Addition:
        words = [*PROGRAM, "hook", ours, str(self.folder)]
        command = hook_command(words, on_windows=os.name == "nt")
        hook = {"type": "command", "command": command, "timeout": timeout, **options}
        group: dict[str, Any] = {"matcher": tools} if tools else {}
        return Addition("item", ["hooks", event], group | {"hooks": [hook]})


def our_places() -> dict[str, str]:
    return {name: os.path.abspath(os.environ[name]) for name in _OUR_PLACES if os.environ.get(name)}


def server(space: Path, agent: str, project: Path | None = None) -> dict[str, Any]:
    words = [*PROGRAM, "mcp", "--space", str(space), "--agent", agent]
    words += ["--project", str(project), "--only-used"] if project else []
    places = our_places()
    return {"command": words[0], "args": words[1:]} | ({"env": places} if places else {})
