"""Lining up what one side moved or removed with what the other side did to it meanwhile."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence, SyncCommit
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.kinds import SKILL_FILE, kind_of, skill_of

Side = Literal["ours", "theirs"]
_OTHER: dict[Side, Side] = {"ours": "theirs", "theirs": "ours"}


class Sides(NamedTuple):
    base: TreeFile | None
    ours: TreeFile | None
    theirs: TreeFile | None

    def of(self, side: Side) -> TreeFile | None:
        return self.ours if side == "ours" else self.theirs


def memory_id(contents: ContentsByHash, path: str, file: TreeFile | None) -> str:
    is_memory = kind_of(path).is_memory
    return Document.parse(decode_exactly(contents.read(file))).get("id") if is_memory else ""


class Moves:
    def __init__(
        self, standing: Divergence, contents: ContentsByHash, sides: dict[str, Sides]
    ) -> None:
        self._contents = contents
        self._sides = sides
        self._as_given = dict(sides)
        self._told = {"ours": _net(standing.outgoing), "theirs": _net(standing.incoming)}
        self._arrivals: dict[Side, dict[tuple[str, str], str]] = {}
        self.joined: list[set[str]] = []  # The paths that each followed file has, or had.

    def follow(self) -> set[str]:
        """Put each moved file's three sides under its new path; its old one leaves `sides`.

        Answers with the files of the skills that cannot be merged file by file.
        """
        by_skill: dict[str, list[str]] = {}
        for path in self._sides:
            by_skill.setdefault(skill_of(path), []).append(path)
        by_skill.pop("", None)
        whole = {p for name, paths in by_skill.items() if self._clash(name, paths) for p in paths}
        for path, (base, ours, theirs) in self._as_given.items():
            if base and base not in (ours, theirs) and not (ours and theirs) and path not in whole:
                self._follow_file(path)
        return whole

    def _follow_file(self, path: str) -> None:
        sides = self._sides
        mine, theirs = self.moved(path, "ours"), self.moved(path, "theirs")
        if not (place := theirs or mine) or any(p and p not in sides for p in (mine, theirs)):
            return
        if mine != theirs and sides[place].of("ours" if theirs else "theirs"):
            return  # The other side has another file there.
        joined = Sides(sides[path].base, sides[mine or path].ours, sides[theirs or path].theirs)
        del sides[path]
        if mine not in ("", place):
            sides[mine] = sides[mine]._replace(ours=None)
        sides[place] = joined
        self.joined.append({path, mine or path, place})

    def moved(self, path: str, side: Side) -> str:
        """Where that side has the file now: as its commits say, or by its content or its id."""
        base = self._as_given[path].base
        if base is None or self._as_given[path].of(side) or path.startswith("proposals/"):
            return ""
        top, arrivals = path.partition("/")[0], self._arrivals_on(side)
        signs = [self._told[side].get(path, ""), memory_id(self._contents, path, base)]
        # Many skills have a file with the same content, such as a licence.
        signs += [base.hash] if top != "skills" or path.endswith(f"/{SKILL_FILE}") else []
        return next((arrivals[top, sign] for sign in signs if sign and (top, sign) in arrivals), "")

    def _arrivals_on(self, side: Side) -> dict[tuple[str, str], str]:
        if side not in self._arrivals:
            self._arrivals[side] = {
                (path.partition("/")[0], sign): path
                for path, sides in self._as_given.items()
                if sides.base is None and (file := sides.of(side))
                for sign in (path, file.hash, memory_id(self._contents, path, file))
            }
        return self._arrivals[side]

    def _clash(self, name: str, paths: Sequence[str]) -> bool:
        """Whether both sides made a skill of this name, or one changed what the other removed."""
        main_path, given = f"skills/{name}/{SKILL_FILE}", self._as_given
        if (main := given.get(main_path)) is None or (main.base and not (main.ours or main.theirs)):
            return False
        clashes = bool(not main.base and main.ours and main.theirs and main.ours != main.theirs)
        for side, other in _OTHER.items():
            if main.base and not main.of(side):
                if new_name := skill_of(self.moved(main_path, side)):
                    self._bring_along(paths, other, new_name)
                else:
                    clashes = any(given[path].of(other) != given[path].base for path in paths)
        if clashes:
            self._leave_entry_to_them(name)
        return clashes

    def _bring_along(self, paths: Sequence[str], side: Side, new_name: str) -> None:
        """A file that is new to a skill goes where that skill is today."""
        for path in paths:
            place = f"skills/{new_name}/{path.split('/', 2)[2]}"
            three = self._sides[path]
            if not three.base and not three.of(_OTHER[side]) and place not in self._sides:
                self._sides[place] = self._sides.pop(path)
                self.joined.append({path, place})

    def _leave_entry_to_them(self, name: str) -> None:
        if three := self._sides.get(skill_switches.PATH):
            read = self._contents.read
            with suppress(SpaceError):
                entry = skill_switches.parse(read(three.base)).get(name)
                ours = self._contents.add(skill_switches.edited(read(three.ours), {name: entry}))
                self._sides[skill_switches.PATH] = three._replace(ours=ours)


def _net(told: Sequence[SyncCommit]) -> dict[str, str]:
    """Where each moved file ended up, by the path that it had first."""
    first: dict[str, str] = {}
    for one in told:
        first |= {new: first.pop(old, old) for new, old in one.message.moves.items()}
    return {old: new for new, old in first.items()}
