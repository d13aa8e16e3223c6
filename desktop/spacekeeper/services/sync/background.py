"""The one process for a space that waits until a sync is due, does it, and then exits."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import filelock

from spacekeeper.base.program import start_detached
from spacekeeper.base.system.disk import file_time
from spacekeeper.services.sync.remote import REMOTE_FILE
from spacekeeper.store.core.paths import PRIVATE_FOLDER, SETTINGS_FILE

# Syncs if that is due, and answers with the seconds until it next is, or None for no need.
# It is told when changes have waited so long that only a person's own may put it off further.
Turn = Callable[[bool], float | None]

_STARTING = 5
_LONGEST_DELAY = 30
_GIVE_UP_AFTER = 30 * 60  # Without news. Whoever next uses the space starts it again.
_TICK = 0.5


def start(root: Path) -> None:
    """Unless it is at work."""
    with suppress(OSError):  # Also the Timeout of a lock that is held.
        with _lock(root).acquire(timeout=0):
            # Each process has its own, as a job's are killed with the one that they started.
            mark = _folder(root) / f"starting-{os.getpid()}"
            if mark.exists() and abs(file_time() - mark.stat().st_mtime) < _STARTING:
                return
            mark.touch()
        start_detached(("remote", "send", f"--space={root}"), root.anchor)


def work(root: Path, opened: Callable[[], AbstractContextManager[Turn]]) -> None:
    """The space is closed during each wait, so that it can be moved or repaired meanwhile."""
    if not _folder(root).is_dir():
        return
    lock = _lock(root)
    with suppress(filelock.Timeout), lock.acquire(timeout=_TICK):
        for mark in _folder(root).glob("starting-*"):
            mark.unlink(missing_ok=True)
        began = last_news = time.monotonic()
        heads = _heads(root)
        while True:
            with opened() as turn:
                if (wait := turn(time.monotonic() - began > _LONGEST_DELAY)) is None:
                    # Closing looks once more, for a change that found this process still here.
                    lock.release()
                    return
            if heads != (heads := _heads(root)):
                last_news = time.monotonic()
            if time.monotonic() - last_news > _GIVE_UP_AFTER or not _sleep(root, wait):
                return


def _sleep(root: Path, seconds: float) -> bool:
    """False as soon as the space or its remote is gone."""
    end = time.monotonic() + max(seconds, _TICK)
    while (root / SETTINGS_FILE).exists() and (root / REMOTE_FILE).exists():
        if (left := end - time.monotonic()) <= 0:
            return True
        time.sleep(min(left, _TICK))
    return False


def _heads(root: Path) -> list[bytes]:
    refs = root / PRIVATE_FOLDER / "history" / "refs" / "heads"
    with suppress(OSError):
        return [ref.read_bytes() for ref in sorted(refs.iterdir())]
    return []


def _lock(root: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(_folder(root) / "background")


def _folder(root: Path) -> Path:
    return root / PRIVATE_FOLDER / "sync"
