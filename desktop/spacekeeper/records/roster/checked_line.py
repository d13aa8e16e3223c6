"""Checking a text that is to be one line of a team's list."""

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import is_utf8, one_line
from spacekeeper.store.core.store import Store


def checked_line(store: Store, text: str, what: str, longest: int) -> str:
    """`what` begins a sentence, such as "A learning"."""
    if "\0" in text or not is_utf8(text):
        raise SpaceError("not_utf8", f"{what} must be UTF-8 text.")
    if len(text) > longest:
        raise SpaceError("too_large", f"{what} can have {longest:,} characters. Shorten it.")
    store.gate().check(text, what)
    if not (line := one_line(text)):
        raise SpaceError("invalid", f"{what} needs some text.")
    return line
