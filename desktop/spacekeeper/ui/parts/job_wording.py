"""How a job is described to people."""

from spacekeeper.adapters.transcripts.catalog import TITLES
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.jobs import Job

_READING = {
    "queued": "Waiting to be read",
    "reading": "Reading…",
    "failed": "Reading failed",
    "skipped": "Not read",
}
_ENDINGS = {"running": "Running", "failed": "Failed", "cancelled": "Cancelled", "held": "Held"}


def reading_of(job: Job) -> str:
    if job.reading == "done":
        return counted(len(job.proposed), "proposal") if job.proposed else "Nothing worth keeping"
    return _READING.get(job.reading, job.reading)


def ending_of(job: Job) -> str:
    """Empty for a job that ended well."""
    return _ENDINGS.get(job.state, "")


def agent_of(job: Job) -> str:
    return TITLES.get(job.agent, job.agent)
