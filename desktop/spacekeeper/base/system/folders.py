"""Removing a folder that may hold a git repository."""

import shutil
from contextlib import suppress
from pathlib import Path


def remove_folder(folder: Path) -> None:
    """As much of it as can be removed. Git's objects are read-only, which stops Windows."""
    for file in folder.rglob("*"):
        with suppress(OSError):
            if file.is_file() and not file.is_symlink():
                file.chmod(0o600)
    shutil.rmtree(folder, ignore_errors=True)
