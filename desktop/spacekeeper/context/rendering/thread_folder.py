"""What this machine keeps for a thread, outside the space, where no edit or sync reaches."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state


class BusyError(SpaceError):
    def __init__(self) -> None:
        super().__init__("thread_busy", "A job is running in this thread. Wait for it, or stop it.")


@dataclass
class ThreadState:
    project: str = ""
    sessions: dict[str, str] = field(default_factory=dict)  # By the profile's fingerprint.


def folder_of(space_id: str) -> Path:
    return home.data_folder() / "rendered" / space_id


def running_folder(space_id: str) -> Path:
    """It holds a file for each job that has begun and not ended."""
    return folder_of(space_id) / "running"


def has_unended_jobs(space_id: str) -> bool:
    return any(running_folder(space_id).glob("*.json"))


class ThreadFolder:
    def __init__(self, space_id: str, thread_id: str) -> None:
        name = hashlib.sha256(thread_id.encode()).hexdigest()[:16]
        self.folder = folder_of(space_id) / name
        self.rendered = self.folder / "work"
        self.running = running_folder(space_id) / f"{name}.json"
        self.stop_request = self.folder / "stop"

    def load(self) -> ThreadState:
        loss = "It held a thread's state on this machine. Its next job starts afresh."
        found = read_state(self.folder / "state.json", lambda row: ThreadState(**row), loss)
        return found or ThreadState()

    def save(self, state: ThreadState) -> None:
        write_atomically(self.folder / "state.json", json.dumps(asdict(state)).encode())

    @contextmanager
    def claimed(self, patience: float = 0) -> Iterator[None]:
        with claimed(self.folder, patience):
            yield

    def is_busy(self) -> bool:
        try:
            with self.claimed():
                return False
        except BusyError:
            return True


@contextmanager
def claimed(folder: Path, patience: float = 0) -> Iterator[None]:
    """The system frees the lock of a process that dies, so holding it shows that a job lives."""
    import filelock

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / "lock", patience)
    try:
        lock.acquire()
    except filelock.Timeout as error:
        raise BusyError from error
    try:
        yield
    finally:
        lock.release()


def clear_idle(space_id: str, keep: int) -> None:
    """A rendered folder is a copy, so only the latest are kept, to make follow-ups quick."""
    manifests = sorted(folder_of(space_id).glob("*/manifest.sqlite"), key=_modified, reverse=True)
    for folder in (manifest.parent for manifest in manifests[keep:]):
        try:
            with claimed(folder):
                if not (running_folder(space_id) / f"{folder.name}.json").exists():
                    shutil.rmtree(folder / "work", ignore_errors=True)
                    for file in folder.glob("manifest.sqlite*"):
                        file.unlink()
        except BusyError:
            continue


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except FileNotFoundError:
        return 0
