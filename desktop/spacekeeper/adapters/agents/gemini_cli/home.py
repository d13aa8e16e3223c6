"""What Gemini CLI keeps for this user."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.files import beginning
from spacekeeper.adapters.transcripts.saved import header_of, is_within, job_at
from spacekeeper.base.errors import SpaceError


def folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"


def memories() -> list[Path]:
    return [folder() / "GEMINI.md", *sorted(folder().glob("tmp/*/memory"))]


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    old_name = hashlib.sha256(os.fsencode(project)).hexdigest()
    for place in (folder() / "tmp").glob("*"):
        root = ""
        with suppress(SpaceError):
            root = beginning(place / ".project_root").strip()
        if place.name == old_name or is_within(root, project):
            for path in place.glob("chats/session-*.json*"):
                header = header_of(path, lambda record: "sessionId" in record)
                if header and header.get("kind") != "subagent":
                    yield from job_at(path, "gemini-cli", header["sessionId"], root or str(project))
