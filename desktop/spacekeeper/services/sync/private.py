"""`space.sync.private`: one remote of a person's own for both the User and the Agent root."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import Choices, Remote
from spacekeeper.services.sync.result import Synced
from spacekeeper.services.sync.status import SyncStatus
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.roots import STANDING_FILES
from spacekeeper.store.core.store import Store

if TYPE_CHECKING:
    from spacekeeper.services.sync.preview import SyncPreview


class Syncing(Protocol):
    """What a door needs of a remote, be it a space's or the roots'."""

    def status(self) -> SyncStatus: ...
    def set_remote(
        self, address: str, *, transcripts: bool | None = None, manual: bool | None = None
    ) -> Remote: ...
    def remove_remote(self) -> None: ...
    def preview(self) -> "SyncPreview": ...
    def run(self, progress: Progress | None = None, choices: Choices | None = None) -> Synced: ...


class PrivateRemote:
    """The two roots' syncs as one, with paths such as `User/USER.md`."""

    def __init__(self, store: Store, sync_of: Callable[[Store], Syncing]) -> None:
        self._store = store
        self._sync_of = sync_of

    def status(self) -> SyncStatus:
        """That of the one that stands worse."""
        roots = self._store.roots.existing()
        found = {name: self._sync_of(root).status() for name, root in roots.items()}
        if not (statuses := [status for status in found.values() if status.url or status.error]):
            return SyncStatus()
        worse = max(statuses, key=lambda s: (s.error, not s.is_automatic, s.unsent, s.warning))
        refused = (p for name, status in found.items() for p in _below(name, status.refused))
        return replace(worse, refused=tuple(refused))

    def set_remote(
        self, address: str, *, transcripts: bool | None = None, manual: bool | None = None
    ) -> Remote:
        if transcripts:
            raise SpaceError("invalid", "Transcripts belong to a space, and not to your roots.")
        self._store.actor.require_person("set the remote")
        first, second = self._both().values()
        return second.set_remote(first.set_remote(address, manual=manual).url, manual=manual)

    def remove_remote(self) -> None:
        self._store.actor.require_person("remove the remote")
        for root in self._store.roots.existing().values():
            self._sync_of(root).remove_remote()

    def preview(self) -> "SyncPreview":
        from spacekeeper.services.sync.preview import SyncPreview

        found = {name: sync.preview() for name, sync in self._with_remote().items()}
        return SyncPreview(
            url=self.status().url,
            files=tuple(f"{name}/{path}" for name in found for path in found[name].files),
            deletions=tuple(f"{name}/{path}" for name in found for path in found[name].deletions),
            changes=sum(each.changes for each in found.values()),
            private_jobs=0,
            private_proposals=sum(each.private_proposals for each in found.values()),
        )

    def run(self, progress: Progress | None = None, choices: Choices | None = None) -> Synced:
        syncs, choices = self._with_remote(), choices or Choices()
        for path in (*choices.keep_ours, *choices.false_alarms):
            if path.partition("/")[0] not in syncs:
                raise SpaceError("not_found", f"No file from the remote is refused as {path!r}.")
        found = {name: sync.run(progress, _for(name, choices)) for name, sync in syncs.items()}
        return Synced(
            branches=BRANCHES,
            received=sum(each.received for each in found.values()),
            sent=sum(each.sent for each in found.values()),
            conflicts=tuple(conflict for each in found.values() for conflict in each.conflicts),
            refused=tuple(p for name in found for p in _below(name, found[name].refused)),
            notices=tuple(f"{name}/{said}" for name in found for said in found[name].notices),
            unrecorded=tuple(p for name in found for p in _below(name, found[name].unrecorded)),
        )

    def restore(self, archive: str | Path) -> int:
        """Put back the roots' files that a backup holds. Answers with how many differed."""
        from spacekeeper.services.sync.backup import restore_roots

        return restore_roots(self._store, Path(archive).expanduser())

    def _with_remote(self) -> dict[str, Syncing]:
        self._store.actor.require_person("sync the User and Agent roots")
        if self.status() == SyncStatus():
            message = "Your roots have no remote. Set one with `remote set URL --private`."
            raise SpaceError("no_remote", message)
        return self._both()

    def _both(self) -> dict[str, Syncing]:
        return {name: self._sync_of(self._store.roots.get(name)) for name in STANDING_FILES}


def _below(root: str, problems: Iterable[Problem]) -> list[Problem]:
    return [problem._replace(path=f"{root}/{problem.path}") for problem in problems]


def _for(root: str, choices: Choices) -> Choices:
    def inside(paths: Iterable[str]) -> tuple[str, ...]:
        return tuple(p.removeprefix(f"{root}/") for p in paths if p.startswith(f"{root}/"))

    return Choices(choices.accept_rewrite, inside(choices.keep_ours), inside(choices.false_alarms))
