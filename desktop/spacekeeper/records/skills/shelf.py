"""Reading skills. To an agent, one that is switched off or held back is not there."""

import builtins
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import text_or_none
from spacekeeper.records.skills import personal, review_mark, trust
from spacekeeper.records.skills.entries import Entries, is_for
from spacekeeper.records.skills.format import FormatProblem
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.overlaps import overlaps
from spacekeeper.records.skills.soundness import sizes_in
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.proposal import Proposal

_LISTING = """
    SELECT name, description, problems, tags, time, actor FROM skills JOIN revisions ON number = (
        SELECT max(number) FROM touches
        WHERE path > 'skills/' || name || '/' AND path < 'skills/' || name || '0')
"""
_HOLDING = "SELECT DISTINCT name FROM skill_texts WHERE instr(text, ?)"
_NOWHERE = 3
Listed = TypeVar("Listed", bound="Skill")
FILTERS = (
    "written",
    "imported",
    "not_reviewed",
    "self_evolving",
    "off",
    "waiting",
    "problems",
    "clashes",
)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    origin: str
    reviewed: bool
    self_evolving: bool
    enabled: bool
    source: str
    proposals: tuple[str, ...]  # The ids of those that wait.
    updated: str
    updated_by: str
    problems: tuple[FormatProblem, ...]  # Without `fixed`; `format_problems` gives that.
    held_back: bool = False  # It has powers that nobody on this machine has allowed.
    tags: tuple[str, ...] = ()  # Those given here, then those in its front matter.
    projects: tuple[str, ...] = ()  # Those that get it. With none, all do.
    clashes: tuple[str, ...] = ()  # Personal skills that agents load instead of it, or too.
    inside: str = ""  # Its folder in its source.

    @property
    def path(self) -> str:
        return folder_of(self.name)

    def passes(self, only: str) -> bool:
        """`only` is one of `FILTERS`."""
        return only == self.origin or bool(
            {
                "not_reviewed": not self.reviewed,
                "self_evolving": self.self_evolving,
                "off": not self.enabled,
                "waiting": self.proposals,
                "problems": self.problems,
                "clashes": self.clashes,
            }.get(only)
        )

    def is_for(self, project: str) -> bool:
        return is_for(self.projects, project)


class SkillFile(NamedTuple):
    path: str  # In the skill.
    hash: str
    executable: bool
    size: int


class Content(NamedTuple):
    path: str
    hash: str
    executable: bool
    data: bytes

    @property
    def text(self) -> str | None:
        """None for a file that is not UTF-8 text."""
        return text_or_none(self.data)


class SkillShelf:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self, query: str = "", *, only: str = "") -> list[Skill]:
        """By name. With a query, those that hold all of its words, the ones in a name first."""
        if only and only not in FILTERS:
            raise SpaceError("invalid", f"A filter is one of {', '.join(FILTERS)}.")
        every = self._select("ORDER BY name")
        return self.matching([s for s in every if not only or s.passes(only)], query)

    def matching(self, skills: Sequence[Listed], query: str) -> builtins.list[Listed]:
        """Best first: by a name, by a description or a tag, and then by the text of any file."""
        places: dict[str, builtins.list[int]] = {skill.name: [] for skill in skills}
        for word in query.casefold().split():
            holders = self._store.cache.db.execute(_HOLDING, (word,)).fetchall()
            in_text = {name for (name,) in holders}
            for skill in skills:
                about = " ".join([skill.description, *skill.tags]).casefold()
                found = (word in skill.name, word in about, skill.name in in_text, True)
                places[skill.name].append(found.index(True))
        held = (skill for skill in skills if _NOWHERE not in places[skill.name])
        return sorted(held, key=lambda skill: sum(places[skill.name]))

    def find(self, name: str) -> Skill | None:
        return next(iter(self._select("WHERE name = ?", name)), None) if is_safe(name) else None

    def get(self, name: str) -> Skill:
        if skill := self.find(name):
            return skill
        raise no_skill(name)

    def overlapping(self, name: str) -> tuple[str, ...]:
        query = "SELECT name, description FROM skills ORDER BY name"
        alike = overlaps(dict(self._store.cache.db.execute(query).fetchall())).get(name, ())
        return tuple(filter(self.find, alike)) if not self._store.actor.is_person else alike

    def name_today(self, name: str) -> str:
        """The name that a skill was renamed to, unless one has this name now."""
        main, timeline = f"{folder_of(name)}/{SKILL_FILE}", self._store.timeline
        if self._exists(name):
            return name
        written = [version for version in timeline.versions_after(main, 0) if version.touch.after]
        moved_to = skill_of(timeline.path_today(main, written[-1].revision)) if written else ""
        return moved_to if moved_to and self._exists(moved_to) else name

    def files(self, name: str) -> builtins.list[SkillFile]:
        self._require(name)
        sizes = sizes_in(self._store, name)
        return [
            SkillFile(
                file.path.split("/", 2)[2], file.hash, file.executable, sizes.get(file.path, 0)
            )
            for file in self._store.cache.files(folder_of(name))
        ]

    def read(self, name: str, path: str = SKILL_FILE) -> Content:
        self._require(name)
        if not (file := self._store.cache.file(f"{folder_of(name)}/{path}")):
            raise SpaceError("not_found", f"{name} has no file {path!r}.")
        return Content(path, file.hash, file.executable, self._store.content(file))

    def contents(self, name: str) -> builtins.list[Content]:
        self._require(name)
        return [
            Content(
                file.path.split("/", 2)[2], file.hash, file.executable, self._store.content(file)
            )
            for file in self._store.cache.files(folder_of(name))
        ]

    def may_evolve(self, name: str) -> bool:
        """Whether an agent's change applies at once."""
        entry = Entries(self._store).of(name)
        return (
            self._exists(name)
            and entry.self_evolving
            and is_given(self._store, name)
            and review_mark.is_reviewed(self._store, name, entry)
        )

    def _exists(self, name: str) -> bool:
        main = f"{folder_of(name)}/{SKILL_FILE}"
        return is_safe(name) and skill_of(main) == name and bool(self._store.cache.file(main))

    def _require(self, name: str) -> None:
        if not self._exists(name) or not (
            self._store.actor.is_person or is_given(self._store, name)
        ):
            raise no_skill(name)

    def _select(self, clause: str, *values: str) -> builtins.list[Skill]:
        store = self._store
        entries, waiting = Entries(store), self._waiting()
        found, held = [], trust.withheld(store, *values)
        rows = store.cache.db.execute(f"{_LISTING} {clause}", values).fetchall()
        known_of = {name: entries.of(name) for name, *_ in rows}
        sources = {name: entry.source for name, entry in known_of.items()}
        clashes = personal.clashes(store, sources) if store.actor.is_person else {}
        for name, description, listed, tags, time, actor in rows:
            entry = known_of[name]
            if (entry.enabled and name not in held) or store.actor.is_person:
                problems = tuple(FormatProblem(*row) for row in json.loads(listed))
                reviewed = review_mark.is_reviewed(store, name, entry)
                switches = (reviewed, entry.self_evolving, entry.enabled)
                ids = tuple(waiting.get(name, ()))
                known = (name, description, entry.origin, *switches, entry.source, ids)
                labels = (tuple(dict.fromkeys([*entry.tags, *json.loads(tags)])), entry.projects)
                here = (name in held, *labels, tuple(clashes.get(name, ())), entry.inside)
                found.append(Skill(*known, time, actor, problems, *here))
        return found

    def _sources(self) -> dict[str, str]:
        entries, rows = (
            Entries(self._store),
            self._store.cache.db.execute("SELECT name FROM skills"),
        )
        return {name: entries.of(name).source for (name,) in rows.fetchall()}

    def _waiting(self) -> dict[str, builtins.list[str]]:
        store = self._store
        waiting: dict[str, builtins.list[str]] = {}
        for proposal in proposals.select(store.cache.db):
            if proposal.kind == "skill" and (
                store.actor.is_person or proposal.actor == str(store.actor)
            ):
                waiting.setdefault(subject_today(store, proposal), []).append(proposal.id)
        return waiting


def is_given(store: Store, name: str) -> bool:
    """Whether agents get it, by any way."""
    return Entries(store).of(name).enabled and not trust.withheld(store, name)


def subject_today(store: Store, proposal: Proposal) -> str:
    """The name that a proposal's skill has now."""
    main = f"{folder_of(proposal.summary.subject)}/{SKILL_FILE}"
    if any(file.path == main and not file.base for file in proposal.planned):
        return proposal.summary.subject
    *_, filed = store.timeline.versions(proposal.path)
    return skill_of(store.timeline.path_today(main, filed.revision))


def state_of(contents: list[Content]) -> str:
    """Differs whenever any file of the skill does."""
    return review_mark.state_of((file.path, file.hash, file.executable) for file in contents)


def no_skill(name: str) -> SpaceError:
    return SpaceError("not_found", f"There is no skill {name!r}.")
