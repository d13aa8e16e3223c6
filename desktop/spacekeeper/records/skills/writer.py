"""What every change to a skill goes through."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.records.skills.entries import SkillEntry, write_entries
from spacekeeper.records.skills.format import format_problems
from spacekeeper.records.skills.hidden import has_invisible
from spacekeeper.records.skills.joining import submit_joined, waiting_from
from spacekeeper.records.skills.names import folder_of, require_name
from spacekeeper.records.skills.shelf import SkillShelf
from spacekeeper.records.skills.soundness import require_sound
from spacekeeper.records.skills.trust import adds_powers
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.paths import is_safe
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary


class Why(NamedTuple):
    """What the author says of a change."""

    reason: str = ""
    job: str = ""
    earlier: tuple[str, ...] = ()  # The proposals made in the same job, where that has no name.


UNSAID = Why()


class Writer(SkillShelf):
    @contextmanager
    def _changing(self, *names: str) -> Iterator[Draft]:
        """A draft against these skills as they are on disk now."""
        with self._store.writing():
            folders = [folder_of(name) for name in names if is_safe(name)]
            self._store.catch_up([skill_switches.PATH, *folders])
            yield Draft(self._store)

    def _submit(
        self,
        name: str,
        action: str,
        deed: str,
        draft: Draft,
        why: Why = UNSAID,
        entries: Mapping[str, SkillEntry | None] | None = None,
    ) -> Outcome:
        """An agent's change that needs `entries` always waits; applying it then makes them."""
        store = self._store
        earlier = self._proposed_before(name, why)
        if not (earlier and earlier.action == "skill.add" and action == "edit"):
            require_sound(store, draft)
        if entries and store.actor.is_person:
            write_entries(draft, entries)
        hides_text = any(has_invisible(edit.content or b"") for edit in draft.edits)
        change = Change(store.actor, f"skill.{action}", why.reason or deed, draft.edits)
        waits = store.must_wait(change) or (
            not store.actor.is_person
            and bool(entries or hides_text or adds_powers(store, name, draft.edits))
        )
        if why.job and not waits:
            change = replace(change, reason=f"{change.reason} (job {why.job})")
        summary = Summary("skill", name, name, evidence=Evidence(job=why.job))
        outcome = submit_joined(store, change, summary, earlier, wait=waits)
        return replace(outcome, warnings=_format_warnings(draft))

    def _proposed_before(self, name: str, why: Why) -> Proposal | None:
        if (author := self._store.actor).is_person:
            return None
        return waiting_from(self._store, author, name, why.job, why.earlier, why.reason)

    def _taken_names(self) -> set[str]:
        """In one case, and with whatever else stands in the folder."""
        folder = self._store.root / "skills"
        entries = os.scandir(folder) if folder.is_dir() else ()
        return {e.name.casefold() for e in entries if not e.is_dir() or os.listdir(e)}

    def _require_free(self, name: str, but: str = "") -> None:
        require_name(name)
        if name.casefold() in self._taken_names() - {but.casefold()} or self._exists(name):
            raise SpaceError("exists", f"The name {name} is taken.")


def _format_warnings(draft: Draft) -> tuple[str, ...]:
    return tuple(
        f"{SKILL_FILE}, line {problem.line}: {problem.message} {problem.fix}"
        for edit in draft.edits
        if edit.content is not None and edit.path.split("/")[2:] == [SKILL_FILE]
        for problem in format_problems(edit.path.split("/")[1], decode(edit.content))
    )
