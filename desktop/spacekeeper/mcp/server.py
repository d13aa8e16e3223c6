"""The MCP server: every call gets the space as it is now, and every answer is masked."""

import inspect
import itertools
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import VERSION
from spacekeeper.base.system.log import explained
from spacekeeper.base.text.plain_data import plain
from spacekeeper.mcp import board, files, memory, past_jobs, record, shared, skills, team, workspace
from spacekeeper.mcp.held_space import HeldSpace
from spacekeeper.mcp.tools import Call, Tool
from spacekeeper.store.secrets.gate import shown_message

AREAS = (board, files, memory, past_jobs, record, shared, skills, team, workspace)
_INSTRUCTIONS = (
    "Spacekeeper holds what the people you work for want you to know: memories, skills and past "
    "jobs. If you were not given the space's brief, call get_brief first. Search memories before "
    "you ask or guess, and cite the path and lines that you rely on."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


class Server(MCPServer):
    """One space's tools for one agent. `folder` is asked at each call, and may raise."""

    def __init__(self, folder: Callable[[], Path], agent: str, *, only_used: bool = False) -> None:
        super().__init__(
            "spacekeeper", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING"
        )
        self._folder = folder
        self._held = HeldSpace(agent)
        self._session = os.urandom(8).hex()
        self._numbers = itertools.count(1)
        self._one_at_a_time = threading.Lock()
        for area in self._used_areas() if only_used else AREAS:
            for tool in area.tools:
                self._offer(tool)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # Models that must fill in every argument send null for those that they leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        return await super().call_tool(name, given, context)

    def close(self) -> None:
        with self._one_at_a_time:
            self._held.close()

    def _used_areas(self) -> Sequence[ModuleType]:
        try:
            with self._held.current(self._folder()) as space:
                return [area for area in AREAS if area.tools.are_used(space)]
        except (SpaceError, OSError):
            return AREAS  # Each call then says what is wrong.

    def _offer(self, tool: Tool) -> None:
        def served(**arguments: object) -> object:
            return self._answer(tool, arguments)

        signature = inspect.signature(tool.run)
        _call, *parameters = signature.parameters.values()
        served.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        self.add_tool(
            served,
            name=tool.run.__name__,
            description=" ".join((tool.run.__doc__ or "").split()),
            annotations=_READS if tool.is_read_only else _WRITES,
        )

    def _answer(self, tool: Tool, arguments: dict[str, object]) -> object:
        try:
            with self._one_at_a_time, self._held.current(self._folder()) as space:
                with space.secrets.masking_errors():
                    result = tool.run(Call(space, self._session, next(self._numbers)), **arguments)
                # A secret may have been named since any text in the result was saved.
                return plain(result, space.secrets.masker())
        except Exception as error:
            failure = explained(error, f"mcp {tool.run.__name__}")
            raise ToolError(f"{shown_message(failure)} ({failure.code})") from None
