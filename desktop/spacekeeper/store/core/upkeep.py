"""Packing history's loose objects, which is work for idle moments."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from spacekeeper.base.program import NO_CONSOLE

_LOOSE_OBJECTS_WORTH_PACKING = 1000
# A large folder's listing is stored whole at each commit, so few objects can fill a disk.
_LOOSE_BYTES_WORTH_PACKING = 50_000_000
_MOST_PACKS = 20
_OBJECT_FOLDERS = 256


def repack_if_due(history: Path) -> bool:
    """Uses the installed git. Without one, history only takes more room."""
    git = shutil.which("git")
    if not git or not _is_due(history):
        return False
    packs = sum(1 for _ in history.glob("objects/pack/*.pack"))
    into_one = ["-a", "--keep-unreachable"] if packs >= _MOST_PACKS else []
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = [git, f"--git-dir={history}", "repack", "-d", "-q", "-n", *into_one]
    done = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        creationflags=NO_CONSOLE,
    )
    return done.returncode == 0


def _is_due(history: Path) -> bool:
    # Hashes spread evenly, so a few folders tell how much there is in all.
    sizes = []
    for file in history.glob("objects/1[0-7]/*"):
        with suppress(FileNotFoundError):  # Another process may be packing.
            sizes.append(file.stat().st_size)
    scale = _OBJECT_FOLDERS // 8
    return (
        len(sizes) * scale >= _LOOSE_OBJECTS_WORTH_PACKING
        or sum(sizes) * scale >= _LOOSE_BYTES_WORTH_PACKING
    )
