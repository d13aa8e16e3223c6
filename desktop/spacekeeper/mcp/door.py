"""What every tool goes through: the space as it is now, as an agent, and a receipt."""

import inspect
import itertools
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from spacekeeper.base.errors import SpaceError
from spacekeeper.mcp.held_space import HeldSpace

if TYPE_CHECKING:
    from spacekeeper.space import Space
    from spacekeeper.store.core.change import Outcome

Tool = Callable[..., object]


@dataclass(frozen=True)
class Written:
    receipt: str
    status: str
    id: str
    message: str
    warnings: list[str]


@dataclass(frozen=True)
class Call:
    space: "Space"
    session: str
    number: int

    def receipt(self, paths: Iterable[str] = (), how: str = "fetched") -> str:
        """Note what this call hands out. Put what it returns first in the result."""
        return self.space.past_jobs.note_call(self.session, self.number, how, paths)

    def written(self, outcome: "Outcome") -> Written:
        if outcome.status == "proposed":
            message = "It waits for a person's review, and has no effect until then."
            self.space.past_jobs.note_proposal(
                self.session, self.number, self.space.inbox.get(outcome.id)
            )
        else:
            message = "It is in effect." if outcome.revision else "Nothing needed changing."
        return Written(self.receipt(), outcome.status, outcome.id, message, [*outcome.warnings])


class Door:
    def __init__(self, server: MCPServer, folder: Callable[[], Path], agent: str) -> None:
        self._server = server
        self._folder = folder
        self._held = HeldSpace(agent)
        self._session = os.urandom(8).hex()
        self._numbers = itertools.count(1)
        self._one_at_a_time = threading.Lock()

    def reads(self, tool: Tool) -> None:
        self._add(tool, ToolAnnotations(read_only_hint=True, open_world_hint=False))

    def writes(self, tool: Tool) -> None:
        hints = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
        self._add(tool, hints)

    @contextmanager
    def call(self) -> Iterator[Call]:
        try:
            with self._one_at_a_time, self._held.current(self._folder()) as space:
                try:
                    yield Call(space, self._session, next(self._numbers))
                except SpaceError as error:
                    raise SpaceError(error.code, space.secrets.mask(error.message)) from None
        except SpaceError as error:
            raise ToolError(f"{error.message} ({error.code})") from None
        except (OSError, sqlite3.Error) as error:
            raise ToolError(f"The space could not be used: {error} (disk)") from None

    def close(self) -> None:
        with self._one_at_a_time:
            self._held.close()

    def _add(self, tool: Tool, hints: ToolAnnotations) -> None:
        description = " ".join(inspect.cleandoc(tool.__doc__ or "").split())
        self._server.add_tool(tool, description=description, annotations=hints)
