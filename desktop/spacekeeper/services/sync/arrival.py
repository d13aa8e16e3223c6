"""Building a space out of sight, and showing it only once it is whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.folders import remove_folder
from spacekeeper.store.core.paths import PRIVATE_FOLDER, is_litter

_UNFINISHED = ".unfinished-"


@contextmanager
def arriving_in(folder: Path) -> Iterator[Path]:
    """Yields a folder to build in, whose contents then become those of the empty `folder`."""
    existed = folder.exists()
    names = os.listdir(folder) if folder.is_dir() else []
    is_taken = any(not name.startswith(_UNFINISHED) and not is_litter(name) for name in names)
    if is_taken or (existed and not folder.is_dir()):
        raise SpaceError("exists", f"{folder} is not an empty folder. Choose a new or empty one.")
    for left_by_a_crash in folder.glob(f"{_UNFINISHED}*"):
        remove_folder(left_by_a_crash)
    site = folder / f"{_UNFINISHED}{os.urandom(4).hex()}"
    site.mkdir(parents=True)
    try:
        yield site
        for subfolder in ("memory", "skills"):
            (site / subfolder).mkdir(exist_ok=True)
        # History last: with it there first, a crash would make the other files look deleted.
        for name in sorted(os.listdir(site), key=PRIVATE_FOLDER.__eq__):
            disk.replace(site / name, folder / name)
    finally:
        remove_folder(site)
        if not existed:
            with suppress(OSError):
                folder.rmdir()
