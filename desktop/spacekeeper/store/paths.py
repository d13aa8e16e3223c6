"""The fixed names in a space, and which paths may stand in one."""

import re
from pathlib import Path

from spacekeeper.errors import SpaceError

SETTINGS_FILE = "space.toml"
EVENT_LOG = "events.log"
MEMORY_INDEX = "memory/MEMORY.md"
PRIVATE_FOLDER = ".space"

# What operating systems, editors and other tools leave beside people's files.
_LITTER = re.compile(
    r"(?:\.git|git~1)[. ]*(?::.*)?|\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__"
    r"|__MACOSX|4913"
    r"|\._.*|\.#.*|#.*#|.*~|\..*\.(?:sw[a-p]|swx|tmp)|.*___jb_(?:tmp|old)___|\.goutputstream-.*",
    re.IGNORECASE,
)
CONFLICT_COPY = "conflict_copy"
# Dropbox and Nextcloud; Syncthing.
_CONFLICT_MARK = re.compile(
    r"(?: \([^()/]*conflicted copy[^()/]*\)(?: \(\d+\))?|\.sync-conflict-\d{8}-\d{6}(?:-\w{7})?)"
    r"(?=(?:\.[^./]*)?$)",
    re.IGNORECASE,
)
_UNSAFE = re.compile("[\x00-\x1f\x7f\\\\\ud800-\udfff]")


def is_litter(name: str) -> bool:
    return _LITTER.fullmatch(name) is not None


def original_of(path: str) -> str:
    """The file that a conflict copy was made of; for any other path, that path."""
    return _CONFLICT_MARK.sub("", path)


def is_safe(path: str) -> bool:
    """A relative path with forward slashes that stays below its folder."""
    return not _UNSAFE.search(path) and not any(
        part in ("", ".", "..") or is_litter(part) for part in path.split("/")
    )


def require_safe(path: str) -> None:
    if not is_safe(path):
        raise SpaceError("invalid_path", f"{path!r} is not a path that a space can hold.")


def link_on_the_way(root: Path, path: str) -> str | None:
    """The first folder above `path` that is a symbolic link."""
    parts = path.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if (root / folder).is_symlink()), None)


def below(folder: str) -> tuple[str, str]:
    """The bounds between which every path under `folder` sorts."""
    return f"{folder}/", f"{folder}0"
