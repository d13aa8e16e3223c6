"""One agent in one project, and its folder in this user's data. Hooks import this."""

import json
import os
import sys
import time
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROGRAM = (sys.executable, "-P", "-m", "spacekeeper")
RECORD = "connection"


class Connection:
    """Its notes and its queue are small files, each replaced whole, so nobody needs a lock."""

    def __init__(self, folder: Path, record: "dict[str, Any] | None" = None) -> None:
        self.folder = folder
        self.record = record or json.loads((folder / f"{RECORD}.json").read_bytes())
        self.agent: str = self.record["agent"]
        self.project = Path(self.record["project"])
        self.space = Path(self.record["space"])

    def read(self, note: str) -> "dict[str, Any]":
        try:
            return dict(json.loads((self.folder / f"{note}.json").read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def write(self, note: str, **fields: "Any") -> None:
        """Does nothing once the connection has been removed."""
        temporary = self.folder / f".{os.urandom(8).hex()}.tmp"
        try:
            temporary.write_bytes(json.dumps({"time": time.time(), **fields}).encode())
            temporary.replace(self.folder / f"{note}.json")
        except FileNotFoundError:
            return

    def forget(self, note: str) -> None:
        (self.folder / f"{note}.json").unlink(missing_ok=True)

    def notes(self, prefix: str) -> list[str]:
        return sorted(file.stem for file in self.folder.glob(f"{prefix}-*.json"))

    def enqueue(self, event: str, **fields: "Any") -> None:
        self.write(f"queued-{time.time_ns()}-{os.getpid()}", event=event, **fields)

    def queued(self) -> list[str]:
        return self.notes("queued")

    def fail(self, step: str, code: str, message: str) -> None:
        """It is shown until that step next succeeds."""
        self.write(f"error-{step}", code=code, message=message)

    def succeed(self, step: str) -> None:
        self.forget(f"error-{step}")

    def wake_worker(self) -> None:
        """It outlives the agent and its terminal, and holds none of the agent's pipes."""
        import subprocess

        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            flags = 0
        nothing = subprocess.DEVNULL
        worker = subprocess.Popen(
            [*PROGRAM, "hook", "work", str(self.folder)],
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            cwd=self.folder.parent,
            start_new_session=True,
            creationflags=flags,
        )
        worker.returncode = 0  # Or Python would warn that nobody waits for it.
