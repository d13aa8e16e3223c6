"""Looking at sources, to say what installing them would bring."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode, decode_exactly, text_or_none
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.records.skills.format import fields_of
from spacekeeper.records.skills.names import free_name, name_from, some_of
from spacekeeper.records.skills.soundness import MOST_BYTES
from spacekeeper.records.skills.sources import folder, tree
from spacekeeper.records.skills.sources.archive import open_archive
from spacekeeper.records.skills.sources.file_names import respelt
from spacekeeper.records.skills.sources.outside_files import OutsideFiles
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
    clash: bool  # The name is taken: in the space, or by a copy found before this one.
    notes: tuple[str, ...]  # What was left out, brought along or named otherwise.
    members: Mapping[str, TreeFile] = field(repr=False)
    relinks: Mapping[str, Mapping[str, str]] = field(default_factory=dict, repr=False)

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
        self.copies: list[FoundSkill] = []  # Of skills that were found before, so not offered.
        self.refused: list[RefusedSource] = []
        self._taken = taken
        self._mask = mask
        self._cancel = cancel
        self._resources = ExitStack()
        self._opened: set[str] = set()
        self._namesakes: dict[str, list[FoundSkill]] = {}  # By the name that they give themselves.
        self._given: set[str] = set()
        self._first: dict[str, FoundSkill] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def add(self, source: str) -> None:
        try:
            opened = self._open(source)
            if opened.is_folder and opened.source in self._opened:
                return
            self._opened.add(opened.source)
            linked = folder.linked_folders(opened) if opened.is_folder else []
            if not all(map(is_utf8, opened.members)):
                opened = replace(opened, members=respelt(opened.members))
            if not (skills := tree.skills_in(opened.members)) and not linked:
                raise _no_skill(opened)
        except (SpaceError, OSError) as error:
            self._refuse(source, error)
            return
        examined: dict[str, FoundSkill] = {}
        repeats = set()
        for inside, members in skills.items():
            with self._refusing(opened, inside):
                found = self._examine(opened, inside, members)
                if _repeats(found, inside, skills, examined):
                    repeats.add(inside)
                examined[inside] = found if inside in repeats else self._named(found)
        # Only now, as a link from one skill to another needs the name that the other gets.
        names = {home: posixpath.basename(home) for home in tree.homes_in(opened.above)}
        names |= {inside: found.name for inside, found in examined.items()}
        for inside, found in examined.items():
            with self._refusing(opened, inside):
                whole = self._whole(found, opened, inside, names)
                first = self._first.setdefault(whole.name, whole)
                is_copy = first is not whole and (inside in repeats or _is_copy(first, whole))
                (self.copies if is_copy else self.found).append(whole)
        for link in linked:
            self.add(link)

    @contextmanager
    def _refusing(self, opened: Tree, inside: str) -> Iterator[None]:
        tree.stop_if(self._cancel)
        try:
            yield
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
            if not local or is_repository or ("/tree/" in local and not os.path.exists(local)):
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
        files, left_out = tree.installable(opened, inside, members)
        document = fields_of(text_of_skill_file(files[SKILL_FILE].read(MOST_BYTES)))
        titles = (document.get("name"), inside.rpartition("/")[2], opened.title)
        name = name_from(*(title for title in titles if self._mask(title) == title))
        description = self._mask(document.get("description"))
        place = (self._mask(printable(opened.source)), printable(inside))
        return FoundSkill(name, description, *place, False, tuple(left_out), files)

    def _named(self, found: FoundSkill) -> FoundSkill:
        """A different skill of a name that was found before takes on that of a folder above it."""
        namesakes = self._namesakes.setdefault(found.name, [])
        if copy := next((other for other in namesakes if _is_copy(other, found)), None):
            return replace(found, name=copy.name, clash=True)
        if found.name in self._given:
            theirs = re.split(r"[/\\]", namesakes[0].place) if namesakes else []
            *above, _ = re.split(r"[/\\]", found.place)
            own = [part for part in above if part not in (*theirs, "skills")]
            longer = [name_from(" ".join([*own[-n:], found.name])) for n in (1, 2)]
            name = next((name for name in longer if name not in self._given), longer[0])
            name = free_name(name, self._given.__contains__)
            note = f"Another skill in this install is called {found.name}, so this one is {name}."
            found = replace(found, name=name, notes=(*found.notes, note))
        self._given.add(found.name)
        namesakes.append(found)
        return replace(found, clash=found.name.casefold() in self._taken)

    def _whole(
        self, found: FoundSkill, opened: Tree, inside: str, names: Mapping[str, str]
    ) -> FoundSkill:
        outside = OutsideFiles(opened, inside, found.members, names)
        if brought := outside.brought:
            note = f"Brought along from outside its folder: {some_of(list(brought))}."
            found = replace(found, members={**found.members, **brought}, notes=(*found.notes, note))
        if outside.left:
            note = f"It names files that are not at that path here: {', '.join(outside.left)}"
            found = replace(found, notes=(*found.notes, self._mask(note)))
        has_others = any(
            opened.members.get(posixpath.join(inside, path)) is not member
            for path, member in found.members.items()
            if path != SKILL_FILE
        )
        # A folder is its own source, unless an update needs what lies around it.
        if opened.is_folder and not (outside.relinks or has_others):
            own = self._mask(printable(str(Path(opened.source, inside))))
            found = replace(found, source=own, inside="")
        return replace(found, relinks=outside.relinks)

    def _refuse(self, source: str, error: SpaceError | OSError) -> None:
        tree.stop_if(self._cancel)
        if _ADDRESS.match(source):
            from spacekeeper.base.system.git_program import without_credentials

            source = without_credentials(source)
        self.refused.append(refusal(source, error, self._mask))


def _is_copy(one: FoundSkill, other: FoundSkill) -> bool:
    return one.members.keys() == other.members.keys() and all(
        member.size == other.members[path].size
        and member.read(MOST_BYTES) == other.members[path].read(MOST_BYTES)
        for path, member in one.members.items()
    )


def _repeats(
    found: FoundSkill,
    inside: str,
    skills: Mapping[str, Mapping[str, TreeFile]],
    earlier: Mapping[str, FoundSkill],
) -> bool:
    """Whether it is part of an outer skill and also stands alone, as in an export of both.

    The two differ in their links. Nothing is lost, as the outer skill keeps its files.
    """
    return tree.is_part(inside, skills) and any(
        (other.name, other.description) == (found.name, found.description)
        and not tree.is_part(home, skills)
        for home, other in earlier.items()
    )


def refusal(source: str, error: SpaceError | OSError, mask: Callable[[str], str]) -> RefusedSource:
    if isinstance(error, OSError):
        error = SpaceError("unreadable", f"It cannot be read: {error}.")
    return RefusedSource(mask(printable(source)), error.code, mask(error.message))


def text_of_skill_file(content: bytes) -> str:
    if (text := text_or_none(content)) is None:
        if 0 < content.count(0) < len(content) // 20 and is_utf8(decode_exactly(content)):
            line = content.count(b"\n", 0, content.index(0)) + 1
            raise SpaceError("not_utf8", f"{SKILL_FILE} has a NUL byte on line {line}. Delete it.")
        what = "holds NUL bytes, as UTF-16 does" if b"\0" in content else "is not UTF-8 text"
        raise SpaceError("not_utf8", f"{SKILL_FILE} {what}. Save it again as UTF-8.")
    if not text.strip("\ufeff \t\r\n"):
        raise SpaceError("empty", f"{SKILL_FILE} is empty.")
    return text


def _no_skill(opened: Tree) -> SpaceError:
    message = f"There is no {SKILL_FILE} in it."
    if any(member.link for member in opened.members.values()):
        message += " None of its links leads to one."
    elif any(path.lower().endswith((".zip", ".skill")) for path in opened.members):
        message += " Install the archives in it by their own names."
    return SpaceError("no_skill", message)
