"""`space.routines`: adding, changing and trusting routines, and how each stands on this machine."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock, home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.records.knowledge import schedule
from spacekeeper.records.knowledge.routine import (
    ABOUT_ROUTINE,
    FOLDER,
    LONGEST_TITLE,
    Routine,
    all_routines,
    find_routine,
    is_trusted,
    name_for,
    parse,
)
from spacekeeper.records.roster.checked_line import checked_line
from spacekeeper.records.team.deputies import this_machine
from spacekeeper.records.threads import table as thread_table
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.services.runner.profiles import Profiles
from spacekeeper.services.sync.remote import remote_of
from spacekeeper.store.core.bases import require_unchanged
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing


class RoutineStatus(NamedTuple):
    routine: Routine
    in_words: str
    next_run: datetime | None  # In the past, where it is due.
    last_run: Message | None
    obstacle: SpaceError | None  # What keeps it from running here at all.
    is_ours: bool
    thread: Thread | None

    @property
    def is_due(self) -> bool:
        return self.next_run is not None and self.next_run <= clock.now()

    @property
    def next_runs(self) -> list[datetime]:
        """As scheduled, on whichever machine owns it."""
        routine = self.routine
        if not routine.is_active or (self.is_ours and self.obstacle):
            return []
        with suppress(SpaceError):
            return schedule.next_runs(routine.schedule, clock.now())
        return []


class Routines:
    def __init__(self, store: Store) -> None:
        self._store = store
        # By name: when it last began, or was last set going. What fell due before that is past.
        self._marks = home.data_folder() / "spaces" / f"{store.id}.routines.json"

    def list(self) -> list[RoutineStatus]:
        return [self._standing(routine) for routine in all_routines(self._store)]

    def get(self, name: str) -> RoutineStatus:
        if routine := find_routine(self._store, name):
            return self._standing(routine)
        raise SpaceError("not_found", f"There is no routine {name!r}.")

    def add(
        self, name: str, prompt: str, schedule: str = "", agent: str = "", teamwork: str = "full"
    ) -> Outcome:
        """Adding a routine trusts it, and makes this machine its owner."""
        title = checked_line(self._store, name, "A routine's name", LONGEST_TITLE)
        if not (name := name_for(title)):
            raise SpaceError("invalid", "A routine's name needs a letter or a digit.")
        with changing(self._store, FOLDER):
            if other := find_routine(self._store, name):
                raise SpaceError("exists", f"There is already a routine called {other.title}.")
            keys = {"title": "" if title == name else title, "schedule": schedule}
            keys |= {"agent": agent, "teamwork": teamwork}
            new = Routine(name, "", given_name=title)
            return self._save(new, "add", "Added", keys, prompt, trusts=True)

    def edit(
        self, name: str, prompt: str | None = None, *, base: str | None = None, **keys: str
    ) -> Outcome:
        """Changing a part is no consent to another that someone else has changed.

        With `base`, the hash of the prompt that the edit began from, a newer one stays.
        """
        with self._store.writing():
            old = self._fresh(name)
            if prompt is not None:
                require_unchanged(base, old.prompt, f"the prompt of {name}")
            return self._save(old, "edit", "Edited", keys, prompt, trusts=self.is_trusted(old))

    def pause(self, name: str, is_paused: bool = True) -> Outcome:
        with self._store.writing():
            old = self._fresh(name)
            if is_paused:
                return self._save(old, "pause", "Paused", {"active": "false"}, trusts=not old.path)
            return self._save(old, "resume", "Resumed", {"active": ""}, trusts=not old.path)

    def claim(self, name: str) -> Outcome:
        """Have this machine run it from now on."""
        with self._store.writing():
            old, keys = self._fresh(name), {"machine": this_machine()}
            return self._save(old, "claim", "Took over", keys, trusts=self.is_trusted(old))

    def remove(self, name: str) -> Outcome:
        """Its ledger stays."""
        store = self._store
        store.actor.require_person("remove a routine")
        with changing(store) as draft:
            if (old := self._fresh(name)).path:
                draft.delete(old.path)
            return draft.submit("routine.remove", f"Removed the routine {old.title}", old.name)

    def is_trusted(self, routine: Routine) -> bool:
        return is_trusted(self._store, routine)

    def trust(self, name: str, *, seen: str | None = None) -> None:
        """With `seen`, the fingerprint that was shown, nothing else gets trusted in its place."""
        self._store.actor.require_person("trust a routine")
        with self._store.writing():
            if seen not in (None, (routine := self._fresh(name)).fingerprint):
                raise SpaceError("conflict", f"{name} has changed since it was shown. Look again.")
            if not self.is_trusted(routine):
                self._store.local.trust(routine.fingerprint)
                self.mark(routine.name)

    def mark(self, name: str) -> None:
        """Call it while writing."""
        marks = self._load_marks() | {name: clock.now()}
        write_atomically(self._marks, json.dumps(marks, default=datetime.isoformat).encode())

    def agent_of(self, routine: Routine) -> str:
        """One that names none has the space's only agent."""
        names = [profile.name for profile in Profiles(self._store).list()]
        if not routine.agent and len(names) != 1:
            raise SpaceError("no_agent", f"The routine {routine.title} names no agent. Choose one.")
        return routine.agent or names[0]

    def _standing(self, routine: Routine) -> RoutineStatus:
        store, words, obstacle, upcoming = self._store, routine.schedule, None, None
        is_ours = routine.machine == this_machine() or remote_of(store) is None
        try:
            words = schedule.in_words(routine.schedule)
            self._require_runnable(routine)
        except SpaceError as error:
            obstacle = error
        if is_ours and routine.is_active and not obstacle:
            upcoming = schedule.next_after(routine.schedule, self._counted_from(routine.name))
        thread = self._thread_of(routine)
        last = self._last_run(routine, thread) if thread else None
        return RoutineStatus(routine, words, upcoming, last, obstacle, is_ours, thread)

    def _thread_of(self, routine: Routine) -> Thread | None:
        """Where it last ran. Until it has, the thread that was started for it."""
        db = self._store.cache.db
        runs = thread_table.messages(db, "WHERE about = ?", ABOUT_ROUTINE + routine.name)
        if runs and (found := thread_table.threads(db, "WHERE name = ?", runs[-1].thread)):
            return found[0]
        return next((t for t in thread_table.threads(db) if t.title == thread_title(routine)), None)

    def _last_run(self, routine: Routine, thread: Thread) -> Message | None:
        test = "sender = 'supervisor'" if routine.is_built_in else "job != ''"
        db = self._store.cache.db
        found = thread_table.messages(db, f"WHERE thread = ? AND {test}", thread.name)
        return found[-1] if found else None

    def _require_runnable(self, routine: Routine) -> None:
        if routine.problem:
            raise SpaceError("invalid", f"{routine.path}: {routine.problem}")
        if not self.is_trusted(routine):
            message = (
                f"Nobody on this machine has trusted the routine {routine.title} as it is now."
            )
            raise SpaceError("untrusted_routine", message)
        profiles = Profiles(self._store)
        if not routine.is_built_in and (
            obstacle := profiles.obstacle(profiles.get(self.agent_of(routine)))
        ):
            raise obstacle

    def _fresh(self, name: str) -> Routine:
        self._store.catch_up([FOLDER])
        return self.get(name).routine

    def _save(
        self,
        old: Routine,
        action: str,
        deed: str,
        keys: dict[str, str],
        prompt: str | None = None,
        *,
        trusts: bool,
    ) -> Outcome:
        store, path = self._store, old.path or f"{FOLDER}/{old.name}.md"
        store.actor.require_person("change a routine")
        document = Document.parse(decode_exactly(store.read(path)))
        keys = keys if old.path else {**keys, "machine": this_machine()}
        for key, value in keys.items():
            said: str | bool = schedule.in_cron(value) if key == "schedule" else value.strip()
            said = False if (key, value) == ("active", "false") else said
            document = document.with_value(key, said) if value.strip() else document.without(key)
        content = encode_exactly(str(document if prompt is None else document.with_text(prompt)))
        if action in ("add", "edit"):
            self._check(parse(old.name, path, content))
        with changing(store) as draft:
            draft.write(path, content)
            outcome = draft.submit(f"routine.{action}", f"{deed} the routine {old.title}", old.name)
        if trusts:
            self.trust(old.name)
        if action == "resume" and outcome.revision:
            self.mark(old.name)
        return outcome

    def _check(self, routine: Routine) -> None:
        if routine.problem:
            raise SpaceError("invalid", routine.problem)
        schedule.in_words(routine.schedule)
        if not routine.is_built_in:
            Profiles(self._store).get(self.agent_of(routine))

    def _load_marks(self) -> dict[str, datetime]:
        def times(marks: dict[str, str]) -> dict[str, datetime]:
            return {name: datetime.fromisoformat(at).astimezone(UTC) for name, at in marks.items()}

        return read_derived(self._marks, times) or {}

    def _counted_from(self, name: str) -> datetime:
        """A mark that is lost, or that a fast clock made, would hold the routine up for good."""
        mark, now = self._load_marks().get(name), clock.now()
        if mark and mark <= now:
            return mark
        with suppress(SpaceError), self._store.writing():
            self.mark(name)
        return now


def thread_title(routine: Routine) -> str:
    return f"Routine {routine.title}"
