"""The space's own secrets: named values in the keyring, or in the environment."""

import os
import re
from collections.abc import Iterable

from spacekeeper.errors import SpaceError
from spacekeeper.store import keychain
from spacekeeper.store.local import LocalState
from spacekeeper.store.secrets.detection import find_own_secrets, mask

VARIABLE_PREFIX = "SPACEKEEPER_SECRET_"
# A shorter value would turn up in ordinary words.
SHORTEST_VALUE = 6


def in_environment() -> dict[str, str]:
    return {
        name.removeprefix(VARIABLE_PREFIX): os.environ[name]
        for name in os.environ
        if name.startswith(VARIABLE_PREFIX) and len(os.environ[name]) >= SHORTEST_VALUE
    }


class OwnSecrets:
    def __init__(self, space_id: str, local: LocalState) -> None:
        self._space_id = space_id
        self._local = local
        self.inherited: OwnSecrets | None = None  # For a root: those of the space that opened it.
        self._loaded: tuple[set[str], dict[str, str]] = (set(), {})

    def names(self) -> list[str]:
        return sorted({entry.partition(" ")[0] for entry in self._local.get("secret_names")})

    def values(self) -> dict[str, str]:
        """Raises if the keyring is locked: without the values, nothing can pass the gate."""
        entries = self._local.get("secret_names")
        if entries != self._loaded[0]:
            try:
                stored = {name: keychain.read(self._key(name)) for name in self.names()}
            except keychain.NoKeyringError as error:
                message = "Unlock the keyring: every text is checked for this space's own secrets."
                raise SpaceError(error.code, message) from error
            self._loaded = (entries, {name: value for name, value in stored.items() if value})
        return (
            (self.inherited.values() if self.inherited else {}) | self._loaded[1] | in_environment()
        )

    def stamp(self) -> list[str]:
        """It differs once a secret has been named, changed or removed, and tells no value."""
        return sorted({*self._local.get("secret_names"), *in_environment()})

    def mask(self, text: str) -> str:
        """For showing what is already saved, which a locked keyring must not prevent."""
        return self.mask_each([text])[0]

    def mask_each(self, texts: Iterable[str]) -> list[str]:
        try:
            values = self.values()
        except SpaceError:
            values = in_environment()
        return [mask(text, find_own_secrets(text, values)) for text in texts]

    def set(self, name: str, value: str) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
            raise SpaceError("invalid", "Name a secret like a variable, such as DEPLOY_TOKEN.")
        if len(value) < SHORTEST_VALUE:
            raise SpaceError("invalid", f"A secret needs at least {SHORTEST_VALUE} characters.")
        try:
            keychain.write(self._key(name), value)
        except keychain.NoKeyringError as error:
            remedy = f"Put the value in the environment variable {VARIABLE_PREFIX}{name} instead."
            raise SpaceError(error.code, f"{error.message} {remedy}") from error
        self._unlist(name)
        # The stamp tells other processes that the value has changed.
        self._local.add("secret_names", f"{name} {os.urandom(4).hex()}")

    def remove(self, name: str) -> None:
        if name not in self.names():
            raise SpaceError("not_found", f"This space has no secret named {name!r}.")
        self._unlist(name)
        keychain.forget(self._key(name))

    def _unlist(self, name: str) -> None:
        for entry in self._local.get("secret_names"):
            if entry.partition(" ")[0] == name:
                self._local.remove("secret_names", entry)

    def _key(self, name: str) -> str:
        return f"space/{self._space_id}/{name}"
