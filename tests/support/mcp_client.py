"""The MCP server through the SDK's client."""

import os
from contextlib import closing, contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from spacekeeper.base.program import PROGRAM


class Server:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def result(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def __call__(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


def started(*words, program=PROGRAM):
    """As a real process."""
    command = StdioServerParameters(
        command=program[0],
        args=[*program[1:], "mcp", *map(str, words)],
        env=dict(os.environ),
    )
    return _connected(command)


@contextmanager
def served_here(folder, agent="scribe"):
    """In this process, which is quicker."""
    from spacekeeper.mcp import server

    with closing(server.Server(lambda: folder, agent)) as running, _connected(running) as client:
        yield client


@contextmanager
def _connected(server):
    with start_blocking_portal() as portal:  # noqa: SIM117
        with portal.wrap_async_context_manager(Client(server)) as client:
            yield Server(portal, client)
