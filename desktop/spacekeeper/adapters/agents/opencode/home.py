"""What opencode keeps for this user."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spacekeeper.adapters.transcripts import opencode_database
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.base.errors import SpaceError


def folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def memories() -> list[Path]:
    return [folder() / "AGENTS.md"]


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    for path in data.glob("opencode/opencode*.db"):
        with suppress(SpaceError):
            yield from opencode_database.jobs(path, project)
