"""Keeping what we put in a project out of its commits, by git's own local list."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from spacekeeper.store import disk


def repository_above(project: Path) -> Path | None:
    return next((top for top in (project, *project.parents) if (top / ".git").exists()), None)


def list_file(project: Path) -> Path | None:
    if not (top := repository_above(project)):
        return None
    folder = top / ".git"
    if folder.is_file():  # A worktree or a submodule.
        folder = top / os.fsdecode(folder.read_bytes()).removeprefix("gitdir:").strip()
        folder /= os.fsdecode(disk.read_if_there(folder / "commondir") or b"").strip()
    file = folder / "info" / "exclude"
    return file.resolve() if file.is_file() else None


def exclude(project: Path, paths: Iterable[Path]) -> None:
    """Make these the project's lines. With none, the list is as it was before."""
    top, file = repository_above(project), list_file(project)
    if not (top and file):
        return
    inside = sorted(p.relative_to(top).as_posix() for p in paths if p.is_relative_to(top))
    lines = "".join("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", path) + "\n" for path in inside)
    start, end = f"# Spacekeeper: {str(project)!a}\n", "# Spacekeeper: end\n"
    old = os.fsdecode(file.read_bytes())
    above, _, rest = old.partition(start)
    below = rest.partition(end)[2] if end in rest else rest
    block = start + lines + end if lines else ""
    # At the top, where it needs no line end of the person's.
    new = above + block + below if start in old else block + old
    if new != old:
        disk.write_atomically(file, os.fsencode(new))
