"""What the space knows about a skill beside its files, and when that can be believed."""

import os
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store

WRITTEN, IMPORTED = "written", "imported"
_TODAY = sys.maxsize


@dataclass(frozen=True)
class SkillEntry:
    id: str = field(default_factory=lambda: os.urandom(6).hex())
    origin: str = IMPORTED
    reviewed: bool = False
    seen: str = ""  # The state of its files at the last review.
    self_evolving: bool = False
    enabled: bool = True
    # Its line keeps this order. After a folder such as `postmark`, a UUID would pass for a key.
    base: str = ""  # The Change that left the skill as its source last had it.
    source: str = ""
    inside: str = ""  # The skill's folder in an archive or a repository.
    tags: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()  # Those that get it. With none, all do.


_KEYS = {known.name: type(getattr(SkillEntry(), known.name)) for known in fields(SkillEntry)}


def is_for(projects: Collection[str], project: str) -> bool:
    return not projects or project.casefold() in map(str.casefold, projects)


class Entries:
    """The entries as they are today, or as they were just before a revision's number."""

    def __init__(self, store: Store, before: int = _TODAY) -> None:
        self._store = store
        self._before = before
        self._read: dict[str, Mapping[str, skill_switches.Fields] | None] = {}
        self._listed = self._listed_before(before)

    def of(self, name: str) -> SkillEntry:
        if self._listed is None:
            return SkillEntry(id="", enabled=False)
        listed = self._listed.get(name)
        if listed is None or self._is_left_over(name, listed):
            query = "SELECT 1 FROM skill_files WHERE name = ? AND invisible"
            return SkillEntry(enabled=not self._store.cache.db.execute(query, (name,)).fetchone())
        known: dict[str, Any] = {k: v for k, v in listed.items() if type(v) is _KEYS.get(k)}
        for key in ("tags", "projects"):
            words = listed.get(key, [])
            known[key] = tuple(map(str, words if isinstance(words, list) else [words]))
        known["origin"] = WRITTEN if known.get("origin") == WRITTEN else IMPORTED
        return SkillEntry(**known)

    def _is_left_over(self, name: str, listed: skill_switches.Fields) -> bool:
        """Whether another program brought the folder while this entry was already there."""
        query = (
            "SELECT number FROM touches JOIN revisions USING (number) WHERE path = ? "
            "AND before IS NULL AND actor = 'outside' AND number < ?"
        )
        values = (f"skills/{name}/{SKILL_FILE}", self._before)
        arrivals = self._store.cache.db.execute(query, values).fetchall()
        earlier = ((self._listed_before(number) or {}).get(name) for (number,) in arrivals)
        return any(then is not None and then.get("id") == listed.get("id") for then in earlier)

    def _listed_before(self, number: int) -> Mapping[str, skill_switches.Fields] | None:
        """None if the file could not be read."""
        query = "SELECT after FROM touches WHERE path = ? AND number < ? ORDER BY number DESC"
        row = self._store.cache.db.execute(f"{query} LIMIT 1", (skill_switches.PATH, number))
        if not (content_hash := (row.fetchone() or [None])[0]):
            return {}
        if content_hash not in self._read:
            file = self._store.cache.file(skill_switches.PATH)
            if file and file.hash == content_hash:
                content = self._store.content(file)
            else:
                content = self._store.history.content(content_hash)
            try:
                self._read[content_hash] = skill_switches.parse(content)
            except SpaceError:
                self._read[content_hash] = None
        return self._read[content_hash]


def write_entries(draft: Draft, entries: Mapping[str, SkillEntry | None]) -> None:
    """Keys that we do not know stay with their skill."""
    content = draft.read(skill_switches.PATH)
    listed = skill_switches.parse(content)
    by_id = {str(known.get("id", "")): known for known in listed.values()}
    changes: dict[str, skill_switches.Fields | None] = dict.fromkeys(entries)
    for name, entry in entries.items():
        if entry:
            old = by_id.get(entry.id) or listed.get(name, {})
            ours = {
                key: list(value) if isinstance(value, tuple) else value
                for key, value in vars(entry).items()
                if value not in ("", ())
            }
            changes[name] = ours | {key: value for key, value in old.items() if key not in _KEYS}
    if any(listed.get(name) != fields for name, fields in changes.items()):
        draft.write(skill_switches.PATH, skill_switches.edited(content, changes))
