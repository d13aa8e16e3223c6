"""What Cursor keeps for this user."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.saved import job_at


def folder() -> Path:
    return Path.home() / ".cursor"


def is_installed() -> bool:
    return folder().is_dir()


def memories() -> list[Path]:
    return []


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    """Of this very folder: only its name says where they were held, and `a-b` may be `a/b`."""
    for place in folder().glob("projects/*"):
        if _slug(place.name) == _slug(str(project)):
            transcripts = place / "agent-transcripts"
            for path in (*transcripts.glob("*.jsonl"), *transcripts.glob("*/*.jsonl")):
                for job in job_at(path, "cursor", path.stem):
                    yield replace(job, folder=str(project))


def _slug(name: str) -> str:
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
