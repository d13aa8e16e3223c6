"""What the team's records must be, beyond readable text, and those recorded that are not."""

from collections.abc import Iterator
from functools import lru_cache

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.roster import roster
from spacekeeper.records.shares import shelf
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.content import check_record
from spacekeeper.store.core.kinds import Form, kind_of
from spacekeeper.store.core.store import Store

# The roster has a check of its own.
_TOP_NAMES = ("tasks.md", "smriti.md", "decisions", "knowledge", "agents")


def check(store: Store, path: str, content: bytes) -> None:
    if path == roster.PATH:
        roster.check(store, content)
    elif path.startswith(f"{shelf.RECORDS}/") and path.endswith(".toml"):
        shelf.check_mode(content)


def problems(store: Store) -> Iterator[Problem]:
    """Earlier versions of Spacekeeper recorded such files, and a clone takes any roster."""
    try:
        roster.require_sound(store)
    except SpaceError as error:
        yield Problem(error.code, roster.PATH, error.message)
    unrecorded = {problem.path for problem in store.file_problems()}
    for file in (file for top in _TOP_NAMES for file in store.cache.at_or_below(top)):
        if kind_of(file.path).form in (Form.LIST, Form.KEYS) and file.path not in unrecorded:
            yield from _faults(file.path, store.content(file))


@lru_cache(maxsize=32)
def _faults(path: str, content: bytes) -> tuple[Problem, ...]:
    try:
        check_record(path, content)
    except SpaceError as error:
        return (Problem(error.code, path, error.message),)
    return ()
