"""A source as a list of files, whatever it is, and finding the skills in that."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.names import Spellings, is_portable
from spacekeeper.records.skills.soundness import require_within_limits
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.paths import is_litter, is_temporary
from spacekeeper.store.core.survey import printable

Cancel = Callable[[], bool]
LONGEST_LINK = 4096
_TOOL_FOLDERS = {
    *("node_modules", ".venv", ".tox", ".hg", ".svn", ".space", ".ipynb_checkpoints"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache", "Icon\r"),
}
_SAMPLE_FOLDERS = {
    *("assets", "templates", "template", "examples", "references", "resources"),
    *("evals", "tests", "test", "fixtures"),
}
_MOST_HOPS = 8
_LEADS_OUT = "it is a link that leads out of the source, or nowhere"


class TreeFile(NamedTuple):
    size: int
    executable: bool
    read: Callable[[int], bytes]  # Given the most bytes that are wanted.
    link: str | None = None  # Where it leads, from its own folder.
    flaw: str = ""  # Why it cannot be taken.


@dataclass(frozen=True)
class Tree:
    source: str  # Where to fetch it again, without any credentials.
    title: str  # Stands in for the name of its top folder.
    members: Mapping[str, TreeFile]
    is_folder: bool = False
    # The rest of a repository of which one folder was asked for, by paths that begin with `../`.
    above: Mapping[str, TreeFile] = field(default_factory=dict)

    @cached_property
    def whole(self) -> dict[str, TreeFile]:
        every = {**self.above, **self.members}.items()
        return {path: m for path, m in every if not any(map(is_junk, path.split("/")))}

    @cached_property
    def below(self) -> dict[str, list[str]]:
        """For each file and folder, the files that it stands for."""
        found: dict[str, list[str]] = {}
        for path in self.whole:
            for place in places_of(path):
                found.setdefault(place, []).append(path)
        return found


def places_of(path: str) -> Iterator[str]:
    """Itself, and then each folder that it is in, short of the top."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def is_junk(name: str) -> bool:
    return name in _TOOL_FOLDERS or is_litter(name) or is_temporary(name)


def unusable(flaw: str = "", link: str | None = None) -> TreeFile:
    return TreeFile(0, False, lambda _most: b"", link, flaw)


def stop_if(cancel: Cancel) -> None:
    if cancel():
        raise SpaceError("cancelled", "Cancelled.")


def is_private(path: str, skill: str) -> bool:
    """Whether a dot hides it, such as `.env`, below the folder that it shares with the skill."""
    shared = posixpath.commonpath([f"/{path}", f"/{skill}"])
    return any(part[:1] == "." and part != ".." for part in f"/{path}"[len(shared) :].split("/"))


def homes_in(members: Iterable[str]) -> set[str]:
    return {posixpath.dirname(path) for path in members if _is_skill_file(posixpath.basename(path))}


def skills_in(members: Mapping[str, TreeFile]) -> dict[str, dict[str, TreeFile]]:
    """Each skill's members by its folder.

    A SKILL.md below another is a skill too, unless it is a sample. It also stays one of the outer
    skill's files, which may refer to it, unless a folder called `skills` lies between.
    """
    kept = {path: m for path, m in members.items() if not any(map(is_junk, path.split("/")))}
    homes = homes_in(kept)
    # A link to another skill's SKILL.md is that skill again, without its files.
    mains = {path: m for path, m in kept.items() if _is_skill_file(posixpath.basename(path))}
    homes -= homes_in(p for p, m in mains.items() if m.link and _target(p, m.link) in mains)
    skills: dict[str, dict[str, TreeFile]] = {}
    for path, member in kept.items():
        parts = path.split("/")
        depths = [depth for depth in range(len(parts)) if "/".join(parts[:depth]) in homes]
        owners = depths[:1]
        for depth in depths[1:]:
            between = parts[owners[-1] : depth]
            if not _SAMPLE_FOLDERS.isdisjoint(between):
                break
            owners = [depth] if "skills" in between[:-1] else [*owners, depth]
        for depth in owners:
            skills.setdefault("/".join(parts[:depth]), {})["/".join(parts[depth:])] = member
    return {home: skills[home] for home in sorted(skills, key=_rank)}


def is_part(home: str, skills: Mapping[str, Mapping[str, TreeFile]]) -> bool:
    """Whether an outer skill has this one among its files."""
    path = posixpath.join(home, next(iter(skills[home])))
    outer = (place for place in (*places_of(home), "") if place != home and place in skills)
    return any(path[len(place) :].lstrip("/") in skills[place] for place in outer)


def installable(
    tree: Tree, inside: str, members: Mapping[str, TreeFile]
) -> tuple[dict[str, TreeFile], list[str]]:
    """A skill's files with its links resolved, and a warning for each that is left out."""
    main = min(filter(_is_skill_file, members), key=lambda path: (path != SKILL_FILE, path))
    files: dict[str, TreeFile] = {}
    warnings, spellings, size = [], Spellings(), 0
    for start in sorted(members, key=lambda path: (path != main, path)):
        for path, member in _resolved(tree, inside, start, posixpath.join(inside, start), ()):
            path = SKILL_FILE if path == main else path
            flaw = member.flaw
            if not flaw and not is_portable(path):
                flaw = "its name does not work on Linux, macOS and Windows alike"
            elif not flaw and (other := spellings.add(path)):
                flaw = f"on some systems it would be the same as {other}"
            if flaw and path == SKILL_FILE:
                raise SpaceError("bad_source", f"{SKILL_FILE} cannot be taken, as {flaw}.")
            if flaw:
                warnings.append(f"{printable(path)} was left out, as {flaw}.")
            else:
                files[path], size = member, size + member.size
            require_within_limits(max(len(files), len(warnings)), size)
    if SKILL_FILE not in files:
        raise SpaceError("bad_source", f"{SKILL_FILE} is a folder.")
    return files, warnings


def _rank(home: str) -> tuple[bool, int, bool, str]:
    """The first of a name keeps it. Repositories have mirrors in dot folders, and drafts."""
    return "/." in f"/{home}", home.count("/"), "/skills/" not in f"/{home}", home


def _is_skill_file(name: str) -> bool:
    return name.lower() == SKILL_FILE.lower()


def _target(path: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))


def _resolved(
    tree: Tree, skill: str, shown: str, real: str, passed: tuple[str, ...]
) -> Iterator[tuple[str, TreeFile]]:
    member = tree.whole[real]
    if member.link is None:
        yield shown, member
        return
    target = _target(real, member.link)
    inner = tree.below.get(target, [])
    if (skill and not f"{target}/".startswith(f"{skill}/")) or target.startswith("../"):
        inner = [path for path in inner if not is_private(path, skill)]
    if not inner or real in passed or real in inner or len(passed) >= _MOST_HOPS:
        yield shown, unusable(_LEADS_OUT)
        return
    for path in inner:
        yield from _resolved(tree, skill, shown + path.removeprefix(target), path, (*passed, real))
