"""The OS keyring, with one error for every way in which it can be out of reach."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spacekeeper.errors import SpaceError

SERVICE = "spacekeeper"


class NoKeyringError(SpaceError):
    def __init__(self) -> None:
        super().__init__("no_keyring", "This computer has no keyring, or it is locked.")


@contextmanager
def _reaching_keyring() -> Iterator[None]:
    from keyring.errors import KeyringError

    try:
        yield
    except KeyringError as error:
        raise NoKeyringError from error


def read(name: str) -> str | None:
    import keyring

    with _reaching_keyring():
        return keyring.get_password(SERVICE, name)


def write(name: str, value: str) -> None:
    import keyring

    with _reaching_keyring():
        keyring.set_password(SERVICE, name, value)


def forget(name: str) -> None:
    import keyring
    from keyring.errors import PasswordDeleteError

    with _reaching_keyring(), suppress(PasswordDeleteError):
        keyring.delete_password(SERVICE, name)


def is_available() -> bool:
    try:
        read("probe")
    except NoKeyringError:
        return False
    return True
