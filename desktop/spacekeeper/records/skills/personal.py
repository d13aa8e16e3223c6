"""The person's own skills in their agents' folders, which an agent loads whatever the space says.

Claude Code takes one in place of the space's skill of that name; others list it beside it.
"""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived, read_state, strings
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.sources.agent_folders import personal_folders
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store

# In such a folder, it lists the skills there that are our own copies.
OUR_COPIES = ".spacekeeper-copies.json"
MOVING = (
    "They go to a backup, from which you can put them back. Agents then get these skills from "
    "this space alone: in connected projects, and in its threads."
)
_PREFERS_THEM = "claude-code"
_NOTE = "original.json"


class Original(NamedTuple):
    name: str  # Of the space's skill.
    path: str  # Where the agent finds it, or found it.
    backup: str = ""  # Where it is now, once it has been moved aside.


def clashes(store: Store, sources: Mapping[str, str]) -> dict[str, list[str]]:
    """By skill, the personal ones of its name or that it came from. `sources` has each source."""
    came_from = {source: name for name, source in sources.items() if source}
    found: dict[str, list[str]] = {}
    for folder in personal_folders():
        for place in _skills_in(store, folder):
            name = place.name if place.name in sources else came_from.get(os.path.realpath(place))
            if name:
                found.setdefault(name, []).append(str(place))
    return found


def hidden_from(store: Store, agent: str) -> set[str]:
    """The names under which this program loads a personal skill, and never the space's."""
    folders = (f for f, owner in personal_folders().items() if owner == agent == _PREFERS_THEM)
    return {place.name for folder in folders for place in _skills_in(store, folder)}


def effect_of(path: str) -> str:
    if personal_folders().get(Path(path).parent) == _PREFERS_THEM:
        return f"Claude Code loads {path} instead, so editing or switching it here has no effect."
    return f"Agents also load {path}, whatever is edited or switched off here."


def moved_aside() -> list[Original]:
    loss = "It said where the skill beside it was moved from. Move that back by hand."
    notes = sorted(_backups().glob(f"*/{_NOTE}"))
    read = (read_state(note, lambda row: Original(*strings(row)), loss) for note in notes)
    return [original for original in read if original and os.path.lexists(original.backup)]


def move_aside(name: str, path: str) -> Original:
    """A link is moved as a link, and what it leads to stays."""
    folder = _backups() / f"{name}-{os.urandom(4).hex()}"
    original = Original(name, path, str(folder / Path(path).name))
    # First, so that a crash cannot leave a folder whose place nobody knows.
    write_atomically(folder / _NOTE, json.dumps(original).encode())
    _move(path, original.backup)
    return original


def put_back(original: Original) -> None:
    if os.path.lexists(original.path):
        message = f"{original.path} is there again. The earlier one stays in {original.backup}."
        raise SpaceError("exists", message)
    _move(original.backup, original.path)
    (folder := Path(original.backup).parent).joinpath(_NOTE).unlink()
    with suppress(OSError):
        folder.rmdir()


def _move(source: str, target: str) -> None:
    try:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
    except OSError as error:
        raise SpaceError("disk", f"{source} could not be moved to {target}: {error}.") from error


def _backups() -> Path:
    return home.data_folder() / "original-skills"


def _skills_in(store: Store, folder: Path) -> list[Path]:
    try:
        ours = read_derived(folder / OUR_COPIES, strings) or ()
        places = sorted(place for place in folder.iterdir() if place.name not in ours)
    except OSError:
        return []
    return [
        place
        for place in places
        if any(os.path.isfile(place / main) for main in (SKILL_FILE, SKILL_FILE.lower()))
        and os.path.realpath(place) != str(store.root / folder_of(place.name))
    ]
