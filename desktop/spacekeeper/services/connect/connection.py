"""One agent in one project, and its folder in this user's data. Hooks import this."""

import json
import os
from pathlib import Path

from spacekeeper.base.program import start_detached
from spacekeeper.base.system.disk import file_time, file_time_ns, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RECORD = "connection"


class Connection:
    """Its notes and its queue are small files, each replaced whole, so nobody needs a lock."""

    def __init__(self, folder: Path, record: "dict[str, Any] | None" = None) -> None:
        self.folder = folder
        self.record = record or json.loads((folder / f"{RECORD}.json").read_bytes())
        self.agent: str = self.record["agent"]  # In a hook, a guest's name may take its place.
        self.project = Path(self.record["project"])
        self.space = Path(self.record["space"])

    @property
    def has_guest(self) -> bool:
        return bool(self.agent != self.record["agent"])

    def read(self, note: str) -> "dict[str, Any]":
        try:
            return dict(json.loads((self.folder / f"{note}.json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError, RecursionError):
            return {}

    def write(self, note: str, **fields: "Any") -> None:
        """Does nothing once the connection has been removed."""
        temporary = self.folder / f".{os.urandom(8).hex()}.tmp"
        try:
            temporary.write_bytes(json.dumps({"time": file_time(), **fields}).encode())
            replace(temporary, self.folder / f"{note}.json")
        except FileNotFoundError:
            return

    def forget(self, note: str) -> None:
        (self.folder / f"{note}.json").unlink(missing_ok=True)

    def notes(self, prefix: str) -> list[str]:
        return sorted(file.stem for file in self.folder.glob(f"{prefix}-*.json"))

    def enqueue(self, event: str, **fields: "Any") -> None:
        self.write(
            f"queued-{file_time_ns()}-{os.getpid()}", event=event, agent=self.agent, **fields
        )

    def queued(self) -> list[str]:
        return self.notes("queued")

    def fail(self, step: str, code: str, message: str) -> None:
        """It is shown until that step next succeeds."""
        self.write(f"error-{step}", code=code, message=message)

    def succeed(self, step: str) -> None:
        self.forget(f"error-{step}")

    def wake_worker(self) -> None:
        start_detached(["hook", "work", str(self.folder)], self.folder.parent)
