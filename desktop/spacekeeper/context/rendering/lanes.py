"""Whose a file in a rendered folder is."""

from typing import NamedTuple

from spacekeeper.adapters.agents.catalog import SKILLS_FOLDERS
from spacekeeper.base.errors import SpaceError
from spacekeeper.context.rendering import layout
from spacekeeper.context.rendering.manifest import Manifest
from spacekeeper.records.memory.record import is_archived
from spacekeeper.records.threads.record import Thread
from spacekeeper.store.core.kinds import RENDERED_TOP_NAMES, May, kind_of
from spacekeeper.store.core.paths import is_safe

_SKILLS_FOLDERS = {"skills", *SKILLS_FOLDERS}


class Lane(NamedTuple):
    owner: str
    source: str


def lane_of(manifest: Manifest, thread: Thread, path: str) -> Lane:
    """Raises, with the reason, for a file that has none."""
    if not is_safe(path):
        raise SpaceError("no_lane", "A space cannot hold a file of this name.")
    if rendered := manifest.get(path):
        if rendered.item.read_only:
            raise generated_error()
        return Lane(rendered.item.owner, rendered.item.source)
    lane = _lane_of_new(manifest, thread, path)
    if lane is None or is_archived(lane.source):
        raise SpaceError("no_lane", "The space keeps no files there. Results go in artifacts/.")
    if kind_of(lane.source).agent is May.NOT:
        raise SpaceError("no_lane", "A job cannot write this file.")
    return lane


def generated_error() -> SpaceError:
    return SpaceError("generated", "It is generated and read-only, so edits to it do not last.")


def _lane_of_new(manifest: Manifest, thread: Thread, path: str) -> Lane | None:
    for folder in _SKILLS_FOLDERS:
        if path.startswith(f"{folder}/"):
            source = "skills" + path.removeprefix(folder)
            # A new skill goes to the space, whose reach is the narrower.
            return Lane(
                manifest.owner_below("/".join(source.split("/")[:2])) or layout.SPACE, source
            )
    if path.startswith(f"{layout.NOTES_FOLDER}/"):
        return Lane(layout.THREAD_NOTES, thread.path + path.removeprefix("Thread"))
    if path.startswith("memory/"):
        return Lane(layout.AGENT, path)
    if path.startswith("User/memory/"):
        return Lane(layout.USER, path.removeprefix("User/"))
    source = path.removeprefix(f"{manifest.note('space_folder')}/")
    is_in_space = source != path and source.partition("/")[0] in RENDERED_TOP_NAMES
    return Lane(layout.SPACE, source) if is_in_space else None
