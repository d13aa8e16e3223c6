"""A skill's past, under its earlier names too."""

import sys
from functools import lru_cache
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.entries import Entries, SkillEntry
from spacekeeper.records.skills.names import folder_of
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.history import History
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.paths import below
from spacekeeper.store.core.store import Store

_MOVED_ON = "SELECT 1 FROM touches m WHERE m.number = t.number AND m.moved_from = t.path"


class SkillRevision(NamedTuple):
    revision: str
    time: str
    actor: str
    reason: str
    action: str
    name: str  # What the skill was called then.
    files: tuple[str, ...]  # Those that it changed.


class PastStep(NamedTuple):
    number: int
    actor: str
    actor_id: str
    action: str


class RemovedSkill(NamedTuple):
    name: str
    time: str
    actor: str
    revision: str  # The one that removed it.


class _Span(NamedTuple):
    """The revision numbers, from `first` to before `end`, during which it had this name."""

    name: str
    first: int
    end: int


class SkillPast:
    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._db = store.cache.db
        self._spans: list[_Span] = []
        self._removals: list[tuple[int, str]] = []  # Newest first.
        self._arrival = 0
        self._trace(name, sys.maxsize)

    def revisions(self) -> list[SkillRevision]:
        """Newest first."""
        query = (
            "SELECT revision, time, actor, reason, action, group_concat(path, char(10)) "
            "FROM touches JOIN revisions USING (number) WHERE path > ? AND path < ? "
            "AND number >= ? AND number < ? GROUP BY number ORDER BY number DESC"
        )
        found = []
        for name, first, end in self._spans:
            rows = self._db.execute(query, (*below(folder_of(name)), first, end))
            for revision, time, actor, reason, action, paths in rows:
                files = tuple(sorted(path.split("/", 2)[2] for path in paths.split("\n")))
                found.append(SkillRevision(revision, time, actor, reason, action, name, files))
        return found

    def steps(self) -> list[PastStep]:
        """Its revisions and its reviews, newest first."""
        query = (
            "SELECT DISTINCT number, actor, actor_id, action FROM revisions JOIN touches "
            "USING (number) WHERE path > ? AND path < ? AND number >= ? AND number < ?"
        )
        found = self._reviews()
        for name, first, end in self._spans:
            rows = self._db.execute(query, (*below(folder_of(name)), first, end))
            found += [PastStep(*row) for row in rows]
        return sorted(set(found), reverse=True)

    def as_arrived(self) -> dict[str, Tracked]:
        return self.files_at(self._arrival)

    def number_of(self, revision: str) -> int:
        query = "SELECT number FROM revisions WHERE change = ?"
        return int(
            self._db.execute(query, (self._store.timeline.find(revision).change,)).fetchone()[0]
        )

    def name_at(self, number: int) -> str:
        return next((span.name for span in self._spans if span.first <= number < span.end), "")

    def files_at(self, number: int) -> dict[str, Tracked]:
        """By their paths in the skill."""
        query = (
            "SELECT path, after, executable, max(number) FROM touches "
            "WHERE path > ? AND path < ? AND number <= ? GROUP BY path"
        )
        rows = self._db.execute(query, (*below(folder_of(self.name_at(number))), number))
        return {
            path.split("/", 2)[2]: Tracked(path, after, bool(bit))
            for path, after, bit, _ in rows
            if after
        }

    def as_imported(self, entry: SkillEntry) -> dict[str, Tracked]:
        """The skill as its source last had it, or else as it arrived."""
        try:
            return self.files_at(self.number_of(entry.base))
        except SpaceError:
            return self.as_arrived()

    def last_review(self) -> str | None:
        """The revision in which a person last marked it reviewed."""
        last = max((step.number for step in self._reviews()), default=0)
        query = "SELECT revision FROM revisions WHERE number = ? AND number >= ?"
        found = self._db.execute(query, (last, self._arrival)).fetchone()
        return str(found[0]) if found else None

    def _reviews(self) -> list[PastStep]:
        query = (
            "SELECT number, actor, actor_id, action, before, after FROM revisions JOIN touches "
            "USING (number) WHERE action = 'skill.review' AND path = ?"
        )
        return [
            PastStep(*step)
            for *step, before, after in self._db.execute(query, (skill_switches.PATH,))
            if self.name_at(step[0]) in _reviewed_in(self._store.history, before, after)
        ]

    def last_present(self) -> int:
        """The number just before it was last removed."""
        return self._removals[0][0] - 1 if self._removals else 0

    def entry_when_removed(self, after: int) -> SkillEntry | None:
        """Its entry at the first removal after that number; None if there has been none."""
        later = [(number, name) for number, name in self._removals if number > after]
        return Entries(self._store, later[-1][0]).of(later[-1][1]) if later else None

    def _trace(self, name: str, end: int) -> None:
        query = (
            f"SELECT number, before, after, moved_from, EXISTS ({_MOVED_ON}) FROM touches t "
            "WHERE path = ? AND number < ? ORDER BY number DESC"
        )
        while name:
            first, earlier = 0, ""
            rows = self._db.execute(query, (f"{folder_of(name)}/{SKILL_FILE}", end)).fetchall()
            for number, before, after, moved_from, moved_on in rows:
                if moved_on and not after:
                    first = number + 1  # Before this, the name was another skill's.
                    break
                if skill_of(moved_from or "") not in ("", name):
                    first, earlier = number, skill_of(moved_from)
                    break
                if not after:
                    self._removals.append((number, name))
                elif not before:
                    self._arrival = self._arrival or number
            self._spans.append(_Span(name, first, end))
            name, end = earlier, first


@lru_cache(maxsize=4096)
def _reviewed_in(history: History, before: str | None, after: str) -> set[str]:
    old = history.content(before) if before else b""
    return skill_switches.changed_in(old, history.content(after))


def removed_skills(store: Store) -> list[RemovedSkill]:
    """The latest removed first."""
    query = (
        "SELECT path, time, actor, revision FROM (SELECT path, after, max(number) AS number "
        "FROM touches WHERE path > ? AND path < ? AND path GLOB ? GROUP BY path) t "
        f"JOIN revisions USING (number) WHERE after IS NULL AND NOT EXISTS ({_MOVED_ON}) "
        "ORDER BY number DESC, path"
    )
    rows = store.cache.db.execute(query, (*below("skills"), f"*/{SKILL_FILE}"))
    return [RemovedSkill(skill_of(path), *rest) for path, *rest in rows if path.count("/") == 2]
