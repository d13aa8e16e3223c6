"""`space.sync`. Every command loads this, so the work itself loads when it is asked for."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.names import slug
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import (
    NOT_PRIVATE,
    REMOTE_FILE,
    SYNCING,
    Choices,
    Remote,
    checked_address,
    mirror_folder,
    remote_file,
    remote_of,
    trusted_remote,
)
from spacekeeper.services.sync.result import Synced
from spacekeeper.services.sync.status import SyncStatus, status_of
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.roots import STANDING_FILES, folder_of
from spacekeeper.store.core.store import Store, Update

if TYPE_CHECKING:
    from spacekeeper.services.sync.automatic import Automatic
    from spacekeeper.services.sync.backup import Backup
    from spacekeeper.services.sync.job_shares import JobShares
    from spacekeeper.services.sync.preview import SyncPreview
    from spacekeeper.services.sync.private import PrivateRemote
    from spacekeeper.services.sync.purge import Traces
    from spacekeeper.services.sync.remote_record import RemoteRecord

__all__ = ["Sync", "SyncStatus", "Synced"]

_RECORD = ("knowledge",)


class Sync:
    def __init__(self, store: Store, tend: Callable[[], object] = lambda: None) -> None:
        """`tend` rebuilds the generated files."""
        self._store = store
        self._tend = tend

    @cached_property
    def automatic(self) -> "Automatic":
        from spacekeeper.services.sync.automatic import Automatic

        return Automatic(self._store, self._tend)

    @cached_property
    def private(self) -> "PrivateRemote":
        from spacekeeper.services.sync.private import PrivateRemote

        return PrivateRemote(self._store, lambda root: Sync(root, self._tend))

    @cached_property
    def sharing(self) -> "JobShares":
        from spacekeeper.services.sync.job_shares import JobShares

        return JobShares(self._store)

    def status(self) -> SyncStatus:
        """From what is known here, without asking the remote."""
        return status_of(self._store)

    def problems(self) -> list[Problem]:
        """A file that a space has no place for, such as a README, is no problem."""
        status = self.status()
        found = [
            Problem("sync_refused", problem.path, f"Not synced. {problem.message}")
            for problem in status.refused
            if problem.code != "untracked"
        ]
        if status.needs_a_person:
            found.append(Problem(status.error_code, "sync", status.error))
        return found

    def set_remote(
        self, address: str, *, transcripts: bool | None = None, manual: bool | None = None
    ) -> Remote:
        """A new address shares no transcripts unless told to. A new folder is made a repository."""
        store = self._store
        store.actor.require_person("set the remote")
        url, old = checked_address(address), remote_of(store) or Remote("")
        # Not again for the same address: its folder may be empty as the drive is not connected.
        if url != old.url and Path(url).is_absolute():
            url = str(self._repository_in(Path(url)))
        if url in self._other_sides_addresses():
            raise SpaceError("not_private", NOT_PRIVATE)
        kept = old.url == url and old.is_trusted(store) and old.transcripts
        remote = Remote(
            url,
            kept if transcripts is None else transcripts,
            old.is_manual if manual is None else manual,
        )
        remote.save(store)
        if url != old.url:
            self._forget_contact()
        self.send_soon()
        return remote

    def remove_remote(self) -> None:
        self._store.actor.require_person("remove the remote")
        remote_file(self._store).unlink(missing_ok=True)
        self._forget_contact()

    def run(
        self,
        progress: Progress | None = None,
        choices: Choices | None = None,
        *,
        only_record: bool = False,
        unattended: bool = False,
    ) -> Synced:
        """An agent's sync, or a script's that is `unattended`, exchanges only the record."""
        from spacekeeper.services.sync.exchange import Exchange, one_at_a_time

        store = self._store
        if choices not in (None, Choices()):
            store.actor.require_person("settle what a sync refused")
        trusted_remote(store)
        unattended = unattended or not store.actor.is_person
        if unattended and not self.status().is_agreed:
            message = "Nothing is sent to this remote until a person has synced once."
            raise SpaceError("unconfirmed", message)
        branches = _RECORD if only_record or unattended else BRANCHES
        store.catch_up(None if "space" in branches else ["tasks.md", "knowledge"])
        held_before = self._skills_held_back(branches)
        with one_at_a_time(store, progress := progress or Progress()):
            exchange = Exchange(store, trusted_remote(store), progress, choices)
            exchange.run(branches)
        self._tend()
        self.send_soon()  # Something may have changed while this was sending.
        pulled = exchange.pulled
        refused = tuple(p for p in self.status().refused if branch_of(p.path) in branches)
        counts = (len(pulled.changes), len(exchange.sent))
        held = (said for said in self._skills_held_back(branches) if said not in held_before)
        notices = tuple(dict.fromkeys([*pulled.notices, *held]))
        conflicts = tuple(pulled.conflicts)
        unrecorded = tuple(p for p in store.file_problems() if branch_of(p.path) in branches)
        return Synced(tuple(branches), *counts, conflicts, refused, notices, unrecorded)

    def preview(self) -> "SyncPreview":
        """What a person's sync would send."""
        from spacekeeper.services.sync.preview import preview

        self._store.actor.require_person("see what a sync would send")
        remote = trusted_remote(self._store)
        self._store.catch_up()
        return preview(self._store, remote)

    def before_job(self) -> str:
        """Fetch, if sync is automatic. It never raises, and answers with a warning or with ""."""
        return self.automatic.fetch() if self._has_a_remote() else ""

    def send_soon(self, *, to_fetch: bool = False) -> None:
        """In the background, if something waits; `to_fetch`, also if the record is not fresh."""
        if self._has_a_remote() and not SYNCING.get():
            # The change is saved whatever happens here, and the status shows it as not sent.
            with suppress(SpaceError, OSError, sqlite3.Error):
                self.automatic.start_background(to_fetch=to_fetch)

    def notice(self, update: Update) -> None:
        if update.paths:
            self.send_soon()

    def remote_record(self, address: str) -> "RemoteRecord":
        """The record on any remote. Nothing here changes."""
        from spacekeeper.services.sync.remote_record import read_record

        return read_record(self._store, checked_address(address))

    def back_up(
        self, archive: str | Path, progress: Progress | None = None, *, with_roots: bool = False
    ) -> "Backup":
        from spacekeeper.services.sync.backup import back_up

        file = Path(archive).expanduser().resolve()
        return back_up(self._store, file, progress or Progress(), with_roots)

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

    def _has_a_remote(self) -> bool:
        roots = () if self._store.root_name else map(folder_of, STANDING_FILES)
        return any((folder / REMOTE_FILE).exists() for folder in (self._store.root, *roots))

    def _other_sides_addresses(self) -> set[str]:
        """For a space those of the roots, and for a root that of the space."""
        roots = self._store.roots
        others = [roots.reached_from] if roots.reached_from else roots.existing().values()
        return {remote.url for remote in map(remote_of, others) if remote}

    def _repository_in(self, folder: Path) -> Path:
        from spacekeeper.services.sync.shared_drive import made_in

        store = self._store
        if folder.is_relative_to(store.root):
            raise SpaceError("bad_remote", "Keep a remote outside the space that it is of.")
        name = "private" if store.root_name else slug(store.settings.text("name"), "space")
        return made_in(folder, name)

    def _forget_contact(self) -> None:
        from spacekeeper.store.core.contact import forget_contact

        forget_contact(self._store.root)

    def _skills_held_back(self, branches: Sequence[str]) -> list[str]:
        if "space" not in branches:
            return []
        from spacekeeper.records.skills.questions import notices

        return [f"{notice.path}: {notice.message}" for notice in notices(self._store)]
