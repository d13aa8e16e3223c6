"""Finding the git repository that a folder is in, without running git."""

import os
import re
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


def main_folder(project: Path) -> Path | None:
    """The one that its repository's worktrees were made from."""
    common = git_folder(project)
    if common is None or "modules" in common.parent.parts[-3:]:
        return repository_above(project)
    return common.parent if common.name.startswith(".") else common


def with_worktrees(project: Path) -> list[Path]:
    """The folder, and its like in each other worktree of its repository."""
    top, common = repository_above(project), git_folder(project)
    if not (top and common):
        return [project]
    links = sorted(common.glob("worktrees/*/gitdir"))
    tops = [(f.parent / os.fsdecode(f.read_bytes()).strip()).resolve().parent for f in links]
    others = (each / project.relative_to(top) for each in (main_folder(project) or top, *tops))
    return [project, *(other for other in others if not other.is_relative_to(project))]


def remotes(project: Path) -> list[str]:
    """Their addresses: that of `upstream` first, which a fork shares, then that of `origin`."""
    import pygit2

    common = git_folder(project)
    try:
        entries = pygit2.Config(str(common / "config")) if common else ()
        found = {e.name: e.value for e in entries if re.fullmatch(r"remote\..+\.url", e.name)}
    except (pygit2.GitError, OSError, ValueError):
        return []
    first = (found.get(f"remote.{name}.url") for name in ("upstream", "origin"))
    return [address for address in dict.fromkeys((*first, *found.values())) if address]
