"""When this machine last heard from its remote. Sync writes it; briefs and hooks read it."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived
from spacekeeper.base.text.lines import counted

# Longer than an open window ever goes without asking a remote that answers.
_OLD_AFTER = 120
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


class Contact(NamedTuple):
    heard: str  # When all that the remote had was last taken in.
    is_failing: bool = False  # The last attempt at that failed.

    @property
    def age(self) -> float:
        """In seconds. A clock that was put back makes it old, not new."""
        return abs(clock.seconds() - datetime.fromisoformat(self.heard).timestamp())

    @property
    def is_old(self) -> bool:
        return self.is_failing or self.age > _OLD_AFTER

    @property
    def warning(self) -> str:
        """For a person and for a job. Empty while the record is fresh."""
        if not self.is_old:
            return ""
        age, moment = self.age, datetime.fromisoformat(self.heard).astimezone(UTC)
        spans = (counted(int(age // size), unit) for unit, size in _UNITS if age >= size)
        cause = "Sync is failing. " if self.is_failing else ""
        return (
            f"{cause}The record here was last synced {next(spans, 'under a minute')} ago "
            f"({moment:%Y-%m-%d %H:%M} UTC), and may be out of date."
        )

    def save(self, root: Path) -> None:
        write_atomically(_file(root), json.dumps(self._asdict()).encode())


def last_contact(root: Path) -> Contact | None:
    """None for a space that is on this machine only."""
    return read_derived(_file(root), _from_json)


def age_warning(root: Path) -> str:
    return contact.warning if (contact := last_contact(root)) else ""


def forget_contact(root: Path) -> None:
    _file(root).unlink(missing_ok=True)


def _from_json(stored: Any) -> Contact:
    heard = clock.timestamp(datetime.fromisoformat(stored["heard"]))
    return Contact(heard, bool(stored["is_failing"]))


def _file(root: Path) -> Path:
    return root / ".space" / "sync" / "contact.json"
