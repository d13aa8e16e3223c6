"""The fixed names in a space, and which paths may stand in one."""

import os
import re
from pathlib import Path

from spacekeeper.base.errors import SpaceError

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
# What editors, browsers and cloud services keep beside a file while they work on it. Unlike
# litter, such a name can be in history, so it is ignored by a rule.
TEMPORARY = (
    r"(?i:~\$[^/]*|\.~lock\.[^/]*#|\.[^/]+\.icloud|\.nfs[0-9a-f]{8,}|\.fuse_hidden[0-9a-f]+"
    r"|[^/]*\.(?:tmp|tmp\.\d+\.\d+|sw[op]|kate-swp|crswap|crdownload|!sync)"
    r"|[^/]*\.sb-[0-9a-f]{8}-\w{6}(?:/.*)?)"
)
_UNSAFE = re.compile("[\x00-\x1f\x7f\\\\\ud800-\udfff]")


def is_litter(name: str) -> bool:
    return _LITTER.fullmatch(name) is not None


def is_temporary(name: str) -> bool:
    return re.fullmatch(TEMPORARY, name) is not None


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
    folders = way_to(path)[:-1]
    return next((folder for folder in folders if os.path.islink(root / folder)), None)


def way_to(path: str) -> list[str]:
    """The folders above a path, from the top, and the path itself."""
    parts = path.split("/")
    return ["/".join(parts[: depth + 1]) for depth in range(len(parts))]


def below(folder: str) -> tuple[str, str]:
    """The bounds between which every path under `folder` sorts."""
    return f"{folder}/", f"{folder}0"
