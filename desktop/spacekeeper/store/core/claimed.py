"""Edits on disk that a claim shows to be an agent's: they meet its rules, not an outsider's."""

from collections.abc import Sequence

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.change import Edit
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.storage import Storage
from spacekeeper.store.core.wiring import Judge


def settle_claimed(store: Storage, judge: Judge, agent: str, edits: Sequence[Edit]) -> None:
    """Each skill, and each other file, is one Change. What does not land is put back."""
    moved_to = {edit.moved_from: edit.path for edit in edits if edit.moved_from}
    groups: dict[str, list[Edit]] = {}
    for edit in edits:
        key = f"skills/{name}" if (name := skill_of(edit.path)) else moved_to.get(edit.path)
        groups.setdefault(key or edit.path, []).append(edit)
    for group in groups.values():
        _settle(store, judge, agent, group)


def _settle(store: Storage, judge: Judge, agent: str, edits: Sequence[Edit]) -> None:
    try:
        if change := judge(agent, edits):
            store.lander.land(change, already_on_disk=True)
            return
    except SpaceError as error:
        contents = {edit.path: edit.content for edit in edits}
        store.kept.refused(agent, contents, error, store.gate().mask_file)
    store.lander.write_files([as_recorded(store, edit.path) for edit in edits])


def as_recorded(store: Storage, path: str) -> Edit:
    if file := store.cache.file(path):
        return Edit(path, store.history.content(file.hash), executable=file.executable)
    return Edit(path, None)
