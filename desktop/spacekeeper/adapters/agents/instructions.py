"""The instruction files that agents load without us."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spacekeeper.adapters.agents.catalog import PROGRAMS, WITH_HOME
from spacekeeper.base.system.repositories import repository_above

_LARGEST = 300_000  # Characters. No agent loads more.
_MOST_FILES = 60
_INCLUDE = re.compile(r"(?<![^\s(])@([\w./~-]+\.md)\b", re.IGNORECASE)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def instructions_in(folder: Path, agent: str = "") -> dict[Path, str]:
    """Each file's text, with the files that it includes. Without `agent`, those of any program.

    A file that would be loaded if it were there has an empty text.
    """
    programs = [PROGRAMS[agent]] if agent else WITH_HOME.values()
    top = repository_above(folder) or folder
    # Not every agent looks above the repository, so for one agent that is not counted on.
    folders = [f for f in (folder, *folder.parents) if not agent or f.is_relative_to(top)]
    found: dict[Path, str] = {}
    for program in programs:
        own = [program.home.folder()] if agent in WITH_HOME else []
        for place in (*folders, *own):
            for group in program.instructions:
                for name in group.split():
                    found |= (texts := dict(_texts_at(_spelled(place / name))))
                    if agent and any(texts.values()):
                        break
    follows_includes = agent in ("", "claude-code", "gemini-cli")
    for file, text in list(found.items()) if follows_includes else ():
        included = (file.parent / name for name in includes_in(text))
        found |= {path: _text_of(path) for path in included if _is_inside(path, file.parent)}
    return found


def includes_in(text: str) -> list[str]:
    """The files that it names with an @, outside code."""
    return _INCLUDE.findall(_CODE.sub("", text))[:_MOST_FILES] if "@" in text else []


def _spelled(path: Path) -> Path:
    """As the disk has it, in whatever letter case."""
    with suppress(OSError):
        names = [] if path.exists() else os.listdir(path.parent)
        return next((path.with_name(n) for n in names if n.lower() == path.name.lower()), path)
    return path


def _texts_at(path: Path) -> Iterator[tuple[Path, str]]:
    yield path, _text_of(path)
    with suppress(OSError):
        for file in sorted(path.rglob("*.md"))[:_MOST_FILES]:
            yield file, _text_of(file)


def _is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _text_of(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            with file.open(encoding="utf-8-sig", errors="replace") as text:
                return text.read(_LARGEST)
    return ""
