"""What Claude Code keeps for this user."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from spacekeeper.adapters.transcripts import claude_code
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.records import Records
from spacekeeper.adapters.transcripts.saved import header_of, is_within, job_at
from spacekeeper.base.errors import SpaceError

# It cuts a longer folder name here, and adds a hash.
_LONGEST_NAME = 200


def folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def memories() -> Iterator[Path]:
    yield folder() / "CLAUDE.md"
    yield from sorted(folder().glob("projects/*/memory"))
    if moved := moved_notes(folder() / "settings.json"):
        yield moved


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    for path in (folder() / "projects").glob(f"{name_of(project)}*/*.jsonl"):
        # The name is ambiguous: `shop-old` begins as `shop/old` does.
        header = header_of(path, lambda record: "cwd" in record and "sessionId" in record)
        if is_within(header.get("cwd"), project) and not header.get("isSidechain"):
            with suppress(SpaceError):
                session = claude_code.session_of(header, Records(path))
                yield from job_at(path, "claude-code", session, header["cwd"])


def name_of(project: Path) -> str:
    """That of the project's folder in `projects/`, less the hash that ends a long one."""
    return re.sub("[^A-Za-z0-9]", "-", str(project))[:_LONGEST_NAME]


def moved_notes(*settings: Path) -> Path | None:
    """Its `autoMemoryDirectory`, from the first of these files that sets it."""
    for file in settings:
        with suppress(OSError, ValueError, LookupError, TypeError, RuntimeError):
            moved = Path(json.loads(file.read_bytes())["autoMemoryDirectory"]).expanduser()
            if moved.is_absolute():
                return moved
    return None
