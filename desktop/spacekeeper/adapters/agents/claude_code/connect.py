"""Connecting Claude Code to a project."""

import os
from pathlib import Path

from spacekeeper.adapters.agents.claude_code import home
from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.connector import Additions, Connector, NotesFolder
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.base.system.repositories import main_folder, repository_above

_NOTE_SESSION = r"(?m)^\s*originSessionId:\W*([\w-]+)"


class Setup(Connector):
    """Hooks in the project's local settings, and our server where no commit takes it along."""

    longest_brief = 10_000

    def additions(self) -> Additions:
        project, tools = self.project, "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Read"
        settings = [
            self._hook("SessionStart", "start", 10),
            self._hook("UserPromptSubmit", "prompt", 10),
            self._hook("PreToolUse", "before-tool", 10, tools),
            self._hook("PostToolUse", "after-tool", 10, tools),
            self._hook("PostToolUseFailure", "after-tool", 10, tools),
            self._hook("SubagentStart", "subagent", 10),
            self._hook("Stop", "turn", 10),
            self._hook("SessionEnd", "end", 10),
            Addition("item", ["permissions", "allow"], f"mcp__{MCP_SERVER}"),
        ]
        file, keys = project / ".mcp.json", ["mcpServers", MCP_SERVER]
        repository = repository_above(project)
        # Its uncommitted list of servers is one for a whole repository, worktrees included.
        if repository is None or (repository == project and (project / ".git").is_dir()):
            file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
            keys = ["projects", project.as_posix(), *keys]
        else:
            settings.append(Addition("item", ["enabledMcpjsonServers"], MCP_SERVER))
        entry = Addition("entry", keys, self._server() | {"alwaysLoad": True})
        return {project / ".claude" / "settings.local.json": settings, file: [entry]}

    def notes(self) -> NotesFolder:
        settings = self.project / ".claude"
        own = home.moved_notes(settings / "settings.local.json", settings / "settings.json")
        common = None if own else home.moved_notes(home.folder() / "settings.json")
        return NotesFolder(
            path=own or common or self._usual_notes(),
            is_for_all_projects=common is not None,
            session_pattern=_NOTE_SESSION,
        )

    def _usual_notes(self) -> Path:
        """Every worktree and subfolder of a repository has those of its main folder."""
        top = main_folder(self.project) or self.project
        projects, name = home.folder() / "projects", home.name_of(top)
        is_cut = len(name) < len(str(top))
        hashed = sorted(projects.glob(f"{name}-*/memory")) if is_cut else []
        return hashed[0] if len(hashed) == 1 else projects / name / "memory"
