"""Keeping what we put in a project out of its commits."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import NO_CONSOLE
from spacekeeper.base.system import disk
from spacekeeper.base.system.repositories import git_folder, repository_above
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.codec import decode
from spacekeeper.services.connect import registry

IGNORE = ".gitignore"
_START, _END = "# Spacekeeper: for this machine only\n", "# Spacekeeper: end\n"
_GIT_SECONDS = 30


def list_file(project: Path) -> Path | None:
    """The repository's local list, which need not be there yet."""
    folder = git_folder(project)
    return (folder / "info" / "exclude").resolve() if folder else None


def tracked(project: Path, paths: Iterable[Path]) -> dict[Path, bool]:
    """The files at or below these paths that git tracks, and whether it overlooks their changes."""
    top = repository_above(project)
    inside = [_inside(top, path) for path in paths if top and path.is_relative_to(top)]
    if not (top and inside and list_file(project)):
        return {}
    folders = {path.partition("/")[0] for path in inside}
    listed = _git(top, "--literal-pathspecs", "ls-files", "-zv", "--", *folders)
    ours = tuple(f"{path}/" for path in inside)
    return {top / row[2:]: row[0] in "Ssh" for row in listed if f"{row[2:]}/".startswith(ours)}


def as_staged(project: Path, file: Path) -> str:
    top = repository_above(project) or project
    return "".join(_git(top, "cat-file", "blob", f":{_inside(top, file)}"))


def ignore_whole(folder: Path, *, on: bool) -> None:
    """For a folder that outlives its connection. The rule goes when the folder does."""
    _set_block(folder / IGNORE, "*\n" if on else "")


def _paths(saved: dict[str, list[str]]) -> tuple[set[Path], set[Path]]:
    return set(map(Path, saved.get("lists", ()))), set(map(Path, saved.get("overlooked", ())))


class Exclusion:
    """One project's lines in git's lists, and the tracked files that git was told to overlook."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._top = repository_above(project)
        self._record = registry.name_for("git", project).with_suffix(".json")
        loss = f"It listed what git was told to leave out in {project}. Connect it again."
        self._lists, self.overlooked = read_state(self._record, _paths, loss) or (set(), set())

    def cover(self, paths: Iterable[Path]) -> None:
        """Make these the paths that git leaves out. With none, all is as it was before."""
        ours = {path for path in paths if path.is_relative_to(self._top or self._project)}
        try:
            self._write_local_list(ours)
            self._write_ignore_files(ours)
            self._overlook(ours | self._lists)
        finally:
            facts = {"lists": self._lists, "overlooked": self.overlooked}
            saved = json.dumps({key: sorted(map(str, found)) for key, found in facts.items()})
            _replace(self._record, saved if self._lists or self.overlooked else "")

    def _write_local_list(self, paths: Collection[Path]) -> None:
        if self._top and (file := list_file(self._project)):
            start = f"# Spacekeeper: {str(self._project)!a}\n"
            _set_block(file, _lines(self._top, paths), start)

    def _write_ignore_files(self, paths: Collection[Path]) -> None:
        """The local list needs a repository, and yields to every .gitignore.

        So an agent's folder gets one of ours. A person's own is added to only as a last resort.
        """
        wanted: dict[Path, set[Path]] = defaultdict(set)
        for path in paths:
            below = (f for f in path.parents if f.parent == self._project)
            if (folder := next(below, None)) and not _foreign_text(folder / IGNORE):
                wanted[folder / IGNORE].add(path)
        covered = {path for listed in wanted.values() for path in listed}
        self._write(wanted)
        for path in self._still_seen(paths) if list_file(self._project) else set(paths) - covered:
            wanted[path.parent / IGNORE].add(path)
        self._write(wanted)

    def _write(self, wanted: dict[Path, set[Path]]) -> None:
        self._lists |= wanted.keys()
        for file in self._lists:
            paths = wanted.get(file, set())
            itself = {file} if paths and not _foreign_text(file) else set()
            _set_block(file, _lines(file.parent, paths | itself))
        self._lists = set(wanted)

    def _still_seen(self, paths: Collection[Path]) -> set[Path]:
        if not (self._top and paths):
            return set()
        names = [f"./{_inside(self._top, path)}" for path in paths]
        ignored = _git(self._top, "check-ignore", "--no-index", "-z", "--stdin", names=names)
        return set(paths) - {self._top / name for name in ignored}

    def _overlook(self, paths: Collection[Path]) -> None:
        """No list has a say over a tracked file. A mark that the person set stays theirs."""
        found = tracked(self._project, {*paths, *self.overlooked})
        ours = {file for file in found if any(map(file.is_relative_to, paths))}
        released = (self.overlooked - ours) & found.keys()
        self._mark(released, "--no-skip-worktree")
        self._mark(released, "--no-assume-unchanged")
        self.overlooked &= ours
        if due := {file for file in ours if not found[file]}:
            self.overlooked |= due
            self._mark(due, "--skip-worktree")
            # A sparse checkout takes that mark off again.
            lost = [
                file for file, is_marked in tracked(self._project, due).items() if not is_marked
            ]
            self._mark(lost, "--assume-unchanged")

    def _mark(self, files: Collection[Path], option: str) -> None:
        if self._top and files:
            names = [_inside(self._top, file) for file in files]
            _git(self._top, "update-index", option, "-z", "--stdin", names=names)


def _inside(top: Path, path: Path) -> str:
    return path.relative_to(top).as_posix()


def _lines(top: Path, paths: Iterable[Path]) -> str:
    inside = sorted(_inside(top, path) for path in paths)
    return "".join("/" + re.sub(r"[\\*?\[]| $", r"\\\g<0>", path) + "\n" for path in inside)


def _foreign_text(file: Path, start: str = _START) -> str:
    text = os.fsdecode(disk.read_if_there(file) or b"")
    first, last = (re.escape(line.strip()) for line in (start, _END))
    return re.sub(rf"(?s)\n?{first}\r?\n.*?{last}\r?\n(?=(.)?)", _joint, text)


def _joint(block: re.Match[str]) -> str:
    """The line end before a block is ours, and stays only to part the lines around it."""
    return "\n" if block[0].startswith("\n") and block[1] else ""


def _set_block(file: Path, lines: str, start: str = _START) -> None:
    """At the end, where it has the last word."""
    old, block = os.fsdecode(disk.read_if_there(file) or b""), start + lines + _END
    if lines and (old.endswith(block) or (start != _START and block in old)):
        return
    rest = _foreign_text(file, start)
    _replace(file, rest + ("\n" if rest else "") + block if lines else rest)


def _replace(file: Path, text: str) -> None:
    if os.fsencode(text) == (disk.read_if_there(file) or b""):
        return
    if text:
        disk.write_atomically(file, os.fsencode(text))
    else:
        file.unlink()


def _git(top: Path, *words: str, names: Iterable[str] = ()) -> list[str]:
    """Without git, nothing counts as ignored or tracked, and nothing can be committed."""
    if not (program := shutil.which("git")):
        return []
    try:
        done = subprocess.run(
            [program, "-C", top, "-c", "core.fsmonitor=", *words],
            input=b"".join(os.fsencode(name) + b"\0" for name in names),
            env={name: text for name, text in os.environ.items() if not name.startswith("GIT_")},
            capture_output=True,
            timeout=_GIT_SECONDS,
            creationflags=NO_CONSOLE,
        )
    except subprocess.TimeoutExpired as error:
        raise _failed(top, "it did not answer") from error
    if done.returncode > 1:  # With 1, check-ignore only says that it found none.
        raise _failed(top, decode(done.stderr).strip().partition("\n")[0])
    return [row for row in os.fsdecode(done.stdout).split("\0") if row]


def _failed(top: Path, cause: str) -> SpaceError:
    return SpaceError("git", f"Git could not be told what to leave out in {top} ({cause}).")
