"""Connecting Claude Desktop, which has no projects and no hooks."""

from spacekeeper.adapters.agents.claude_desktop.home import CONFIG
from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.connector import Additions, Connector, server
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER


class Setup(Connector):
    """Our server in its config. The folder of that stands in for the project."""

    def additions(self) -> Additions:
        entry = server(self.space, self.agent)
        entry["args"].append("--only-used")
        return {self.project / CONFIG: [Addition("entry", ["mcpServers", MCP_SERVER], entry)]}
