"""Bringing skills in from elsewhere, and bringing them up to date."""

import builtins
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.records.skills import personal
from spacekeeper.records.skills.arrival import Arrival, read_in
from spacekeeper.records.skills.entries import Entries
from spacekeeper.records.skills.identity import same_skill
from spacekeeper.records.skills.installer import Installed, OnClash, land
from spacekeeper.records.skills.links import is_page, siblings_in
from spacekeeper.records.skills.names import free_name
from spacekeeper.records.skills.sources.agent_folders import skill_folders
from spacekeeper.records.skills.sources.tree import Cancel, stop_if
from spacekeeper.records.skills.survey import FoundSkill, Survey, refusal
from spacekeeper.records.skills.updates import PendingUpdate, SkillUpdate, UpdateCheck
from spacekeeper.records.skills.writer import UNSAID, Why, Writer
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import MEGABYTE
from spacekeeper.store.secrets.gate import SecretError

Source = str | os.PathLike[str]
Progress = Callable[[int, int, str], None]  # How many are read, of how many, and which is next.
# More than this lands in several revisions, so that it is never all in memory.
_LARGEST_BATCH = 256 * MEGABYTE


def _never() -> bool:
    return False


class SkillImports(Writer):
    def survey(self, sources: Iterable[Source], *, cancel: Cancel = _never) -> Survey:
        """What these sources hold. Nothing is written."""
        return self._survey(sources, self._taken_names(), cancel)

    def _survey(self, sources: Iterable[Source], taken: set[str], cancel: Cancel) -> Survey:
        survey = Survey(taken, self._store.gate().mask, cancel)
        try:
            for source in dict.fromkeys(os.fspath(source) for source in sources):
                survey.add(source)
        except BaseException:
            survey.close()
            raise
        return survey

    def skills_in_agent_folders(self, projects: Iterable[Path] = ()) -> Survey:
        folders = skill_folders(list(projects))
        return self.survey(f for f in folders if not f.is_relative_to(self._store.root))

    def install(
        self,
        chosen: Source | Sequence[FoundSkill],
        *,
        on_clash: OnClash | Mapping[str, OnClash] = "skip",
        progress: Progress | None = None,
        cancel: Cancel = _never,
        why: Why = UNSAID,
    ) -> Installed:
        """Install some of what a survey found, or all of one source.

        `on_clash` is one answer, or one for each name.
        """
        if isinstance(chosen, str | os.PathLike):
            with self.survey([chosen], cancel=cancel) as survey:
                result = self.install(
                    survey.found, on_clash=on_clash, progress=progress, cancel=cancel, why=why
                )
            result.refused += survey.refused
            result.require_any()
            return result
        result, gate = Installed(), self._store.gate()
        batch: builtins.list[Arrival] = []
        size = 0
        for done, found in enumerate(chosen):
            if progress:
                progress(done, len(chosen), found.name)
            try:
                batch.append(read_in(found, gate, cancel))
            except (SpaceError, OSError) as error:
                if not cancel():
                    result.refused.append(refusal(found.place, error, gate.mask))
            if cancel():
                result.cancelled = True
                return result
            if (size := size + found.size) > _LARGEST_BATCH or done + 1 == len(chosen):
                self._land(batch, on_clash, why, result)
                batch, size = [], 0
        if progress:
            progress(len(chosen), len(chosen), "")
        return result

    def update(
        self, name: str, *, seen: str | None = None, cancel: Cancel = _never, why: Why = UNSAID
    ) -> Outcome:
        """Fetch the source again and merge. "proposed" names the proposal that holds conflicts.

        With `seen`, the state that `check_updates` gave, no other change is taken.
        """
        with self.survey([self._source_of(name)], cancel=cancel) as survey:
            arrival = same_skill(self._store, name, survey, cancel)
        return self._update(name, arrival, seen, why)

    def check_updates(
        self,
        names: Sequence[str] = (),
        *,
        progress: Progress | None = None,
        cancel: Cancel = _never,
    ) -> UpdateCheck:
        """Look at each source once, by default at all, and change nothing."""
        self._store.actor.require_person("check for updates")
        moved = self._moved_aside()
        sources = {name: self._source_of(name) for name in names} or self._sources()
        by_source: dict[str, builtins.list[str]] = {}
        for name, source in sources.items():
            if source and name not in moved:
                by_source.setdefault(source, []).append(name)
        result = UpdateCheck()
        for done, (source, its_skills) in enumerate(by_source.items()):
            if progress:
                progress(done, len(by_source), its_skills[0])
            with self._survey([source], set(), cancel) as survey:
                for name in its_skills:
                    find = partial(same_skill, self._store, name, survey, cancel)
                    self._compare(name, find, result, cancel)
        return result

    def compare_found(self, found: Sequence[FoundSkill], *, cancel: Cancel = _never) -> UpdateCheck:
        """What each would change as an update of the skill that has its name."""
        result = UpdateCheck()
        for skill in {skill.name: skill for skill in reversed(found)}.values():
            read = partial(read_in, skill, self._store.gate(), cancel)
            self._compare(skill.name, read, result, cancel)
        return result

    def take_updates(
        self,
        chosen: Sequence[PendingUpdate],
        *,
        progress: Progress | None = None,
        cancel: Cancel = _never,
    ) -> Installed:
        """Each is a change of its own. One that cannot be taken does not stop the others."""
        result = Installed()
        for done, pending in enumerate(chosen):
            if cancel():
                return replace(result, cancelled=True)
            if progress:
                progress(done, len(chosen), pending.name)
            self._update_among(pending.name, pending.arrival, UNSAID, result, seen=pending.state)
        return result

    def _source_of(self, name: str) -> str:
        self._require(name)
        if not (source := Entries(self._store).of(name).source):
            raise SpaceError("no_source", f"{name} was not installed from a source.")
        if name in self._moved_aside():
            raise SpaceError("no_source", f"{name} came from {source}, and was moved aside there.")
        return source

    def _moved_aside(self) -> set[str]:
        """The skills whose source is an original that is no longer in its place."""
        entries, found = Entries(self._store), set()
        for original in personal.moved_aside():
            entry, was = entries.of(name := self.name_today(original.name)), Path(original.path)
            if Path(entry.source, entry.inside) == was.resolve() and not was.exists():
                found.add(name)
        return found

    def _compare(
        self, name: str, read: Callable[[], Arrival], result: UpdateCheck, cancel: Cancel
    ) -> None:
        try:
            self._require(name)
            if pending := SkillUpdate(self._store, name, read(), UNSAID).preview():
                result.pending.append(pending)
            else:
                result.current.append(name)
        except (SpaceError, OSError) as error:
            result.failed.append(f"{name}: {refusal(name, error, self._store.gate().mask).message}")
        stop_if(cancel)

    def _update(
        self, name: str, arrival: Arrival, seen: str | None, why: Why, action: str = "skill.update"
    ) -> Outcome:
        with self._changing(name):
            self._require(name)
            update = SkillUpdate(self._store, name, arrival, why)
            if seen is not None and (pending := update.preview()) and pending.state != seen:
                raise SpaceError("conflict", f"{name} has changed since it was shown. Look again.")
            return update.run(action)

    def _land(
        self,
        batch: Sequence[Arrival],
        on_clash: OnClash | Mapping[str, OnClash],
        why: Why,
        result: Installed,
    ) -> None:
        with self._changing(*(arrival.found.name for arrival in batch)):
            taken = self._taken_names()
            new: dict[str, Arrival] = {}
            first: dict[str, Arrival] = {}
            for arrival in batch:
                name = arrival.found.name
                answer = on_clash if isinstance(on_clash, str) else on_clash.get(name, "skip")
                is_first = first.setdefault(name, arrival) is arrival
                if name.casefold() not in taken or answer == "keep_both":
                    name = free_name(name, lambda other: other.casefold() in taken)
                    taken.add(name.casefold())
                    new[name] = arrival
                elif answer == "update" and is_first:
                    self._update_among(name, arrival, why, result)
                else:
                    result.skipped.append(name)
                    place = arrival.found.place
                    result.warnings.append(f"{name}: Skipped {place}, as the name is taken.")
            if new:
                self._land_what_passes(new, why, result)
                result.warnings += _links_to_namesakes(new)

    def _land_what_passes(self, new: Mapping[str, Arrival], why: Why, result: Installed) -> None:
        """The store refuses a change whole, so the skill at fault is found by halves."""
        try:
            land(self._store, new, why, result)
        except SecretError as error:
            if not new.keys().isdisjoint(result.installed):
                raise
            if len(items := [*new.items()]) == 1:
                place = items[0][1].found.place
                result.refused.append(refusal(place, error, self._store.gate().mask))
                return
            for half in (items[: len(items) // 2], items[len(items) // 2 :]):
                self._land_what_passes(dict(half), why, result)

    def _update_among(
        self, name: str, arrival: Arrival, why: Why, result: Installed, seen: str | None = None
    ) -> None:
        try:
            action = result.action() if seen is None else "skill.update"
            outcome = self._update(name, arrival, seen, why, action)
        except SpaceError as error:
            result.refused.append(refusal(arrival.found.place, error, self._store.gate().mask))
            return
        result.warnings += outcome.warnings
        if outcome.status == "proposed":
            result.proposals.append(outcome.id)
        if not outcome.revision:
            result.skipped.append(name)
        elif self._store.actor.is_person:
            result.revision = result.revision or outcome.revision
            result.installed.append(name)
            result.updated.append(name)


def _links_to_namesakes(new: Mapping[str, Arrival]) -> Iterator[str]:
    """Links are not rewritten for a skill that is kept beside another, as updates would undo it."""
    renamed = {each.found.name: name for name, each in new.items() if each.found.name not in new}
    for name, arrival in new.items() if renamed else ():
        pages = [blob.data for path, blob in arrival.mended(name)[0].items() if is_page(path)]
        for old in renamed.keys() & siblings_in(decode(b"\n".join(pages))):
            yield f"{name}: Its links to {old} lead to the older skill, not to {renamed[old]}."
