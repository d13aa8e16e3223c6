"""Everything that is wrong with a space, in one report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from spacekeeper.errors import SpaceError
from spacekeeper.store.change import Problem
from spacekeeper.store.machines import SHARED_WARNING
from spacekeeper.store.paths import PRIVATE_FOLDER, SETTINGS_FILE
from spacekeeper.store.store import Store

SHARED_FOLDER = "shared-folder"


@dataclass(frozen=True)
class Report:
    problems: tuple[Problem, ...]
    warnings: tuple[Problem, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


class Health:
    def __init__(self, store: Store, *finders: Callable[[], Iterable[Problem]]) -> None:
        """Each of `finders` names the problems of one kind of record."""
        self._store = store
        self._finders = finders

    def report(self) -> Report:
        """What is known already; quick enough to ask after every change."""
        store = self._store
        problems = [*store.file_problems(), *store.kept.problems(), *self._quarantined()]
        problems += [problem for finder in self._finders for problem in finder()]
        if store.read_only:
            problems.append(Problem("read_only", SETTINGS_FILE, store.read_only))
        shared = Problem("shared_folder", PRIVATE_FOLDER, SHARED_WARNING, SHARED_FOLDER)
        return Report(tuple(problems), (shared,) if store.machines.is_shared() else ())

    def check(self) -> Report:
        """Trust no stat: hash every file, compare the log with history, read history back."""
        store = self._store
        if not store.read_only:
            with store.writing():
                store.look_again(everything=True)
                store.log.restore(is_shared=store.machines.is_shared())
        report = self.report()
        return Report((*report.problems, *self._damage()), report.warnings)

    def dismiss(self, problem_id: str) -> None:
        self._store.actor.require_person("dismiss a problem")
        with self._store.writing():
            if problem_id == SHARED_FOLDER:
                self._store.machines.dismiss()
            else:
                self._store.kept.dismiss(problem_id)

    def _quarantined(self) -> Iterable[Problem]:
        for item in self._store.quarantine.items():
            safety = "encrypted" if item.encrypted else "NOT encrypted, as there is no keyring"
            message = f"It held {item.found}. The original is in the quarantine, {safety}."
            yield Problem("quarantined", item.path, message, item.id)

    def _damage(self) -> Iterable[Problem]:
        history = self._store.history
        try:
            for revision in self._store.timeline.newest_first():
                history.content(revision.revision)
            for content in self._store.timeline.all_hashes():
                history.content(content)
        except SpaceError as error:
            yield Problem(error.code, f"{PRIVATE_FOLDER}/history", error.message)
