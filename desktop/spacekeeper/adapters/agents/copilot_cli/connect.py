"""Connecting Copilot CLI to a project."""

from pathlib import Path

from spacekeeper.adapters.agents.configs.addition import Addition, value_at
from spacekeeper.adapters.agents.configs.config_file import ConfigFile
from spacekeeper.adapters.agents.connector import Additions, Approval, Connector
from spacekeeper.adapters.agents.copilot_cli import home
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.adapters.transcripts.records import texts_in
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.repositories import repository_above

_HOOKS_FILE = ".github/hooks/spacekeeper.json"
_TOOLS = "Write|Edit|Bash|Read|apply_patch"
_HOOKS = (
    # Under these names, it sends Claude Code's fields and names of tools.
    ("SessionStart", "start", ""),
    ("UserPromptSubmit", "prompt", ""),
    ("PreToolUse", "before-tool", _TOOLS),
    ("PostToolUse", "after-tool", _TOOLS),
    ("PostToolUseFailure", "after-tool", _TOOLS),
    ("SubagentStart", "subagent", ""),
    ("Stop", "turn", ""),
    ("SessionEnd", "end", ""),
)


class Setup(Connector):
    """A file of hooks and our server, which count once the folder is trusted."""

    def require_fitting(self) -> None:
        if (top := repository_above(self.project)) not in (None, self.project):
            message = f"Copilot CLI reads hooks only at the top of a repository. Connect {top}."
            raise SpaceError("invalid_path", message)

    def additions(self) -> Additions:
        hooks = [self._flat_hook(*hook, timeoutSec=10) for hook in _HOOKS]
        entry = Addition("entry", ["mcpServers", MCP_SERVER], {"type": "stdio", **self._server()})
        # Where this file is, it reads no other. Claude Code's entry in it serves it as well.
        shared = self.project / ".mcp.json"
        words = texts_in(value_at(ConfigFile(shared).data, [*entry.keys, "args"]))
        is_shared = shared.exists() and "claude-code" not in words
        return {
            self.project / _HOOKS_FILE: [Addition("default", ["version"], 1), *hooks],
            shared if is_shared else self.project / ".github/mcp.json": [entry],
        }

    def approvals(self, added: Additions, *, has_run: bool) -> list[Approval]:
        trusted = value_at(ConfigFile(home.folder() / "config.json").data, ["trustedFolders"])
        is_trusted = any(self.project.is_relative_to(Path(each)) for each in texts_in(trusted))
        how = "Start Copilot CLI in the project, and answer that you trust the folder."
        return [Approval("Trust the folder in Copilot CLI", how, has_run or is_trusted)]
