"""What the hooks of one job have seen so far. Several may run at once, so notes are only added."""

import json
import os
import zlib

from spacekeeper.base.system.disk import file_time
from spacekeeper.services.connect.connection import Connection

_FOLDER = "jobs"
_KEPT_FOR = 30 * 86_400


class JobNotes:
    def __init__(self, connection: Connection, session: str, subagent: str = "") -> None:
        """A subagent has a context of its own, so it is told again what its job was told."""
        self._file = connection.folder / _FOLDER / key_of(session)
        self._reader = subagent

    def add(self, what: str, *values: str) -> None:
        if values:
            self._file.parent.mkdir(exist_ok=True)
            lines = "".join(f"\n{json.dumps([what, value, self._reader])}" for value in values)
            descriptor = os.open(self._file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            with open(descriptor, "wb", buffering=0) as file:
                file.write(lines.encode())

    def told(self) -> set[str]:
        """The memories that are in its context."""
        return {
            path
            for what, path, who in self.since("forgot")
            if (what, who) == ("told", self._reader)
        }

    def since(self, *marks: str) -> list[list[str]]:
        """The notes from the last of these marks on: what, its value, and the subagent."""
        notes: list[list[str]] = []
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            try:
                what, value, who = json.loads(line)
            except (ValueError, TypeError):
                continue  # Blank, or cut off when its writer was killed.
            notes = [] if what in marks else notes
            notes.append([what, value, who])
        return notes


def forget_old_jobs(connection: Connection) -> None:
    for file in (connection.folder / _FOLDER).glob("*"):
        if file.stat().st_mtime < file_time() - _KEPT_FOR:
            file.unlink(missing_ok=True)


def key_of(text: str) -> str:
    data = ascii(text).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
