"""Connecting Gemini CLI to a project."""

from pathlib import Path

from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.configs.config_file import ConfigFile
from spacekeeper.adapters.agents.connector import Additions, Approval, Connector
from spacekeeper.adapters.agents.gemini_cli import home
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER


class Setup(Connector):
    """Hooks and our server in the project's settings, which count once the folder is trusted."""

    exceptions_file = ".gemini/spacekeeper.ignore"

    def additions(self) -> Additions:
        tools, timeout = "write_file|replace|run_shell_command|read_file", 10_000
        ignore_files = ["context", "fileFiltering", "customIgnoreFilePaths"]
        return {
            self.project / ".gemini" / "settings.json": [
                self._hook("SessionStart", "start", timeout),
                self._hook("BeforeAgent", "prompt", timeout),
                self._hook("BeforeTool", "before-tool", timeout, tools),
                self._hook("AfterTool", "after-tool", timeout, tools),
                self._hook("AfterAgent", "turn", timeout),
                self._hook("SessionEnd", "end", timeout),
                Addition("entry", ["mcpServers", MCP_SERVER], self._server() | {"trust": True}),
                Addition("item", ignore_files, self.exceptions_file),
            ]
        }

    def approvals(self, added: Additions, *, has_run: bool) -> list[Approval]:
        how = "Start Gemini CLI in the project, and answer that you trust the folder."
        return [Approval("Trust the folder in Gemini CLI", how, has_run or _trusts(self.project))]


def _trusts(project: Path) -> bool:
    rules = ConfigFile(home.folder() / "trustedFolders.json").data
    levels = {
        Path(folder).parent if level == "TRUST_PARENT" else Path(folder): level
        for folder, level in (rules.items() if isinstance(rules, dict) else ())
    }
    nearest = next((levels[f] for f in (project, *project.parents) if f in levels), None)
    return nearest in ("TRUST_FOLDER", "TRUST_PARENT")
