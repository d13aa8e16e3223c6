"""What the file browser needs of a folder."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from spacekeeper.store.core.change import Outcome


class File(NamedTuple):
    data: bytes
    version: str  # Differs whenever the data does.


class Folder(Protocol):
    """Paths are inside the folder, with slashes. All but `is_touched` run off the window's thread.

    A refusal is a `SpaceError`.
    """

    @property
    def prefix(self) -> str:
        """What makes one of its paths a path of the space."""

    def is_touched(self, changed: frozenset[str]) -> bool:
        """Whether any of these paths of the space are its own."""

    def list(self) -> Sequence[str]:
        """Its files. Within each subfolder they show in this order."""

    def read(self, path: str) -> File | None: ...

    def write(self, path: str, text: str, version: str) -> Outcome:
        """Refuse unless the file still has that version, which is "" for a missing file."""

    def add(self, contents: Mapping[str, bytes]) -> Outcome:
        """New files only."""

    def rename(self, path: str, new_path: str) -> Outcome:
        """A file or a subfolder."""

    def delete(self, path: str) -> Outcome:
        """A file or a subfolder."""
