"""What Codex keeps for this user."""

import os
from collections.abc import Iterator
from pathlib import Path

from spacekeeper.adapters.transcripts import codex
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.records import as_record
from spacekeeper.adapters.transcripts.saved import header_of, is_within, job_at


def folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def memories() -> list[Path]:
    return [folder() / "AGENTS.md", folder() / "memories" / "MEMORY.md"]


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    for name in ("sessions", "archived_sessions"):
        place = folder() / name
        for path in (*place.rglob("rollout-*.jsonl"), *place.rglob("rollout-*.jsonl.zst")):
            header = as_record(header_of(path, codex.recognises).get("payload"))
            if is_within(header.get("cwd"), project) and not codex.is_subagent(header):
                yield from job_at(path, "codex", header.get("id"), header["cwd"])
