"""Connecting Cursor to a project, as its documentation has it."""

from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.connector import Additions, Approval, Connector
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER

_TOOLS = "Shell|Write|Delete|Read"
# Its hook for a prompt can add nothing.
_HOOKS = (
    ("sessionStart", "start", ""),
    ("preToolUse", "before-tool", _TOOLS),
    ("postToolUse", "after-tool", _TOOLS),
    ("postToolUseFailure", "after-tool", _TOOLS),
    ("stop", "turn", ""),
    ("sessionEnd", "end", ""),
)


class Setup(Connector):
    """Hooks and our server in the project's `.cursor/`."""

    longest_brief = 10_000

    def additions(self) -> Additions:
        hooks = [self._flat_hook(*hook, timeout=10) for hook in _HOOKS]
        entry = Addition("entry", ["mcpServers", MCP_SERVER], {"type": "stdio", **self._server()})
        return {
            self.project / ".cursor/hooks.json": [Addition("default", ["version"], 1), *hooks],
            self.project / ".cursor/mcp.json": [entry],
        }

    def approvals(self, added: Additions, *, has_run: bool) -> list[Approval]:
        how = "Open the project in Cursor, trust it, and switch on the MCP server spacekeeper."
        return [Approval("Trust the folder in Cursor", how, has_run)]
