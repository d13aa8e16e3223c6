"""The space's own secrets: named values in the keyring, or in the environment."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import keychain
from spacekeeper.base.system.keychain import SECRET_PREFIX
from spacekeeper.store.machine.local import LocalState
from spacekeeper.store.secrets.detection import find_own_secrets, mask

# A shorter value would turn up in ordinary words.
SHORTEST_VALUE = 6
MISSING = "missing_secret"


def in_environment() -> dict[str, str]:
    return {
        name.removeprefix(SECRET_PREFIX): os.environ[name]
        for name in os.environ
        if name.startswith(SECRET_PREFIX) and len(os.environ[name]) >= SHORTEST_VALUE
    }


class MissingSecret(NamedTuple):
    """A secret that is named, and whose value this process cannot have."""

    name: str
    cause: str

    @property
    def message(self) -> str:
        return (
            f"Nothing is saved or sent without the value of the secret {self.name}, as every "
            f"text is checked for it. {self.cause} Enter it again or drop it, in Problems or "
            "with `secret add` or `secret remove`."
        )


class OwnSecrets:
    def __init__(self, space_id: str, local: LocalState) -> None:
        self._space_id = space_id
        self._local = local
        self.inherited: OwnSecrets | None = None  # For a root: those of the space that opened it.
        self._loaded: dict[str, str] = {}  # By entry, so that a changed value is read again.

    def names(self) -> list[str]:
        return sorted({*self._entries(), *self._local.get("secret_variables")})

    def values(self) -> dict[str, str]:
        """Raises while one is missing: without it, nothing can pass the gate."""
        for secrets in filter(None, (self, self.inherited)):
            secrets._local.require_sound()  # Or a secret would pass for want of its name.
        values, missing = self._gather()
        if missing:
            raise SpaceError(keychain.NO_KEYRING, missing[0].message)
        return values

    def missing(self) -> list[MissingSecret]:
        return self._gather()[1]

    def unnamed_variables(self) -> set[str]:
        return in_environment().keys() - set(self.names())

    def name_variables(self) -> None:
        """So that a process without one of them knows what it lacks."""
        self._local.add("secret_variables", *self.unnamed_variables())

    def stamp(self) -> list[str]:
        """It differs once a secret has been named, changed or removed, and tells no value."""
        return sorted({*self._local.get("secret_names"), *in_environment()})

    def mask(self, text: str) -> str:
        """For showing what is already saved, which a locked keyring must not prevent."""
        return self.masker()(text)

    def masker(self) -> Callable[[str], str]:
        """For many texts: it reads the values once."""
        values = self._gather()[0]
        return lambda text: mask(text, find_own_secrets(text, values)) if values else text

    def set(self, name: str, value: str) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
            raise SpaceError("invalid", "Name a secret like a variable, such as DEPLOY_TOKEN.")
        if len(value) < SHORTEST_VALUE:
            raise SpaceError("invalid", f"A secret needs at least {SHORTEST_VALUE} characters.")
        try:
            keychain.write(self._key(name), value)
        except keychain.NoKeyringError as error:
            remedy = f"Put the value in the environment variable {SECRET_PREFIX}{name} instead."
            raise SpaceError(error.code, f"{error.message} {remedy}") from error
        # The stamp tells other processes that the value has changed. It is never unnamed.
        self._local.add("secret_names", entry := f"{name} {os.urandom(4).hex()}")
        self._unlist(name, but=entry)

    def remove(self, name: str) -> None:
        if name not in self.names():
            raise SpaceError("not_found", f"This space has no secret named {name!r}.")
        is_in_keyring = name in self._entries()
        self._unlist(name)
        if is_in_keyring:
            with suppress(keychain.NoKeyringError):  # Dropping it must not need the keyring.
                keychain.forget(self._key(name))

    def _gather(self) -> tuple[dict[str, str], list[MissingSecret]]:
        values, missing = self.inherited._gather() if self.inherited else ({}, [])
        variables, out_of_reach = in_environment(), ""
        for name, entry in sorted(self._entries().items()):
            if entry not in self._loaded and not out_of_reach:
                try:
                    if value := keychain.read(self._key(name)):
                        self._loaded[entry] = value
                except keychain.NoKeyringError as error:
                    out_of_reach = error.message
            if entry in self._loaded:
                values[name] = self._loaded[entry]
            elif name not in variables:
                missing.append(MissingSecret(name, out_of_reach or "The keyring no longer has it."))
        for name in sorted(self._local.get("secret_variables") - variables.keys()):
            missing.append(
                MissingSecret(name, f"This program was started without {SECRET_PREFIX}{name}.")
            )
        return values | variables, missing

    def _entries(self) -> dict[str, str]:
        """Of the secrets in the keyring, by name."""
        return {entry.partition(" ")[0]: entry for entry in self._local.get("secret_names")}

    def _unlist(self, name: str, but: str = "") -> None:
        self._local.remove("secret_variables", name)
        for entry in self._local.get("secret_names"):
            if entry.partition(" ")[0] == name and entry != but:
                self._local.remove("secret_names", entry)

    def _key(self, name: str) -> str:
        return f"space/{self._space_id}/{name}"
