"""Keeping `access.md` and `decisions/pending.md` up to date, while there is a team."""

from collections.abc import Callable
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.text.codec import encode
from spacekeeper.records.roster import roster
from spacekeeper.records.team import access, pending
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.store import Store


def refresh(store: Store) -> None:
    """A failure is a problem to show. It keeps no space from opening, and undoes no save."""
    if store.read_only:
        return
    for path, render in (
        (access.PATH, lambda: access.render(store)),
        (pending.PATH, pending.Pending(store).render),
    ):
        try:
            _GeneratedFile(store, path, render).refresh()
        except SpaceError as error:
            row = (path, error.code, f"It is out of date. {error.message}")
            store.cache.db.execute("REPLACE INTO problems VALUES (?, ?, ?, '')", row)


class _GeneratedFile:
    def __init__(self, store: Store, path: str, render: Callable[[], str]) -> None:
        self._store = store
        self._path = path
        self._render = render
        self._file = store.root / path
        # The hash of what we last wrote, so that someone else's edit can be told from it.
        self._last_written = store.private / f"written-{self._file.stem}"

    def refresh(self) -> None:
        store = self._store
        if not (roster.has_team(store) or self._last_written.exists()):
            return
        if store.cache.note(self._path) == self._state() or self._file.parent.is_symlink():
            return
        with store.writing():
            found = None if self._file.is_symlink() else disk.read_if_there(self._file)
            wanted = encode(self._render()) if roster.has_team(store) else None
            if found is not None and found != wanted:
                self._keep_if_edited(found)
            if wanted is None:
                self._file.unlink(missing_ok=True)
                self._last_written.unlink(missing_ok=True)
            elif found != wanted or not self._last_written.exists():
                disk.write_atomically(self._file, wanted)
                disk.write_atomically(self._last_written, content_hash(wanted).encode())
            store.cache.db.execute("DELETE FROM problems WHERE path = ?", (self._path,))
            store.cache.set_note(self._path, self._state())

    def _keep_if_edited(self, found: bytes) -> None:
        if content_hash(found).encode() != disk.read_if_there(self._last_written):
            self._store.kept.copy(self._path, self._store.gate().mask_file(found))

    def _state(self) -> str:
        with suppress(PermissionError):
            return f"{self._store.timeline.last_number()} {disk.signature_of(self._file)}"
        return "unreadable"
