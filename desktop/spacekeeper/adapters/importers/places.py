"""Where other tools keep their memories on this machine."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.importers.markdown_files import INSTRUCTION_FILES

WHAT_IS_READ = (
    "Choose a CLAUDE.md or AGENTS.md, or the memories of Claude Code, Codex, Basic Memory, "
    "OpenClaw, Hermes, mem0 or the MCP memory server."
)


@dataclass(frozen=True)
class Place:
    tool: str
    path: Path


def places(space: Path) -> list[Place]:
    """Those that are there and not empty. Nothing in them is read."""
    return [Place(tool, path) for tool, path in _usual(space) if _holds_something(path)]


def _usual(space: Path) -> Iterator[tuple[str, Path]]:
    for folder in (space, space.parent) if (space.parent / ".git").exists() else (space,):
        for path in sorted(folder.glob("*.md")):
            if path.name.lower() in INSTRUCTION_FILES:
                yield path.name, path
    for program in WITH_HOME.values():
        yield from ((program.title, path) for path in program.home.memories())
    yield "Basic Memory", Path(os.environ.get("BASIC_MEMORY_HOME") or Path.home() / "basic-memory")
    yield "OpenClaw", Path.home() / ".openclaw" / "workspace"
    yield "Hermes", Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes") / "memories"
    if graph := os.environ.get("MEMORY_FILE_PATH"):
        yield "MCP memory server", Path(graph)


def _holds_something(path: Path) -> bool:
    try:
        return any(path.rglob("*.md")) if path.is_dir() else path.stat().st_size > 0
    except (OSError, ValueError):
        return False
