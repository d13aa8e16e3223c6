"""The MCP server. To add an area's tools, write a module with `register` and list it in `AREAS`."""

import gc
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from mcp.server import MCPServer

from spacekeeper.base.program import VERSION
from spacekeeper.mcp import board, files, memory, past_jobs, record, shared, skills, team, workspace
from spacekeeper.mcp.door import Door

AREAS = (board, files, memory, past_jobs, record, shared, skills, team, workspace)
_INSTRUCTIONS = (
    "Spacekeeper holds what the people you work for want you to know: memories, skills and past "
    "jobs. If you were not given the space's brief, call get_brief first. Search memories before "
    "you ask or guess, and cite the path and lines that you rely on."
)


def serve(folder: Callable[[], Path], agent: str) -> None:
    """Until the client closes standard input. `folder` is asked at each call, and may raise."""
    server = MCPServer(
        "spacekeeper", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING"
    )
    door = Door(server, folder, agent)
    for area in AREAS:
        area.register(door)
    gc.freeze()
    gc.enable()
    with closing(door):
        server.run()
