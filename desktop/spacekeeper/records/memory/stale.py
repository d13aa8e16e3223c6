"""The files, scripts and commands that a memory names, and whether its project still has them."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from spacekeeper.base.system.disk import read_if_there
from spacekeeper.base.text.codec import decode

if TYPE_CHECKING:
    import pygit2

_COMPARED = 4_000
_COMMITS_LOOKED_AT = 500
# One that is there to be run. Any other source file that git never had is an example.
_SCRIPT = re.compile(
    r".*/.*\.(?:sh|ps1|bat)|(?:\./[^/]+|(?:.*/)?(?:scripts?|bin|tools)/.+)\.(?:py|m?js|ts|rb)"
    r"|(?:\./)?(?:scripts?|bin)/[\w-]+"
)
_SOURCE = (".py", ".js", ".mjs", ".ts", ".rb")
_AS_AN_EXAMPLE = re.compile(r"(?i)\b(?:examples?|e\.g|such as|for instance)\b|path/to/")
_SENTENCE = re.compile(r"(?<=[.!?;])(?<!e\.g\.)\s+|\n")
_FILE = re.compile(
    r"(?<![^\s`\"'(])(?:\./[\w./-]*\w|[\w.-]+/(?:[\w.-]+/)*(?:[\w.-]*\.[a-z]\w{0,4}|(?=[`\s]))"
    r"|(?<=`)[\w.-]+(?:/[\w.-]+)+(?=[` ])|[\w-]+\.[a-z]\w{0,4})(?=[\s`\"'),;:]|\.(?:\s|$)|$)"
)
# Only npm's `run` takes nothing but a script; the others also take a program or a file.
_TASK = r"(\w(?:[\w:.-]*\w)?)(?![\w:.-]*[\w/<{*$])"
_RUN = re.compile(rf"\bp?npm run {_TASK}|(?:\b(?:yarn|bun) run|`(?:pnpm|yarn)(?! run)) {_TASK}")
_MAKE = re.compile(r"(?:`|\b[Rr]un |\bwith )(make|just) ([\w.-]*\w)")
# Such a sentence may name a thing because it is gone, or must not be there.
_WARNS = re.compile(
    r"(?i)\b(?:never|not|no|fails?|stray|removed|deleted|gone|old|creates?)\b|n['’]t"
)


class Gone(NamedTuple):
    name: str  # As the memory has it.
    new_name: str = ""  # Where git knows it.

    def __str__(self) -> str:
        return f"{self.name} is gone" + (self.new_name and f", and seems to be {self.new_name} now")


class ProjectFiles:
    """A project's folder. Git is asked only about what is missing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.looked_at: set[Path] = set()

    def gone_from(self, text: str) -> list[Gone]:
        found: list[Gone | None] = []
        for sentence in _SENTENCE.split(text[:_COMPARED]):
            warns = _WARNS.search(sentence)
            is_meant = not (warns or _AS_AN_EXAMPLE.search(sentence))
            names = (name for name in _FILE.findall(sentence) if "/" in name or not warns)
            found += (self._file(name, is_meant) for name in names)
            for sure, bare in () if warns else _RUN.findall(sentence):
                is_sure = bool(sure) and is_meant
                found.append(self._command(sure or bare, "package.json", _scripts, is_sure))
            for program, name in () if warns else _MAKE.findall(sentence):
                file = "Makefile" if program == "make" else "justfile"
                is_sure = f"`{program} {name}" in sentence and is_meant
                found.append(self._command(name, file, _targets, is_sure))
        return [gone for gone in dict.fromkeys(found) if gone]

    def _file(self, name: str, is_meant: bool) -> Gone | None:
        """`is_meant` says that the words take it to be there."""
        path = PurePosixPath(name).as_posix()
        self.looked_at.add(self._folder / path)
        if os.path.lexists(self._folder / path) or ".." in path or self._is_elsewhere(path):
            return None
        if self._trees and path in self._trees[0]:
            return Gone(name, self._staged_as(name, path))
        removals = [
            (old, new) for new, old in pairwise(self._trees) if path in old and path not in new
        ]
        if len(removals) > 1:  # It comes and goes, as a folder for work in hand does.
            return None
        for older, newer in removals:
            return Gone(name, self._moved(older.diff_to_tree(newer), name, path))
        # Git never had it. An output or an example must not count as gone.
        is_here = name.startswith("./")
        has_home = is_here or not self._trees or (self._folder / path.partition("/")[0]).exists()
        # With no history to ask, a folder that is there shows that the path is this project's.
        is_placed = not self._trees and "/" in name and (self._folder / path).parent.is_dir()
        is_script = _SCRIPT.fullmatch(name) or (is_placed and (is_here or name.endswith(_SOURCE)))
        return Gone(name) if is_meant and has_home and is_script else None

    def _staged_as(self, name: str, path: str) -> str:
        assert self._repository
        return self._moved(self._repository.index.diff_to_tree(self._trees[0]), name, path)

    def _is_elsewhere(self, path: str) -> bool:
        """In a folder of the project, or made by a build."""
        if not (repository := self._repository):
            return False
        in_folders = (each for each in self._tracked if each.endswith(f"/{path}"))
        is_inside = "/" in path or not self._trees or path not in self._trees[0]
        return repository.path_is_ignored(path) or (is_inside and any(in_folders))

    def _moved(self, changes: "pygit2.Diff", name: str, path: str) -> str:
        changes.find_similar()
        moved = (
            d.new_file.path for d in changes.deltas if d.old_file.path == path != d.new_file.path
        )
        if not (new := next(moved, "")):
            return ""
        prefix = "./" if name.startswith("./") else ""
        return prefix + new if (self._folder / new).exists() else ""

    def _command(
        self, name: str, file: str, read: Callable[[str], dict[str, str]], is_sure: bool
    ) -> Gone | None:
        """`is_sure` says that the words can only be a command of that file."""
        self.looked_at.add(self._folder / file)
        today = read(decode(read_if_there(self._folder / file)))
        if not today or name in today or "%" in today:
            return None
        inner = (each for each in self._tracked if each.endswith(f"/{file}"))
        if any(name in read(decode(read_if_there(self._folder / each))) for each in inner):
            return None
        for earlier in map(read, self._versions(file)):
            if name in earlier:
                same = (
                    n for n, body in today.items() if body == earlier[name] and n not in earlier
                )
                return Gone(name, next(same, ""))
        return Gone(name) if is_sure else None

    def _versions(self, file: str) -> Iterator[str]:
        blobs = {tree[file].id: tree[file] for tree in self._trees if file in tree}
        return (decode(blob.read_raw()) for blob in blobs.values())

    @cached_property
    def _repository(self) -> "pygit2.Repository | None":
        import pygit2

        with suppress(pygit2.GitError, OSError):
            return pygit2.Repository(self._folder) if (self._folder / ".git").exists() else None
        return None

    @cached_property
    def _tracked(self) -> list[str]:
        import pygit2

        with suppress(pygit2.GitError, OSError):
            return [entry.path for entry in self._repository.index] if self._repository else []
        return []

    @cached_property
    def _trees(self) -> list["pygit2.Tree"]:
        """Those of this branch's commits, newest first."""
        import pygit2

        with suppress(pygit2.GitError, OSError, KeyError):
            if repository := self._repository:
                (commits := repository.walk(repository.head.target)).simplify_first_parent()
                return [commit.tree for commit in islice(commits, _COMMITS_LOOKED_AT)]
        return []


def _scripts(package: str) -> dict[str, str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {name: str(body) for name, body in json.loads(package)["scripts"].items()}
    return {}


def _targets(makefile: str) -> dict[str, str]:
    """With "%" among them where the file can have targets that it does not name."""
    rules = re.findall(r"(?m)^@?([\w. -]+):(?!=).*\n?((?:[ \t].*\n?)*)", makefile)
    found = {name: body.strip() for names, body in rules for name in names.split()}
    return found | ({"%": ""} if re.search(r"(?m)^(?:-?include|import|mod|%|\$)", makefile) else {})
