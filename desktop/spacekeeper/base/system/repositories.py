"""Finding the git repository that a folder is in, without running git."""

import os
from pathlib import Path

from spacekeeper.base.system import disk


def repository_above(project: Path) -> Path | None:
    return next((top for top in (project, *project.parents) if (top / ".git").exists()), None)


def git_folder(project: Path) -> Path | None:
    """The one that all worktrees of its repository share."""
    if not (top := repository_above(project)):
        return None
    folder = top / ".git"
    if folder.is_file():  # A worktree or a submodule.
        folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        folder /= os.fsdecode(disk.read_if_there(folder / "commondir") or b"").strip()
    return folder.resolve() if (folder / "HEAD").exists() else None
