"""What Copilot CLI keeps for this user."""

import os
from collections.abc import Iterator
from pathlib import Path

from spacekeeper.adapters.transcripts import copilot_cli
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.records import as_record
from spacekeeper.adapters.transcripts.saved import header_of, is_within, job_at


def folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def memories() -> list[Path]:
    return [folder() / "copilot-instructions.md"]


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    for path in folder().glob("session-state/*/events.jsonl"):
        start = as_record(header_of(path, copilot_cli.recognises).get("data"))
        if is_within(as_record(start.get("context")).get("cwd"), project):
            yield from job_at(path, "copilot-cli", start["sessionId"])
