"""The demo space: a small team's memories, and a finished job that waits to be read."""

import shutil
from pathlib import Path

from spacekeeper.assets import RESOURCES
from spacekeeper.errors import SpaceError
from spacekeeper.models.base import ModelChoice
from spacekeeper.space import Space
from spacekeeper.store import founding, home
from spacekeeper.text.names import first_free

NAME = "Fernhill"


def create_demo(folder: Path | None = None) -> Space:
    """Always a fresh one, as an earlier demo may hold the person's own edits by now."""
    if folder is None:
        spaces = home.spaces_folder()
        folder = spaces / first_free("Demo", "", lambda name: (spaces / name).exists())
    if not founding.adoption(folder).is_empty or founding.is_space(folder):
        raise SpaceError("exists", f"{folder} is not empty. The demo needs a folder of its own.")
    (folder / "memory").mkdir(parents=True, exist_ok=True)
    for file in (RESOURCES / "demo" / "memory").iterdir():
        shutil.copyfile(file, folder / "memory" / file.name)
    space = Space.create(folder, NAME)
    try:
        space.model.set(ModelChoice("builtin"))
        space.learning.queue(RESOURCES / "demo" / "job.json")
    except BaseException:
        space.close()
        raise
    return space
