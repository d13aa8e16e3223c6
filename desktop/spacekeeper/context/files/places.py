"""The places that a space reaches: itself, the two roots, and this person's other spaces."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.known_spaces import KnownSpace
from spacekeeper.store.core import roots
from spacekeeper.store.core.store import Store

SPACES = "Spaces"


class Places:
    def __init__(self, store: Store, open_other: Callable[[Path], Store]) -> None:
        self.here = store
        self._open_other = open_other

    def store_of(self, space: KnownSpace) -> Store:
        return self.here if space.folder == self.here.root else self._open_other(space.folder)

    def named(self, wanted: str) -> Store:
        """`User`, `Agent`, or a space by its name, id or folder."""
        root = wanted.rstrip("/").removesuffix("/memory").capitalize()
        if root in roots.STANDING_FILES:
            return self.here.roots.get(root)
        if space := known_spaces.named(wanted.removeprefix(f"{SPACES}/")):
            return self.store_of(space)
        names = ", ".join([roots.USER, roots.AGENT, *known_spaces.by_short_name()])
        raise SpaceError("not_found", f"You have no place called {wanted!r}. There is {names}.")

    def near(self) -> list[Store]:
        return [self.here, *self.here.roots.existing().values()]

    def everywhere(self) -> Iterator[Store]:
        """The nearest first. A space that cannot be opened is passed over."""
        yield from self.near()
        for space in known_spaces.listed():
            try:
                store = self.store_of(space)
            except SpaceError:
                continue
            if store is not self.here:
                yield store


def title_of(store: Store) -> str:
    if store.root_name:
        return f"{store.root_name}/memory/"
    return store.settings.text("name") or store.root.name
