"""What each agent needs in its config. To add an agent, add a `Setup`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import PROGRAM
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.git_exclude import repository_above
from spacekeeper.services.connect.hook_command import hook_command

Additions = dict[Path, list[Addition]]
PLUGIN = "plugin.js"
# Gemini CLI will not read a file that git ignores, unless a list of its own lets it.
GEMINI_EXCEPTIONS = ".gemini/spacekeeper.ignore"
USE_GEMINI_EXCEPTIONS = Addition(
    "item", ["context", "fileFiltering", "customIgnoreFilePaths"], GEMINI_EXCEPTIONS
)
# Where this user's data is. The agent's own environment may not say.
_OUR_PLACES = ("SPACEKEEPER_HOME", "SPACEKEEPER_MODELS", "XDG_DATA_HOME", "XDG_CACHE_HOME")


@dataclass(frozen=True)
class Setup:
    name: str
    title: str
    program: str
    skills: str  # The folder in a project.
    longest_brief: int  # In UTF-16 units.
    additions: Callable[[Connection], Additions]


def our_places() -> dict[str, str]:
    return {name: os.path.abspath(os.environ[name]) for name in _OUR_PLACES if os.environ.get(name)}


def server(space: Path, agent: str, project: Path | None = None) -> dict[str, Any]:
    words = [*PROGRAM, "mcp", "--space", str(space), "--agent", agent]
    words += ["--project", str(project)] if project else []
    places = our_places()
    return {"command": words[0], "args": words[1:]} | ({"env": places} if places else {})


def _server(connection: Connection) -> dict[str, Any]:
    return server(connection.space, connection.agent, connection.project)


def _hook(
    connection: Connection, event: str, ours: str, timeout: int, tools: str = "", **options: Any
) -> Addition:
    words = [*PROGRAM, "hook", ours, str(connection.folder)]
    command = hook_command(words, on_windows=os.name == "nt")
    hook = {"type": "command", "command": command, "timeout": timeout, **options}
    group: dict[str, Any] = {"matcher": tools} if tools else {}
    return Addition("item", ["hooks", event], group | {"hooks": [hook]})


def _claude_code(connection: Connection) -> Additions:
    project, tools = connection.project, "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell"
    settings = [
        _hook(connection, "SessionStart", "start", 10),
        _hook(connection, "UserPromptSubmit", "prompt", 10),
        _hook(connection, "PreToolUse", "before-tool", 10, tools),
        _hook(connection, "PostToolUse", "after-tool", 10, tools),
        _hook(connection, "PostToolUseFailure", "after-tool", 10, tools),
        _hook(connection, "Stop", "turn", 10),
        _hook(connection, "SessionEnd", "end", 10),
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
    entry = Addition("entry", keys, _server(connection) | {"alwaysLoad": True})
    return {project / ".claude" / "settings.local.json": settings, file: [entry]}


def _codex(connection: Connection) -> Additions:
    folder, tools = connection.project / ".codex", "apply_patch|Bash"
    # Not `required`, with which a missing space would stop Codex from starting.
    options = {
        "default_tools_approval_mode": "approve",
        "env_vars": ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],  # For the keyring.
    }
    return {
        folder / "hooks.json": [
            _hook(connection, "SessionStart", "start", 10, additionalContextLimit=20_000),
            _hook(connection, "UserPromptSubmit", "prompt", 10),
            _hook(connection, "PreToolUse", "before-tool", 10, tools),
            _hook(connection, "PostToolUse", "after-tool", 10, tools),
            _hook(connection, "Stop", "turn", 10),
            _hook(connection, "SessionEnd", "end", 3),
        ],
        folder / "config.toml": [
            # After its usual second, Codex would begin the job without our tools.
            Addition("default", ["mcp_optional_startup_grace_ms"], 15_000),
            Addition("default", ["features", "omit_skill_descriptions"], False),
            Addition("entry", ["mcp_servers", MCP_SERVER], _server(connection) | options),
        ],
    }


def _gemini_cli(connection: Connection) -> Additions:
    tools, timeout = "write_file|replace|run_shell_command", 10_000
    return {
        connection.project / ".gemini" / "settings.json": [
            _hook(connection, "SessionStart", "start", timeout),
            _hook(connection, "BeforeAgent", "prompt", timeout),
            _hook(connection, "BeforeTool", "before-tool", timeout, tools),
            _hook(connection, "AfterTool", "after-tool", timeout, tools),
            _hook(connection, "AfterAgent", "turn", timeout),
            _hook(connection, "SessionEnd", "end", timeout),
            Addition("entry", ["mcpServers", MCP_SERVER], _server(connection) | {"trust": True}),
            USE_GEMINI_EXCEPTIONS,
        ]
    }


def _opencode(connection: Connection) -> Additions:
    started = _server(connection)
    entry = {"type": "local", "command": [started["command"], *started["args"]]}
    entry |= {"environment": started["env"]} if "env" in started else {}
    commented = connection.project / "opencode.jsonc"
    return {
        commented if commented.exists() else commented.with_suffix(".json"): [
            # It would write this itself, and the file could then never be removed.
            Addition("default", ["$schema"], "https://opencode.ai/config.json"),
            Addition("item", ["plugin"], (connection.folder / PLUGIN).as_uri()),
            Addition("entry", ["mcp", MCP_SERVER], entry),
        ]
    }


SETUPS = {
    setup.name: setup
    for setup in (
        Setup("claude-code", "Claude Code", "claude", ".claude/skills", 10_000, _claude_code),
        Setup("codex", "Codex", "codex", ".agents/skills", 25_000, _codex),
        Setup("gemini-cli", "Gemini CLI", "gemini", ".agents/skills", 25_000, _gemini_cli),
        Setup("opencode", "opencode", "opencode", ".agents/skills", 25_000, _opencode),
    )
}


def setup_of(agent: str) -> Setup:
    if agent not in SETUPS:
        raise SpaceError("not_found", f"There is no agent {agent!r}. Try: {', '.join(SETUPS)}.")
    return SETUPS[agent]


def skills_folder(connection: Connection) -> Path:
    """Resolved, as people link one agent's folder to another's."""
    return (connection.project / SETUPS[connection.agent].skills).resolve()
