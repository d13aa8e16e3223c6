"""Files on disk: writing them safely, and telling cheaply whether one has changed."""

import os
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

# Past this many files, one flush of everything is quicker than one for each.
_MOST_SINGLE_FLUSHES = 200
_FINE_CLOCK_TICK = 20_000_000
_COARSE_CLOCK_TICK = 2_000_000_000
_DATALESS = 0x40000000  # macOS: SF_DATALESS.
_OFFLINE_OR_RECALLED = 0x1000 | 0x400000  # Windows: OFFLINE, RECALL_ON_DATA_ACCESS.
_PAUSES_FOR_A_READER = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)

HAS_RUN_BITS = os.name == "posix"
READERS_BLOCK_REPLACING = os.name == "nt"


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        temporary.touch(0o600 if private else 0o666)
        temporary.write_bytes(content)
        flush([temporary])
        replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    flush([path.parent])


def replace(source: Path, target: Path) -> None:
    """Windows refuses while anyone has the target open, as a reader or a virus scanner may."""
    for pause in _PAUSES_FOR_A_READER if READERS_BLOCK_REPLACING else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def keep_private(folder: Path) -> None:
    """Make the folder, for its owner alone. If it was open to others, close its files too."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if os.name == "posix" and folder.stat().st_mode & 0o077:
        # Not every disk has modes, and a file can go in the meantime.
        for path in [*folder.rglob("*"), folder]:
            with suppress(OSError):
                if not path.is_symlink():
                    path.chmod(0o700 if path.is_dir() else 0o600)


def flush(paths: Collection[Path]) -> None:
    """Make these files and folders outlast a power cut."""
    if len(paths) > _MOST_SINGLE_FLUSHES and hasattr(os, "sync"):
        os.sync()
        return
    for path in paths:
        # Windows opens no folders and no read-only files for this; a packed object is gone.
        with suppress(PermissionError, FileNotFoundError):
            descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def file_time_ns() -> int:
    """The time that a file written now gets. Moving `clock.now` in a test does not move it."""
    return time.time_ns()


def file_time() -> float:
    return file_time_ns() / 1e9


def signature(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def signature_of(path: Path) -> str:
    """Empty for a missing file."""
    try:
        return signature(path.lstat())
    except (FileNotFoundError, NotADirectoryError):
        return ""


def settled_signature(status: os.stat_result) -> str:
    """Empty for a file so fresh that another write could still get the same timestamps."""
    tick = _FINE_CLOCK_TICK if status.st_mtime_ns % 1_000_000_000 else _COARSE_CLOCK_TICK
    age = min(abs(file_time_ns() - stamp) for stamp in (status.st_mtime_ns, status.st_ctime_ns))
    return "" if age < tick else signature(status)


def signatures_in(folder: Path, suffix: str) -> dict[str, str]:
    """The settled signature of each such file, by its name without the suffix."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(suffix):
                with suppress(FileNotFoundError):
                    found[entry.name.removesuffix(suffix)] = settled_signature(entry.stat())
    return found


def read_if_there(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def is_placeholder(status: os.stat_result) -> bool:
    """Whether the content is only in the cloud, so that reading would wait for a download."""
    on_windows = getattr(status, "st_file_attributes", 0) & _OFFLINE_OR_RECALLED
    return bool(on_windows or getattr(status, "st_flags", 0) & _DATALESS)


def is_executable(status: os.stat_result) -> bool:
    return bool(status.st_mode & stat.S_IXUSR)


def remove_empty_folders(folder: Path, top: Path) -> None:
    """Remove `folder` and its parents while they are empty, sparing `top`'s own children."""
    with suppress(OSError):
        while top not in (folder, folder.parent):
            folder.rmdir()
            folder = folder.parent
