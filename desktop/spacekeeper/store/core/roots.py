"""The Agent and User roots: this person's two stores, which every space shares."""

from functools import lru_cache
from pathlib import Path

from spacekeeper.base.system import home
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES
from spacekeeper.store.core.paths import SETTINGS_FILE

AGENT, USER = "Agent", "User"
# The files at the top of each, in the order in which a job is given them.
STANDING_FILES = {
    AGENT: ("GUARDRAILS.md", "AGENTS.md", "CONTEXT.md", "TOOLS.md"),
    USER: ("USER.md",),
}
_FOLDERS = {AGENT: ("memory", "skills"), USER: ("memory",)}


def folder_of(name: str) -> Path:
    return _resolved(home.data_folder() / name)


def name_of(folder: Path) -> str:
    """Empty for a space. A root is known by its place, which no edit can claim."""
    return next((name for name in STANDING_FILES if folder == folder_of(name)), "")


def split(path: str) -> tuple[str, str]:
    """The root that a path such as `User/USER.md` names, if any, and the path inside it."""
    top, _, inside = path.partition("/")
    return (top, inside) if top in STANDING_FILES else ("", path)


def top_names(folder: Path) -> tuple[str, ...]:
    """The names at the top of a space or a root under which files are tracked."""
    if name := name_of(folder):
        return (SETTINGS_FILE, "proposals", *STANDING_FILES[name], *_FOLDERS[name])
    return TRACKED_TOP_NAMES


@lru_cache(maxsize=16)
def _resolved(folder: Path) -> Path:
    return folder.resolve()
