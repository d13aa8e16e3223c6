"""How a job and its agent are described to people."""

from collections.abc import Sequence

from spacekeeper.adapters.transcripts.catalog import TITLES
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.ui.widgets.labels import BadgeKind

_READING = {
    "queued": "Waiting to be read",
    "reading": "Reading…",
    "failed": "Reading failed",
    "skipped": "Not read",
}
# A connection's states as badges, the worst last.
HEALTH: dict[str, tuple[str, BadgeKind, str]] = {
    "ready": ("Ready for its first job", "neutral", ""),
    "working": ("Working", "accent", "check"),
    "needs_approval": ("Needs your approval", "warn", "lock"),
    "error": ("Needs attention", "warn", "triangle-alert"),
}
_ENDINGS = {"running": "Running", "failed": "Failed", "cancelled": "Cancelled", "held": "Held"}


def reading_of(job: Job, backs: Sequence[str]) -> str:
    """`backs` are the waiting proposals that it is evidence for."""
    if job.reading != "done":
        return _READING.get(job.reading, job.reading)
    if job.proposed:
        return counted(len(job.proposed), "proposal")
    return f"Backs {counted(len(backs), 'proposal')}" if backs else "Nothing worth keeping"


def ending_of(job: Job) -> str:
    """Empty for a job that ended well."""
    return _ENDINGS.get(job.state, "")


def agent_of(job: Job) -> str:
    return TITLES.get(job.agent, job.agent)
