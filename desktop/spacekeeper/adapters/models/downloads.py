"""Model files, fetched once. A file is at its path only when it is whole and checked."""

from __future__ import annotations

import errno
import glob
import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.adapters.models.base import ModelError, Progress
from spacekeeper.base.system import disk
from spacekeeper.base.system.home import models_folder

if TYPE_CHECKING:
    from spacekeeper.adapters.models.hub import Hub, HubListing

LOCK_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class HubFile:
    repo: str
    filename: str
    size: int  # Approximate, for display.
    revision: str = "main"  # Pin a commit: the hub's owner can replace a branch's files.

    @property
    def path(self) -> Path:
        return models_folder() / self.repo / self.filename

    @property
    def is_downloaded(self) -> bool:
        return self.path.is_file()


def download(files: Sequence[HubFile], progress: Progress | None = None) -> None:
    """Fetch the files that are missing, going on from any earlier attempt."""
    missing = [file for file in files if not file.is_downloaded]
    if not missing:
        return
    from spacekeeper.adapters.models.hub import open_hub

    def report(before: int, done: int) -> None:
        if progress:
            progress(before + done, max(total, before + done))

    with open_hub() as hub:
        listings = {file: hub.look_up(file.repo, file.revision, file.filename) for file in missing}
        total = sum(listing.size or file.size for file, listing in listings.items())
        finished = 0
        for file, listing in listings.items():
            advance = partial(report, finished)
            with _naming_disk_errors(file), _locked(file.path, waiting=partial(advance, 0)):
                if not file.is_downloaded:
                    _fetch(hub, listing, file.path, advance)
                finished += file.path.stat().st_size
    if progress:
        progress(finished, finished)


def _fetch(hub: Hub, listing: HubListing, path: Path, advance: Callable[[int], None]) -> None:
    part = _part_for(path, listing.version)
    offset = part.stat().st_size if part.exists() else 0
    if listing.size is None or offset > listing.size:
        offset = 0
    advance(offset)
    if offset == 0 or offset != listing.size:
        with hub.read(listing, offset) as (done, chunks), part.open("ab" if done else "wb") as out:
            for chunk in chunks:
                done += out.write(chunk)
                advance(done)
            out.flush()
            os.fsync(out.fileno())
    if not _matches(part, listing):
        part.unlink()
        raise ModelError(
            "download_damaged",
            f"{path.name} arrived damaged: its size or checksum is not the hub's. Try again.",
            retryable=True,
        )
    disk.replace(part, path)


def _part_for(path: Path, version: str) -> Path:
    """Named by version, so that the start of an old one never gets the end of a new one."""
    tag = hashlib.sha256(version.encode()).hexdigest()[:12]
    part = path.with_name(f"{path.name}.{tag}.part")
    for other in path.parent.glob(f"{glob.escape(path.name)}.{'?' * len(tag)}.part"):
        if other != part:
            other.unlink()
    return part


def _matches(part: Path, listing: HubListing) -> bool:
    if listing.size not in (None, part.stat().st_size):
        return False
    if not listing.sha256:
        return True
    with part.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == listing.sha256


@contextmanager
def _locked(path: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Calls `waiting` while another process has the file, so that the wait can be cancelled."""
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(f"{path}.lock")
    while True:
        with suppress(filelock.Timeout):
            lock.acquire(timeout=LOCK_POLL_SECONDS)
            break
        waiting()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _naming_disk_errors(file: HubFile) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno is None:  # Not the system's: the progress callback raised it.
            raise
        elsewhere = "set SPACEKEEPER_MODELS to another folder"
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise ModelError(
                "disk_full",
                f"The disk is full: {file.path.name} needs about {file.size / 1e6:,.0f} MB in "
                f"{models_folder()}. Free some space, or {elsewhere}.",
            ) from error
        raise ModelError(
            "download_failed",
            f"Could not write to {models_folder()} ({error.strerror}). Fix that, or {elsewhere}.",
        ) from error
