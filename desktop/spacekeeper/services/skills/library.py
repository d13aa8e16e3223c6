"""`space.library`: the skills with their use, their overlaps and their cost."""

import builtins
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import PurePath

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.index import Index
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.skills import shelf
from spacekeeper.records.skills.overlaps import overlaps
from spacekeeper.records.skills.skills import Skills
from spacekeeper.services.learning.background_model import CHARACTERS_PER_TOKEN
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store

FILTERS = (*shelf.FILTERS, "never_used", "overlaps")
_AROUND_A_DESCRIPTION = len("- : \n")


@dataclass(frozen=True)
class LibrarySkill(shelf.Skill):
    uses: int = 0  # Jobs that loaded or fetched it on this machine.
    overlaps: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        """An estimate of what its name and description add to every job that gets it."""
        text = self.name + self.description
        wide = sum(letter >= "\u2e80" for letter in text) if not text.isascii() else 0
        return wide + round((len(text) - wide + _AROUND_A_DESCRIPTION) / CHARACTERS_PER_TOKEN)

    def passes(self, only: str) -> bool:
        own = {"": True, "never_used": not self.uses, "overlaps": bool(self.overlaps)}
        return own[only] if only in own else super().passes(only)

    def groups(self, by: str) -> tuple[str, ...]:
        """`by` is "source" or "tag". Empty for a skill that has none."""
        if by == "tag":
            return tuple(dict.fromkeys(tag.casefold() for tag in self.tags))
        path = PurePath(self.source)
        # A skill's folder can be its own source, so folders go by where they lie.
        if path.is_absolute() and path.suffix.lower() not in (".zip", ".skill"):
            return (str((path / self.inside).parent),)
        return (self.source,) if self.source else ()


class Library:
    def __init__(self, store: Store, skills: Skills, jobs: Jobs) -> None:
        self._store, self._skills, self._jobs = store, skills, jobs

    def list(self, query: str = "", *, only: str = "", sort: str = "") -> list[LibrarySkill]:
        every = self._skills.list()
        alike = overlaps({skill.name: skill.description for skill in every})
        uses = self._uses(every) if every and self._store.actor.is_person else {}
        known = [
            LibrarySkill(**vars(s), uses=uses.get(s.name, 0), overlaps=alike.get(s.name, ()))
            for s in every
        ]
        return self.narrowed(known, query, only=only, sort=sort)

    def narrowed(
        self, skills: Sequence[LibrarySkill], query: str = "", *, only: str = "", sort: str = ""
    ) -> builtins.list[LibrarySkill]:
        """`sort` is "use", "changed" or "cost", the most first. Otherwise they stay by name."""
        if only and only not in FILTERS:
            raise SpaceError("invalid", f"A filter is one of {', '.join(FILTERS)}.")
        found = self._skills.matching([skill for skill in skills if skill.passes(only)], query)
        if key := {"use": "uses", "changed": "updated", "cost": "tokens"}.get(sort):
            found.sort(key=attrgetter(key), reverse=True)
        return found

    def assign(
        self,
        names: Sequence[str],
        *,
        tags: Sequence[str] | None = None,
        projects: Sequence[str] | None = None,
    ) -> Outcome:
        """A project is given by its folder or its name."""
        known = Projects(self._store)
        if projects is not None:
            projects = [known.named(project.strip()) for project in projects]
        outcome = self._skills.assign(names, tags=tags, projects=projects)
        # It may be a teammate's. If it is a slip, the skill has just left every project.
        warnings = (
            f"No project called {project} is known here, so no job gets it by that name yet."
            for project in projects or ()
            if project and project not in known.names()
        )
        return replace(outcome, warnings=(*outcome.warnings, *warnings))

    def projects(self) -> builtins.list[str]:
        return Projects(self._store).names()

    def _uses(self, skills: Sequence[shelf.Skill]) -> dict[str, int]:
        if not (asked := Index(self._store, self._jobs).asked_for()):
            return {}
        owners = {call: job.id for job in self._jobs.list() for call in job.calls}
        uses = {(identity, owners.get(f"{key}-{call}", key)) for identity, key, call in asked}
        counts = Counter(identity for identity, _ in uses)
        paths = {skill.name: receipts.main_file(skill.path) for skill in skills}
        return {n: counts[receipts.identity_of(self._store, p)] for n, p in paths.items()}


def cost_of(skills: Sequence[LibrarySkill]) -> str:
    given = [skill for skill in skills if skill.enabled and not skill.held_back]
    everywhere = sum(skill.tokens for skill in given if not skill.projects)
    more = sum(skill.tokens for skill in given) - everywhere
    said = f"Descriptions cost each job about {everywhere:,} tokens"
    return f"{said}, and up to {more:,} more in some projects" if more else said


def grouped(skills: Sequence[LibrarySkill], by: str) -> list[tuple[str, LibrarySkill]]:
    """Each under every group that it is in; those in none come last."""
    rest = "No tag" if by == "tag" else "No source"
    pairs = [(group, skill) for skill in skills for group in skill.groups(by) or ("",)]
    pairs.sort(key=lambda pair: (not pair[0], pair[0].casefold(), pair[0]))
    return [(group or rest, skill) for group, skill in pairs]
