"""A folder, or a lone file, as a source."""

import os
import stat
from functools import partial
from pathlib import Path

from spacekeeper.base.system.disk import HAS_RUN_BITS, is_executable
from spacekeeper.records.skills.sources.tree import (
    Cancel,
    Tree,
    TreeFile,
    homes_in,
    is_junk,
    stop_if,
    unusable,
)
from spacekeeper.store.core.kinds import SKILL_FILE


def open_folder(root: Path, cancel: Cancel) -> Tree:
    members: dict[str, TreeFile] = {}
    waiting = [(str(root), "")]
    while waiting:
        stop_if(cancel)
        folder, prefix = waiting.pop()
        try:
            entries = [entry for entry in os.scandir(folder) if not is_junk(entry.name)]
        except PermissionError:
            if not prefix:
                raise
            members[prefix.rstrip("/")] = unusable("it cannot be read")
            continue
        if prefix and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            status = entry.stat(follow_symlinks=False)
            if _is_link(status):
                members[prefix + entry.name] = unusable(link=_target(entry.path, root))
            elif stat.S_ISDIR(status.st_mode):
                waiting.append((entry.path, f"{prefix}{entry.name}/"))
            else:
                members[prefix + entry.name] = _member(entry.path, status)
    return Tree(str(root), root.name, members, is_folder=True)


def looks_like_skills(path: Path) -> bool:
    """At a glance: it may be asked while a window waits."""
    if path.suffix.lower() in (".zip", ".skill") or path.name.lower() == SKILL_FILE.lower():
        return True
    patterns = (f"{depth}[Ss][Kk][Ii][Ll][Ll].md" for depth in ("", "*/", "skills/*/"))
    return any(any(path.glob(pattern)) for pattern in patterns)


def linked_folders(opened: Tree) -> list[str]:
    """The folders of skills elsewhere that it links to. A skill's own links lead to none."""
    homes = homes_in(opened.members)
    links = (
        Path(opened.source, path)
        for path, member in opened.members.items()
        if member.link == "/" and not any(path.startswith(f"{h}/".lstrip("/")) for h in homes)
    )
    return [str(link) for link in sorted(links) if link.is_dir() and looks_like_skills(link)]


def open_file(file: Path) -> Tree:
    title = file.parent.name if file.name.lower().startswith("skill") else file.stem
    return Tree(str(file), title, {SKILL_FILE: _member(str(file), file.stat())})


def _is_link(status: os.stat_result) -> bool:
    junction = 0xA0000003  # Windows' other kind of link to a folder.
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == junction


def _target(link: str, root: Path) -> str:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root):
        return "/"
    return Path(os.path.relpath(target, os.path.dirname(link))).as_posix()


def _member(path: str, status: os.stat_result) -> TreeFile:
    if not stat.S_ISREG(status.st_mode):
        return unusable("it is not an ordinary file")
    runs = HAS_RUN_BITS and is_executable(status)
    return TreeFile(status.st_size, runs, partial(_read, path, status.st_size))


def _read(path: str, size: int, most: int) -> bytes:
    with open(path, "rb") as file:
        # Asking for `most` at once would set that much memory aside for each small file.
        content = file.read(min(size + 1, most))
        return content + file.read(most - len(content)) if len(content) > size else content
