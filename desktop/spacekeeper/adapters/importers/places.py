"""Where other tools keep their memories on this machine."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacekeeper.adapters.importers.markdown_files import INSTRUCTION_FILES
from spacekeeper.base.system import agent_homes


@dataclass(frozen=True)
class Place:
    tool: str
    path: Path


def places(space: Path) -> list[Place]:
    """Those that are there and not empty. Nothing in them is read."""
    return [Place(tool, path) for tool, path in _usual(space) if _holds_something(path)]


def moved_notes(*settings: Path) -> Path | None:
    """Claude Code's `autoMemoryDirectory`, from the first of these files that sets it."""
    for file in settings:
        with suppress(OSError, ValueError, LookupError, TypeError, RuntimeError):
            folder = Path(json.loads(file.read_bytes())["autoMemoryDirectory"]).expanduser()
            if folder.is_absolute():
                return folder
    return None


def _usual(space: Path) -> Iterator[tuple[str, Path]]:
    claude, codex, gemini = agent_homes.claude_code(), agent_homes.codex(), agent_homes.gemini_cli()
    for folder in (space, space.parent) if (space.parent / ".git").exists() else (space,):
        for path in sorted(folder.glob("*.md")):
            if path.name.lower() in INSTRUCTION_FILES:
                yield path.name, path
    yield "Claude Code", claude / "CLAUDE.md"
    yield from (("Claude Code", path) for path in sorted(claude.glob("projects/*/memory")))
    if moved := moved_notes(claude / "settings.json"):
        yield "Claude Code", moved
    yield "Codex", codex / "AGENTS.md"
    yield "Codex", codex / "memories" / "MEMORY.md"
    yield "Gemini CLI", gemini / "GEMINI.md"
    yield from (("Gemini CLI", path) for path in sorted(gemini.glob("tmp/*/memory")))
    yield "opencode", agent_homes.opencode_config() / "AGENTS.md"
    yield "Basic Memory", Path(os.environ.get("BASIC_MEMORY_HOME") or Path.home() / "basic-memory")
    yield "OpenClaw", Path.home() / ".openclaw" / "workspace"
    yield "Hermes", agent_homes.hermes() / "memories"
    if graph := os.environ.get("MEMORY_FILE_PATH"):
        yield "MCP memory server", Path(graph)


def _holds_something(path: Path) -> bool:
    try:
        return any(path.rglob("*.md")) if path.is_dir() else path.stat().st_size > 0
    except (OSError, ValueError):
        return False
