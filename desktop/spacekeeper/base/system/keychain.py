"""The OS keyring, with one error for every way in which it can be out of reach."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spacekeeper.base.errors import SpaceError

SERVICE = "spacekeeper"
NO_KEYRING = "no_keyring"
SECRET_PREFIX = "SPACEKEEPER_SECRET_"  # Of the variables that stand in for it.
# Windows keeps 1,280 UTF-16 units in an entry, and a character can take two.
_LONGEST_ENTRY = 640
_IN_PARTS = re.compile(r"spacekeeper-parts ([0-9a-f]{8}) ([0-9]+)")


class NoKeyringError(SpaceError):
    def __init__(self, message: str) -> None:
        super().__init__(NO_KEYRING, message)


@contextmanager
def _reaching_keyring() -> Iterator[None]:
    from keyring import errors

    try:
        yield
    except errors.NoKeyringError as error:
        raise NoKeyringError("This computer has no keyring.") from error
    except errors.KeyringLocked as error:
        raise NoKeyringError("The keyring is locked.") from error
    except Exception as error:  # Windows and D-Bus raise their own, which may quote the value.
        message = f"The keyring is locked, or did not answer ({type(error).__name__})."
        raise NoKeyringError(message) from error


def read(name: str) -> str | None:
    import keyring

    with _reaching_keyring():
        entry = keyring.get_password(SERVICE, name)
        parts = [keyring.get_password(SERVICE, part) for part in _parts(name, entry)]
    if not parts:
        return entry
    return "".join(filter(None, parts)) if all(parts) else None


def write(name: str, value: str) -> None:
    """A long value goes in parts, and the old value stands until all of them are in."""
    import keyring

    with _reaching_keyring():
        old, entry = keyring.get_password(SERVICE, name), value
        if len(value) > _LONGEST_ENTRY:
            starts = range(0, len(value), _LONGEST_ENTRY)
            entry = f"spacekeeper-parts {os.urandom(4).hex()} {len(starts)}"
            for part, start in zip(_parts(name, entry), starts, strict=True):
                keyring.set_password(SERVICE, part, value[start : start + _LONGEST_ENTRY])
        keyring.set_password(SERVICE, name, entry)
        _delete(_parts(name, old))


def forget(name: str) -> None:
    import keyring

    with _reaching_keyring():
        _delete([*_parts(name, keyring.get_password(SERVICE, name)), name])


def is_available() -> bool:
    try:
        read("probe")
    except NoKeyringError:
        return False
    return True


def _parts(name: str, entry: str | None) -> list[str]:
    match = _IN_PARTS.fullmatch(entry or "")
    return [f"{name}/{match[1]}/{number}" for number in range(int(match[2]))] if match else []


def _delete(names: list[str]) -> None:
    import keyring
    from keyring.errors import PasswordDeleteError

    for name in names:
        with suppress(PasswordDeleteError):
            keyring.delete_password(SERVICE, name)
