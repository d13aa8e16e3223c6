"""`space.sync`. Every command loads this, so the work itself loads when it is asked for."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import (
    Choices,
    Remote,
    checked_address,
    mirror_folder,
    remote_file,
    remote_of,
)
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.losses import as_one
from spacekeeper.store.core.store import Store, Update
from spacekeeper.store.core.survey import printable

if TYPE_CHECKING:
    from spacekeeper.services.sync.backup import Backup
    from spacekeeper.services.sync.job_shares import JobShares
    from spacekeeper.services.sync.preview import SyncPreview
    from spacekeeper.services.sync.purge import Traces
    from spacekeeper.services.sync.remote_record import RemoteRecord
    from spacekeeper.services.sync.state import State

_RECORD = ("knowledge",)
_PATIENCE_BEFORE_A_JOB = 10
# Unlike being offline, these do not pass by themselves.
_LASTING = ("rewritten", "another_space", "read_only", "damaged")
_DAMAGED = (
    ".space/sync/remote.json is damaged, so nothing is synced. Set the remote's address again."
)


@dataclass(frozen=True)
class SyncStatus:
    url: str = ""  # Empty without a remote.
    is_trusted: bool = False
    transcripts: bool = False
    synced: str = ""  # When everything was last exchanged.
    unsent: tuple[str, ...] = ()  # The branches with changes that the remote lacks.
    error_code: str = ""
    error: str = ""
    refused: tuple[Problem, ...] = ()
    is_agreed: bool = False  # A person has synced with this remote, so the record goes by itself.


@dataclass(frozen=True)
class Synced:
    branches: tuple[str, ...]
    received: int
    sent: int
    conflicts: tuple[str, ...]  # Proposals' ids.
    refused: tuple[Problem, ...]
    notices: tuple[str, ...]
    unrecorded: tuple[Problem, ...] = ()  # Files here that history, and so the remote, lacks.

    @property
    def summary(self) -> str:
        counts = (("received", self.received), ("sent", self.sent))
        deeds = " and ".join(f"{verb} {counted(n, 'change')}" for verb, n in counts if n)
        what = "" if self.branches == BRANCHES else "Only the record: "
        left = {p.path for p in (*self.refused, *self.unrecorded) if p.code != "untracked"}
        said = f"{what}{deeds or ('nothing was exchanged' if left else 'already up to date')}."
        said += f" {counted(len(left), 'file')} could not be synced." if left else ""
        waiting = (
            f" {counted(len(self.conflicts), 'conflict')} in the Inbox." if self.conflicts else ""
        )
        return said[0].upper() + said[1:] + waiting

    @property
    def warnings(self) -> tuple[str, ...]:
        left = (*self.refused, *as_one(self.unrecorded))
        return (*(f"{p.path}: Not synced. {p.message}" for p in left), *self.notices)


class Sync:
    def __init__(self, store: Store, tend: Callable[[], object] = lambda: None) -> None:
        """`tend` rebuilds the generated files."""
        self._store = store
        self._tend = tend
        self._running = 0

    @cached_property
    def sharing(self) -> "JobShares":
        from spacekeeper.services.sync.job_shares import JobShares

        return JobShares(self._store)

    def status(self) -> SyncStatus:
        """From what is known here, without asking the remote."""
        store = self._store
        if (remote := remote_of(store)) is None:
            return SyncStatus()
        if not remote.url:
            return SyncStatus(error_code="damaged", error=_DAMAGED)
        from spacekeeper.services.sync.state import State

        state, heads = State.load(store, remote.url), store.history.heads()
        behind = (b for b in BRANCHES if not state.is_level(b, heads.get(b)))
        unsent = tuple(b for b in behind if b != "space" or not self._has_only_private(state))
        code, error = next((state.errors[b] for b in BRANCHES if b in state.errors), ("", ""))
        held = sorted(state.held.items())
        refused = tuple(Problem(h.code, printable(path), h.message) for path, h in held if h.code)
        settings = (remote.url, remote.is_trusted(store), remote.transcripts)
        return SyncStatus(*settings, state.synced, unsent, code, error, refused, state.is_agreed)

    def problems(self) -> list[Problem]:
        """A file that a space has no place for, such as a README, is no problem."""
        status = self.status()
        found = [
            Problem("sync_refused", problem.path, f"Not synced. {problem.message}")
            for problem in status.refused
            if problem.code != "untracked"
        ]
        if status.error_code in _LASTING:
            found.append(Problem(status.error_code, "sync", status.error))
        return found

    def set_remote(self, address: str, *, transcripts: bool | None = None) -> Remote:
        """`transcripts` stays as it is for the same address, and is off for another."""
        self._store.actor.require_person("set the remote")
        url, old = checked_address(address), self.status()
        kept = old.url == url and old.is_trusted and old.transcripts
        remote = Remote(url, kept if transcripts is None else transcripts)
        remote.save(self._store)
        return remote

    def remove_remote(self) -> None:
        self._store.actor.require_person("remove the remote")
        remote_file(self._store).unlink(missing_ok=True)

    def run(
        self,
        progress: Progress | None = None,
        choices: Choices | None = None,
        *,
        only_record: bool = False,
        unattended: bool = False,
    ) -> Synced:
        """An agent, or a sync that nobody asked for, exchanges only the record."""
        if choices not in (None, Choices()):
            self._store.actor.require_person("settle what a sync refused")
        unattended = unattended or not self._store.actor.is_person
        branches = _RECORD if only_record or unattended else BRANCHES
        return self._exchange(
            branches, progress or Progress(), choices, sends=True, needs_agreement=unattended
        )

    def preview(self) -> "SyncPreview":
        """What a person's sync would send."""
        from spacekeeper.services.sync.preview import preview

        self._store.actor.require_person("see what a sync would send")
        remote = self._trusted_remote()
        self._store.catch_up()
        return preview(self._store, remote)

    def pull_record(self) -> str:
        """For before a job. It never raises, and answers with a warning or with ""."""
        if remote_of(self._store) is None:
            return ""
        try:
            progress = Progress(patience=_PATIENCE_BEFORE_A_JOB)
            warnings = self._exchange(_RECORD, progress, None, sends=False).warnings
        except (SpaceError, OSError, sqlite3.Error) as error:
            cause = self._store.own_secrets.mask(str(error))
            return f"The record was not pulled, and may be out of date. {cause}"
        self.send_record_soon()
        return " ".join(warnings)

    def send_record_soon(self) -> None:
        """In the background, if there is something to send and it was not just tried."""
        if not self._running and remote_file(self._store).exists():
            from spacekeeper.services.sync.background import send_record_if_due

            send_record_if_due(self._store)

    def notice(self, update: Update) -> None:
        if any(branch_of(path) in _RECORD for path in update.paths):
            self.send_record_soon()

    def remote_record(self, address: str) -> "RemoteRecord":
        """The record on any remote. Nothing here changes."""
        from spacekeeper.services.sync.remote_record import read_record

        return read_record(self._store, checked_address(address))

    def back_up(self, archive: str | Path, progress: Progress | None = None) -> "Backup":
        from spacekeeper.services.sync.backup import back_up

        return back_up(self._store, Path(archive).expanduser().resolve(), progress or Progress())

    def secrets_in_history(self, progress: Progress | None = None) -> "Traces":
        from spacekeeper.services.sync.purge import Purge

        return Purge(self._store, progress or Progress()).find()

    def purge(self, progress: Progress | None = None) -> "Traces":
        """Mask every secret in this machine's history, for good. Show `purging.WARNING` first."""
        from spacekeeper.services.sync.purge import Purge

        traces = Purge(self._store, progress or Progress()).run()
        self._tend()
        return traces

    def repack(self) -> None:
        from spacekeeper.store.core.upkeep import repack_if_due

        repack_if_due(mirror_folder(self._store.root))

    def _exchange(
        self,
        branches: Sequence[str],
        progress: Progress,
        choices: Choices | None,
        *,
        sends: bool,
        needs_agreement: bool = False,
    ) -> Synced:
        store, remote = self._store, self._trusted_remote()
        from spacekeeper.services.sync.exchange import Exchange, one_at_a_time

        self._running += 1
        try:
            store.catch_up(None if "space" in branches else ["tasks.md", "knowledge"])
            held_before = self._skills_held_back(branches)
            with one_at_a_time(store, progress):
                exchange = Exchange(store, remote, progress, choices)
                if needs_agreement and not exchange.state.is_agreed:
                    message = "Nothing is sent to this remote until a person has synced once."
                    raise SpaceError("unconfirmed", message)
                exchange.run(branches, sends=sends)
        finally:
            self._running -= 1
        self._tend()
        # The record may have changed while this was sending.
        self.send_record_soon()
        pulled = exchange.pulled
        refused = tuple(p for p in self.status().refused if branch_of(p.path) in branches)
        counts = (len(pulled.changes), len(exchange.sent))
        held = (said for said in self._skills_held_back(branches) if said not in held_before)
        notices = tuple(dict.fromkeys([*pulled.notices, *held]))
        conflicts = tuple(pulled.conflicts)
        unrecorded = tuple(p for p in store.file_problems() if branch_of(p.path) in branches)
        return Synced(tuple(branches), *counts, conflicts, refused, notices, unrecorded)

    def _skills_held_back(self, branches: Sequence[str]) -> list[str]:
        if "space" not in branches:
            return []
        from spacekeeper.records.skills.questions import notices

        return [f"{notice.path}: {notice.message}" for notice in notices(self._store)]

    def _has_only_private(self, state: "State") -> bool:
        """Whether all that happened since the last sync was to files that stay here."""
        from spacekeeper.services.sync.privacy import Privacy

        store, level = self._store, state.levels.get("space")
        if not (level and (number := store.timeline.number_of(level.change))) or state.held:
            return False
        paths = [p for p in store.timeline.paths_since(number) if branch_of(p) == "space"]
        if not paths or not all(p.startswith(("runs/", "proposals/")) for p in paths):
            return False
        # A file that is gone may be on the remote, which is not asked here.
        privacy = Privacy(store, lambda path: False)
        return all(store.cache.file(path) and privacy.keeps(path) for path in paths)

    def _trusted_remote(self) -> Remote:
        store = self._store
        if (remote := remote_of(store)) is None:
            raise SpaceError("no_remote", "This space has no remote. Set one with `remote set`.")
        if not remote.url:
            raise SpaceError("damaged", _DAMAGED)
        if not remote.is_trusted(store):
            raise SpaceError(
                "untrusted",
                f"No person on this machine has set the remote {remote.url}. Set it to use it.",
            )
        if store.read_only:
            raise SpaceError("read_only", store.read_only)
        return remote
