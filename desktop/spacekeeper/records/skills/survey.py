"""Looking at sources, to say what installing them would bring."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode, text_or_none
from spacekeeper.records.skills.format import fields_of
from spacekeeper.records.skills.names import name_from
from spacekeeper.records.skills.soundness import MOST_BYTES
from spacekeeper.records.skills.sources import folder, tree
from spacekeeper.records.skills.sources.archive import open_archive
from spacekeeper.records.skills.sources.tree import Cancel, Tree, TreeFile
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.survey import printable

_ADDRESS = re.compile(r"[A-Za-z][\w+.-]+:(?://|:)|[\w.-]+@[\w.-]+:")


class RefusedSource(NamedTuple):
    source: str
    code: str
    message: str


@dataclass(frozen=True, eq=False)
class FoundSkill:
    name: str
    description: str
    source: str
    inside: str
    clash: bool  # The name is taken: in the space, or by a skill found before this one.
    left_out: tuple[str, ...]
    members: Mapping[str, TreeFile] = field(repr=False)

    @property
    def place(self) -> str:
        return f"{self.source}/{self.inside}" if self.inside else self.source

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members.values())


class Survey:
    """It holds archives and fetched repositories open: close it after installing."""

    def __init__(self, taken: set[str], mask: Callable[[str], str], cancel: Cancel) -> None:
        self.found: list[FoundSkill] = []
        self.refused: list[RefusedSource] = []
        self._taken = taken
        self._mask = mask
        self._cancel = cancel
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def add(self, source: str) -> None:
        try:
            opened = self._open(source)
            if not (skills := tree.skills_in(opened.members)):
                raise _no_skill(opened)
        except (SpaceError, OSError) as error:
            self._refuse(source, error)
            return
        for inside, members in skills.items():
            tree.stop_if(self._cancel)
            try:
                self.found.append(self._examine(opened, inside, members))
            except (SpaceError, OSError) as error:
                self._refuse(f"{opened.source}/{inside}".removesuffix("/"), error)

    def _open(self, source: str) -> Tree:
        if _ADDRESS.match(source) and not os.path.lexists(source):
            from urllib.parse import urlsplit
            from urllib.request import url2pathname

            from spacekeeper.records.skills.sources.git import open_repository

            # A dropped file arrives as a file: address too.
            local = url2pathname(urlsplit(source).path) if source.startswith("file:///") else ""
            is_repository = any(os.path.exists(f"{local}/{mark}") for mark in (".git", "HEAD"))
            if not local or is_repository:
                return open_repository(source, self._resources, self._cancel)
            source = local
        path = Path(os.path.realpath(os.path.expanduser(source)))
        if not source or not path.exists():
            raise SpaceError("not_found", "There is no such file or folder.")
        if path.is_dir():
            return folder.open_folder(path, self._cancel)
        if path.is_file() and path.suffix.lower() in (".zip", ".skill"):
            return open_archive(path, self._resources)
        if path.is_file() and path.suffix.lower() == ".md":
            lone = folder.open_file(path)
            start = decode(lone.members[SKILL_FILE].read(MOST_BYTES))
            if "skill" in path.name.lower() or fields_of(start).get("description"):
                return lone
        raise SpaceError(
            "bad_source",
            f"A skill is a folder, a .zip or .skill archive, a {SKILL_FILE} or a git address.",
        )

    def _examine(self, opened: Tree, inside: str, members: Mapping[str, TreeFile]) -> FoundSkill:
        files, left_out = tree.installable(members)
        document = fields_of(text_of_skill_file(files[SKILL_FILE].read(MOST_BYTES)))
        titles = (document.get("name"), inside.rpartition("/")[2], opened.title)
        name = name_from(*(title for title in titles if self._mask(title) == title))
        source = opened.source
        if opened.is_folder:
            source, inside = str(Path(source, inside)), ""
        clash = name.casefold() in self._taken
        self._taken.add(name.casefold())
        description = self._mask(document.get("description"))
        place = (self._mask(printable(source)), printable(inside))
        return FoundSkill(name, description, *place, clash, tuple(left_out), files)

    def _refuse(self, source: str, error: SpaceError | OSError) -> None:
        tree.stop_if(self._cancel)
        if _ADDRESS.match(source):
            from spacekeeper.base.system.git_program import without_credentials

            source = without_credentials(source)
        self.refused.append(refusal(source, error, self._mask))


def refusal(source: str, error: SpaceError | OSError, mask: Callable[[str], str]) -> RefusedSource:
    if isinstance(error, OSError):
        error = SpaceError("unreadable", f"It cannot be read: {error}.")
    return RefusedSource(mask(printable(source)), error.code, mask(error.message))


def text_of_skill_file(content: bytes) -> str:
    if (text := text_or_none(content)) is None:
        what = "holds NUL bytes, as UTF-16 does" if b"\0" in content else "is not UTF-8 text"
        raise SpaceError("not_utf8", f"{SKILL_FILE} {what}. Save it again as UTF-8.")
    if not text.strip("\ufeff \t\r\n"):
        raise SpaceError("empty", f"{SKILL_FILE} is empty.")
    return text


def _no_skill(opened: Tree) -> SpaceError:
    message = f"There is no {SKILL_FILE} in it."
    if any(member.link for member in opened.members.values()):
        message += " Links are not followed; install what they lead to."
    elif any(path.lower().endswith((".zip", ".skill")) for path in opened.members):
        message += " Install the archives in it by their own names."
    return SpaceError("no_skill", message)
