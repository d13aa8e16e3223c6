"""Noticing one folder in use from two machines, as through Dropbox or a network drive."""

from contextlib import suppress
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import read_if_there, write_atomically
from spacekeeper.store.core.actors import machine_id
from spacekeeper.store.core.paths import PRIVATE_FOLDER
from spacekeeper.store.machine.local import LocalState

SHARED_WARNING = (
    "Another machine writes to this same folder. Locks do not reach across machines, so history "
    "can be damaged, and edits to protected files are not put back. Give each machine a copy."
)


class Machines:
    """A folder that only moved here is not shared: that takes this machine, another, then this."""

    def __init__(self, root: Path, local: LocalState) -> None:
        self._root = str(root)
        self._last_writer = root / PRIVATE_FOLDER / "machine"
        self._mark = root / PRIVATE_FOLDER / "shared"
        self._local = local

    def sign(self) -> None:
        last, ours = read_if_there(self._last_writer), machine_id().encode()
        if last == ours:
            return
        here = f"{ours.decode()} {self._root}"  # This machine with a new id is not another one.
        if last and here in self._local.get("written_at"):
            self._mark.touch()
        with suppress(SpaceError):  # Damaged local state is a problem of its own.
            self._local.add("written_at", here)
        write_atomically(self._last_writer, ours)

    def is_shared(self) -> bool:
        return self._mark.exists()

    def dismiss(self) -> None:
        self._mark.unlink(missing_ok=True)
