"""The store: the only way in which a space's files change."""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.disk_errors import is_disk_failure, unwritten
from spacekeeper.store.core import foundation, rules
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.branches import lost_heads
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Change, Edit, Revision
from spacekeeper.store.core.content import check_content, too_many_memories
from spacekeeper.store.core.history import damaged
from spacekeeper.store.core.kinds import kind_of
from spacekeeper.store.core.outside import CatchUp, record_own_writes
from spacekeeper.store.core.paths import SETTINGS_FILE, way_to
from spacekeeper.store.core.recovery import ARRIVING, DAMAGED
from spacekeeper.store.core.root_stores import RootStores
from spacekeeper.store.core.roots import folder_of, top_names
from spacekeeper.store.core.settings import FORMAT, Settings
from spacekeeper.store.core.storage import Storage
from spacekeeper.store.core.survey import suspects
from spacekeeper.store.core.wiring import Wiring
from spacekeeper.store.secrets.gate import SecretError

_OWNERS_FOLDERS = ("jobs", "transcripts")
_LONGEST_WAIT_FOR_LOCK = 120
_ARRIVING = (
    "The latest changes in .space/history have not all arrived, as while a cloud service copies "
    "the folder. Nothing can be saved until they have. If nothing is copying it, "
    "`spacekeeper repair` starts a new history from today's files."
)


@dataclass(frozen=True)
class Update:
    """What listeners are told: the paths that have changed, by any process, since the last one."""

    paths: frozenset[str]


class Store(Storage):
    """A storage that changes: it holds the lock, takes in outside edits and lands Changes."""

    def __init__(
        self, root: Path, actor: Actor, wiring: "Wiring[Store]", space: "Store | None" = None
    ) -> None:
        """`space` is given for a root: the one that it is reached from."""
        super().__init__(root, actor, wiring.tables)
        self.wiring = wiring
        self.roots: RootStores[Store] = RootStores(
            self, self._open_root, space.roots if space else None
        )
        self.is_open = False
        self.history_delay = ""  # Why the latest changes cannot be read yet.
        self.read_only = _why_read_only(root, self.first_settings)
        self._listeners: list[Callable[[Update], None]] = []
        self._announced = 0
        self._mutex = threading.RLock()
        self._is_locked = False

    def open(self) -> None:
        for name in _OWNERS_FOLDERS:
            if not self.read_only and (self.private / name).is_dir():
                disk.keep_private(self.private / name)
        if not self.read_only and not self.history.heads():
            disk.write_atomically(self.private / ".gitignore", b"*\n")
            with self._file_lock():
                self.history.create()
                disk.write_atomically(self.private / "id", self.id.encode())
        self.with_sound_cache(self.catch_up)
        self._announced = self.timeline.last_number()
        self.is_open = True

    def with_sound_cache(self, work: Callable[[], None]) -> None:
        """Do `work`, and again on a new cache if this one turns out to be damaged."""
        try:
            work()
        except sqlite3.DatabaseError as error:
            if is_disk_failure(error):
                raise
            self.cache.discard()
            self.catch_up()
            work()

    def close(self) -> None:
        self.roots.close()
        with self._mutex:
            super().close()

    def listen(self, listener: Callable[[Update], None]) -> None:
        """Called on the thread that wrote or caught up. A root's paths come under its name."""
        self._listeners.append(listener)

    @property
    def gives_memory(self) -> bool:
        """A root gives none to the jobs of a space that gives none."""
        space = self.roots.reached_from
        return self.settings.switch("memory.give_to_jobs") and (not space or space.gives_memory)

    def catch_up(self, hints: Collection[str] | None = None) -> None:
        """Take in what other processes and programs did, everywhere or at the hinted paths."""
        try:
            self._catch_up(hints)
        except SpaceError as error:
            # Until the rest is here, the space is read as it last was.
            if error.code != ARRIVING or not self.cache.heads():
                raise

    def catch_up_roots(self) -> None:
        for root in self.roots.existing().values() if self.is_open else ():
            root.catch_up()

    def _catch_up(self, hints: Collection[str] | None) -> None:
        with self._mutex:
            if not self._is_locked:
                self.cache.notice_loss()
        is_settled = (
            not self.lander.has_unfinished_work()
            and self.history.heads() == self.cache.heads()
            and self.log.looks_untouched()
        )
        if self.read_only:
            with self._mutex:
                if not is_settled and lost_heads(self.root, self.history, self.cache.heads()):
                    raise damaged("a branch is lost")
                self._follow_history()
        elif self.history_delay or not is_settled:
            with self.writing():
                self._take_in(hints)
        elif found := suspects(self.root, self.cache, hints):
            # Looking needs no lock, but what was seen must be confirmed under it.
            with self.writing():
                self._take_in(found)
        else:
            self._announce()

    def look_again(self, *, everything: bool = False) -> None:
        """Examine the files that have problems afresh, or all files, whatever their stat."""
        with self.writing():
            for table in ("problems", "files") if everything else ("problems",):
                self.cache.db.execute(f"UPDATE {table} SET signature = ''")
            self.cache.db.execute("DELETE FROM clean_folders")
            self._take_in(None)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock, to read and then change without anyone in between. It nests."""
        if self.read_only:
            raise SpaceError("read_only", self.read_only)
        with self._mutex:
            if self._is_locked:
                yield
                return
            heads_before = None
            try:
                with self._file_lock():
                    self._is_locked = True
                    self._settle()
                    heads_before = self.history.heads()
                    yield
                    self._mend_log()
            except (OSError, sqlite3.Error) as error:
                if not is_disk_failure(error):
                    raise
                raise self._disk_error(error, heads_before) from error
            finally:
                self._is_locked = False
                self._announce()

    def must_wait(self, change: Change) -> bool:
        waits = rules.must_wait(change, self.wiring.may_evolve)
        tracked = top_names(self.root)
        for edit in change.edits:
            if edit.path.partition("/")[0] not in tracked:
                raise SpaceError("refused", f"{self.root.name} has no place for {edit.path}.")
        return waits

    def apply(self, change: Change) -> Revision | None:
        """Land the Change, or raise. None if it would change nothing."""
        with self.writing():
            if self.must_wait(change):
                raise SpaceError("refused", f"A person must review this change by {change.actor}.")
            self._check_bases(change.edits)
            self.admit(change)
            if newer := _why_too_new(self.settings):
                raise SpaceError("read_only", newer)
            change = replace(change, edits=tuple(filter(self.alters, change.edits)))
            if not change.edits:
                return None
            self.check_contents(change)
            self._check_room(change.edits)
            return self.lander.land(change)

    def admit(self, change: Change) -> None:
        for kind in self.wiring.kinds:
            kind.admit(self, change)

    def check_contents(self, change: Change) -> None:
        gate = self.gate()
        for edit in change.edits:
            if edit.content is not None:
                check_content(edit.path, edit.content)
                gate.check(edit.path, "A file's name")
                if found := gate.findings_in_file(edit.content):
                    raise SecretError(found, edit.path)
                if edit.path == SETTINGS_FILE:
                    Settings.parse(edit.content)
        gate.check(f"{change.reason}\n{change.actor}", "The reason")

    def _check_bases(self, edits: Sequence[Edit]) -> None:
        paths = {edit.path for edit in edits}
        if len(paths) < len(edits):
            raise SpaceError("conflict", "Two parts of this change write the same file.")
        self._take_in(paths)
        # Such a file has content that history lacks, and writing over it would lose that.
        unrecorded = {problem.path: problem for problem in self.file_problems()}
        for edit in edits:
            if problem := next(filter(None, map(unrecorded.get, way_to(edit.path))), None):
                raise SpaceError(problem.code, f"{problem.path}: {problem.message}")
            file = self.cache.file(edit.path)
            if (file.hash if file else None) != edit.base:
                raise SpaceError("conflict", f"{edit.path} has changed in the meantime.")

    def _check_room(self, edits: Sequence[Edit]) -> None:
        memories = [edit for edit in edits if kind_of(edit.path).is_memory]
        growth = sum((edit.base is None) - (edit.content is None) for edit in memories)
        if growth > 0 and growth > self.cache.room_for_memories():
            raise too_many_memories()

    def _take_in(self, hints: Collection[str] | None) -> None:
        if found := suspects(self.root, self.cache, hints):
            CatchUp(self, self.wiring).run(found)

    def _settle(self) -> None:
        self.cache.notice_loss()
        self.machines.sign()
        if not (cached := self.cache.heads()) or cached != self.history.heads():
            self.history.move_heads(lost_heads(self.root, self.history, cached))
        if self.lander.has_unfinished_work():
            self.lander.finish()
        former = self._follow_history()
        self._mend_log()
        if former and self.cache.heads():
            record_own_writes(self, former)

    def _follow_history(self) -> list[Tracked]:
        self.history_delay = ""
        try:
            return self.cache.follow(self.history)
        except SpaceError as error:
            if error.code != DAMAGED or not self.history.is_arriving(error, self.cache.heads()):
                raise
            self.history_delay = _ARRIVING
            raise SpaceError(ARRIVING, _ARRIVING) from error

    def _mend_log(self) -> None:
        if not self.log.looks_untouched():
            self.log.restore(is_shared=self.machines.is_shared())

    def _disk_error(self, error: Exception, heads_before: dict[str, str] | None) -> SpaceError:
        """Without `heads_before` the work had not begun, so any unfinished Change is another's."""
        if heads_before is not None and (
            self.lander.has_unfinished_work() or self.history.heads() != heads_before
        ):
            message = f"The change is saved, and is completed once the disk allows it: {error}"
            return SpaceError("unfinished", message)
        return unwritten(error)

    def _open_root(self, name: str) -> "Store":
        folder = folder_of(name)
        if not foundation.is_space(folder):
            foundation.found(folder, name)
        make = self.wiring.root_store
        store = make(folder) if make else Store(folder, self.actor, self.wiring, self)
        store.own_secrets.inherited = self.own_secrets
        # A hook reads its space without opening it, and must not wait here either.
        if self.is_open:
            try:
                store.open()
            except BaseException:
                store.close()
                raise
        store.listen(partial(self._relay, name))
        return store

    def _relay(self, root: str, update: Update) -> None:
        for listener in self._listeners if update.paths else ():
            listener(Update(frozenset(f"{root}/{path}" for path in update.paths)))

    @contextmanager
    def _file_lock(self) -> Iterator[None]:
        import filelock

        if not self.private.is_dir():
            raise SpaceError("gone", f"{self.root} has been moved, unmounted or deleted.")
        try:
            with filelock.FileLock(self.private / "lock", _LONGEST_WAIT_FOR_LOCK):
                yield
        except filelock.Timeout as error:
            raise SpaceError("busy", "Another program has held this space for too long.") from error

    def _announce(self) -> None:
        with self._mutex:
            if self._is_locked or not self._listeners:
                return
            last = self.timeline.last_number()
            # Fewer revisions than before means that history was replaced.
            paths = self.timeline.paths_since(self._announced if last >= self._announced else 0)
            self._announced = last
        for listener in self._listeners:
            listener(Update(paths))


def _why_read_only(root: Path, settings: Settings) -> str:
    return _why_too_new(settings) or ("" if os.access(root, os.W_OK) else f"{root} is read-only.")


def _why_too_new(settings: Settings) -> str:
    if settings.format > FORMAT:
        return (
            f"This space has format {settings.format}, from a newer Spacekeeper. "
            "It is read-only here; upgrade to change it."
        )
    return ""
