"""Saving one text of a record, such as a thread's goal, without overwriting a newer one."""

import hashlib

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import encode


class ChangedError(SpaceError):
    """The text is no longer the one that the edit began from. `theirs` is today's."""

    def __init__(self, what: str, theirs: str) -> None:
        super().__init__("conflict", f"Someone has changed {what} in the meantime.")
        self.theirs = theirs


def base_of(text: str) -> str:
    """The hash that an edit of this text is based on."""
    return hashlib.sha256(encode(text.strip())).hexdigest()


def require_unchanged(base: str | None, today: str, what: str) -> None:
    if base not in (None, base_of(today)):
        raise ChangedError(what, today)
