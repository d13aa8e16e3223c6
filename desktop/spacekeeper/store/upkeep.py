"""Packing history's loose objects, which is work for idle moments."""

import os
import shutil
import subprocess
from pathlib import Path

_LOOSE_OBJECTS_WORTH_PACKING = 1000
_MOST_PACKS = 20
_OBJECT_FOLDERS = 256


def repack_if_due(history: Path) -> bool:
    """Uses the installed git. Without one, history only takes more room."""
    git = shutil.which("git")
    # Hashes spread evenly, so a few folders tell how many objects there are in all.
    sample = sum(1 for _ in history.glob("objects/1[0-7]/*"))
    if not git or sample * _OBJECT_FOLDERS // 8 < _LOOSE_OBJECTS_WORTH_PACKING:
        return False
    packs = sum(1 for _ in history.glob("objects/pack/*.pack"))
    into_one = ["-a", "--keep-unreachable"] if packs >= _MOST_PACKS else []
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = [git, f"--git-dir={history}", "repack", "-d", "-q", "-n", *into_one]
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    return done.returncode == 0
