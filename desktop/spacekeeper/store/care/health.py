"""Everything that is wrong with a space, in one report."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import read_if_there
from spacekeeper.base.system.state_files import DAMAGED_STATE, damage_for
from spacekeeper.store.core import losses
from spacekeeper.store.core.change import Outcome, Problem
from spacekeeper.store.core.claimed import as_recorded
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.machines import SHARED_WARNING
from spacekeeper.store.core.outside import CatchUp
from spacekeeper.store.core.paths import PRIVATE_FOLDER, SETTINGS_FILE
from spacekeeper.store.core.recovery import ARRIVING
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import suspects
from spacekeeper.store.secrets.gate import describe, own_secrets_in
from spacekeeper.store.secrets.own import MISSING

SHARED_FOLDER = "shared-folder"
_HISTORY = f"{PRIVATE_FOLDER}/history"
_NOT_ENCRYPTED = "NOT encrypted until a keyring can be used. Only your account can read it"


@dataclass(frozen=True)
class Report:
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...]
    found_by_check: tuple[Problem, ...] = ()  # Those of `problems` that only a full check finds.

    @property
    def ok(self) -> bool:
        return not self.problems


class Health:
    """`space.health`: a store's problems, and what a person does about them."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def report(self) -> Report:
        """What is known already; quick enough to ask after every change."""
        store = self._store
        problems = [Problem(MISSING, s.name, s.message) for s in store.own_secrets.missing()]
        of_files = losses.as_one(store.file_problems())
        # These two causes are each said once below, and not for every file that they hold up.
        problems += (p for p in of_files if p.code not in (ARRIVING, DAMAGED_STATE))
        problems += store.kept.problems()
        warnings: list[Problem] = []
        for held in self._quarantined():
            # A skill's file is still there, masked, so nothing is missing from the space.
            (warnings if skill_of(held.path) else problems).append(held)
        for kind in store.wiring.kinds:
            with _despite_damaged_state():
                problems += kind.problems(store)
        for damage in damage_for(store.root, store.id):
            dismissed_by = damage.id if damage.is_set_aside else ""
            problems.append(Problem(DAMAGED_STATE, damage.file, damage.message, dismissed_by))
        if store.history_delay:
            problems.append(Problem(ARRIVING, _HISTORY, store.history_delay))
        if store.read_only:
            problems.append(Problem("read_only", SETTINGS_FILE, store.read_only))
        if store.machines.is_shared():
            warnings.append(Problem("shared_folder", PRIVATE_FOLDER, SHARED_WARNING, SHARED_FOLDER))
        return Report(tuple(problems), tuple(warnings))

    def check(self) -> Report:
        """Trust no stat: hash every file, compare the log with history, read history back."""
        store = self._store
        if not (store.read_only or store.history_delay):
            with _despite_damaged_state(), store.writing():
                store.look_again(everything=True)
                store.log.restore(is_shared=store.machines.is_shared())
        report = self.report()
        deeper = () if store.history_delay else (*self._damage(), *self._own_secrets())
        return Report((*report.problems, *deeper), (*report.warnings, *self.waiting()), deeper)

    def waiting(self) -> list[Problem]:
        found: list[Problem] = []
        for kind in self._store.wiring.kinds:
            with suppress(SpaceError):  # What is damaged is among the problems.
                found += kind.reminders(self._store)
        return found

    def dismiss(self, problem_id: str) -> None:
        self._store.actor.require_person("dismiss a problem")
        damaged = {damage.id: damage for damage in damage_for(self._store.root, self._store.id)}
        with self._store.writing():
            if problem_id == SHARED_FOLDER:
                self._store.machines.dismiss()
            elif problem_id in damaged:
                damaged[problem_id].dismiss()
            else:
                self._store.kept.dismiss(problem_id)

    def confirm_loss(self, problem_id: str) -> Outcome:
        """Record what another program deleted or emptied, so that it counts and travels."""
        store = self._store
        with store.writing():
            paths = self._lost(problem_id)
            found = suspects(store.root, store.cache, paths)
            lost = {path: found[path] for path in found.keys() & paths}
            CatchUp(store, store.wiring, is_confirmed=True).run(lost)
            return Outcome("applied", problem_id, store.timeline.newest_first(1)[0].revision)

    def put_back_loss(self, problem_id: str) -> None:
        store = self._store
        with store.writing():
            paths = self._lost(problem_id)
            for path in paths:
                if left := (read_if_there(store.root / path) or b"").strip():
                    store.kept.copy(path, store.gate().mask_file(left))
            store.lander.write_files([as_recorded(store, path) for path in paths])
            store.catch_up(paths)

    def set_damaged_state_aside(self) -> list[str]:
        """Go on without the state files that are damaged. Answers with their paths."""
        self._store.actor.require_person("set a damaged file aside")
        self._store.local.get("trusted")  # Reading finds it out, also before the space is open.
        found = [d for d in damage_for(self._store.root, self._store.id) if d.is_in_place]
        for damage in found:
            damage.set_aside()
        return [damage.file for damage in found]

    def _lost(self, problem_id: str) -> list[str]:
        store = self._store
        store.actor.require_person("settle what another program deleted")
        store.catch_up()
        if problem_id not in {p.id for p in losses.as_one(store.file_problems()) if p.id}:
            raise SpaceError("not_found", "Those are not the files that wait now. Look again.")
        return losses.held_paths(store)

    def _quarantined(self) -> Iterable[Problem]:
        for item in self._store.quarantine.items():
            safety = "encrypted" if item.encrypted else _NOT_ENCRYPTED
            message = (
                f"It held a secret: {item.found}. The original is in the quarantine, {safety}."
            )
            yield Problem("quarantined", item.path, message, item.id)

    def _own_secrets(self) -> Iterable[Problem]:
        """A computer that does not know the secret may have saved it."""
        store = self._store
        try:
            own = {} if store.own_secrets.missing() else store.own_secrets.values()
            for file in store.cache.files() if own else ():
                if found := own_secrets_in(store.content(file), own).findings:
                    message = f"It holds {describe(found)}, and so does its history. Take it out."
                    yield Problem("secret", store.own_secrets.mask(file.path), message)
        except SpaceError as error:
            if error.code != DAMAGED_STATE:
                yield Problem(error.code, PRIVATE_FOLDER, error.message)

    def _damage(self) -> Iterable[Problem]:
        history = self._store.history
        try:
            history.read_back()
            for content in self._store.timeline.all_hashes():
                history.content(content)
        except SpaceError as error:
            yield Problem(error.code, _HISTORY, error.message)


@contextmanager
def _despite_damaged_state() -> Iterator[None]:
    """Its reader has noted it, and the report has it from there."""
    try:
        yield
    except SpaceError as error:
        if error.code != DAMAGED_STATE:
            raise
