"""`space.unsaved`: typed text, kept outside the space so that it outlives the window."""

import json
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.memory.record import LONGEST_TITLE, Memory, headline
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets import detection

NEW_MEMORY = "New memory"  # The title of one that has none yet.
_MINE = " (my version)"


class UnsavedText(NamedTuple):
    place: str  # A memory's id, or a file's path, or what a field is part of.
    title: str
    text: str
    base: str  # The hash that the edit began from.
    is_memory: bool = False
    field: str = ""  # Its name in that place. Empty for the editor of a memory or a file.


def title_beside(theirs: Memory | None, title: str, text: str) -> str:
    """The title for a person's own version of a memory, so that the two can be told apart."""
    own, _ = headline(title, text)
    if theirs and own.casefold() == theirs.title.casefold():
        return shorten(own, LONGEST_TITLE - len(_MINE)) + _MINE
    return title


class UnsavedTexts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = home.data_folder() / "unsaved" / store.id

    def all(self) -> dict[str, UnsavedText]:
        """By key, oldest first."""
        files = sorted(self._folder.glob("*.json"), key=lambda file: file.stat().st_mtime)
        loss = "It held text that was typed and not saved. Some of it may still be readable there."
        found = {file.stem: read_state(file, lambda row: UnsavedText(*row), loss) for file in files}
        for key, unsaved in found.items():
            if unsaved and (masked := self._masked(unsaved)) != unsaved:
                found[key] = masked
                self.keep(key, masked)
        return {key: unsaved for key, unsaved in found.items() if unsaved}

    def keep(self, key: str, unsaved: UnsavedText | None) -> None:
        """None forgets it. A secret in it is masked."""
        file = self._folder / f"{key}.json"
        if unsaved is None:
            file.unlink(missing_ok=True)
        else:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(file, json.dumps(self._masked(unsaved)).encode(), private=True)

    def _masked(self, unsaved: UnsavedText) -> UnsavedText:
        return unsaved._replace(title=self._mask(unsaved.title), text=self._mask(unsaved.text))

    def _mask(self, text: str) -> str:
        try:
            return self._store.gate().mask(text)
        except SpaceError:
            # A locked keyring must not lose typed text. `all` masks it again once it can.
            return detection.masked(text)
