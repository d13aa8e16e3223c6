"""The MCP server as a real process, through the SDK's client."""

import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from spacekeeper.base.program import PROGRAM


class Server:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def __call__(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def started(*words, program=PROGRAM):
    command = StdioServerParameters(
        command=program[0],
        args=[*program[1:], "mcp", *map(str, words)],
        env=dict(os.environ),
    )
    with start_blocking_portal() as portal:  # noqa: SIM117
        with portal.wrap_async_context_manager(Client(command)) as client:
            yield Server(portal, client)
