"""The `job` commands for past jobs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.cli.arguments import QUERY, arg, limit
from spacekeeper.cli.commands import Answer, Arguments, Commands, done, listed
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.records.jobs.findings import Dropped
    from spacekeeper.records.jobs.jobs import Job

commands = Commands()
JOB = arg("id", "a job's id")
_INTERNAL = ("outcome_lines", "calls", "deleted_turns", "remarks", "traps", "taught", "said")
_MARKS = {
    "private": "  [private]",
    "sent": "  [sent already; no longer shared]",
    "shared": "",
    "elsewhere": "  [another machine]",
}


@commands.in_space("job list", limit())
def job_list(space: Space, arguments: Arguments) -> Answer:
    """List jobs, newest first."""
    jobs = space.sync.sharing.with_the_teams(space.past_jobs.list())[: arguments.limit]
    reach = space.sync.sharing.reach_of(jobs)
    data = [data_of(job) | _reach_data(reach[job.id]) for job in jobs]
    lines = (_line(job) + _MARKS[reach[job.id]] for job in jobs)
    return listed(data, lines, "No jobs.")


@commands.in_space("job show", JOB)
def show(space: Space, arguments: Arguments) -> Answer:
    """Print a job, with its receipt and what reading it gave."""
    theirs = (job for job in space.sync.sharing.from_elsewhere() if job.id == arguments.id)
    job = next(theirs, None) or space.past_jobs.get(arguments.id)
    reach = space.sync.sharing.reach_of([job])[job.id]
    data = data_of(job) | _reach_data(reach)
    lines = [_line(job) + _MARKS[reach], job.run]
    lines += (f"Request: {job.request}", f"Outcome: {job.outcome}")
    lines += (f"Touched {path}" for path in job.files)
    lines += ending_of(job)
    if space.actor.is_person and reach != "elsewhere":
        receipt = space.past_jobs.receipt(job.id)
        data |= {"receipt": receipt.items, "proposed": receipt.proposed}
        for item in receipt.items:
            since = f" ({item.since} since)" if item.since else ""
            lines.append(f"{item.how.capitalize()} {item.path} at {item.revision[:8]}{since}")
        lines += (f"Proposed “{title}”" for title in receipt.proposed)
    lines += map(dropped_line, job.dropped)
    lines += [f"Read by {job.model}, {job.tokens:,} tokens."] if job.model else []
    return Answer(data, "\n".join(lines))


@commands.in_space("job search", QUERY, limit(10))
def search(space: Space, arguments: Arguments) -> Answer:
    """Find past jobs by what was said or run in them, best first."""
    from spacekeeper.context.recall.job_search import CAUTION

    hits = space.past_jobs.search(arguments.query, arguments.limit)
    data = [data_of(hit.job) | vars(hit) | {"job": hit.job.id, "note": CAUTION} for hit in hits]
    lines = [f"{_line(hit.job)}\n  {hit.excerpt}" for hit in hits]
    return Answer(data, "\n".join([CAUTION, *lines]) if hits else "Nothing matches.")


@commands.in_space("job transcript", JOB)
def transcript(space: Space, arguments: Arguments) -> Answer:
    """Print a job's transcript, with secrets masked."""
    from spacekeeper.context.recall.job_search import CAUTION, as_text
    from spacekeeper.records.jobs.jobs import stored_fields

    turns = list(space.past_jobs.turns(arguments.id))
    data = {"id": arguments.id, "note": CAUTION, "turns": list(map(stored_fields, turns))}
    return Answer(data, "" if arguments.json else "\n".join([f"{CAUTION}\n", *as_text(turns)]))


@commands.in_space("job using", arg("what", "a memory's id or path, or a skill's name"))
def using(space: Space, arguments: Arguments) -> Answer:
    """List the jobs that used a memory or a skill, latest first."""
    space.actor.require_person("see which jobs used something")
    name = arguments.what.removeprefix("skills/").rstrip("/")
    if not (found := space.memory.find(arguments.what) or space.skills.find(name)):
        raise SpaceError("not_found", f"There is no memory or skill {arguments.what!r}.")
    usage = space.past_jobs.usage(found.path)
    jobs = [data_of(use.job) | {"how": use.how, "used": use.time} for use in usage.uses]
    lines = [f"Last used {usage.last_used[:10]}." if usage.last_used else "No job has used it."]
    lines += (f"{_line(use.job)}  ({use.how})" for use in usage.uses)
    return Answer({"last_used": usage.last_used or None, "jobs": jobs}, "\n".join(lines))


@commands.in_space("job delete-transcript", JOB)
def delete_transcript(space: Space, arguments: Arguments) -> Answer:
    """Delete the space's copy of a job's transcript, for good."""
    job = space.past_jobs.delete_transcript(arguments.id)
    return done(job.id, f"Deleted the transcript of “{job.title}”. {job.run} stays.")


@commands.in_space(
    "job exclude",
    arg("id", "a job to remove, with its transcript and run file", nargs="?"),
    arg("--project", "capture no more jobs in or below this folder", metavar="DIR"),
)
def exclude(space: Space, arguments: Arguments) -> Answer:
    """Keep a job or a project from being captured."""
    if bool(arguments.id) == bool(arguments.project):
        raise SpaceError("invalid", "Name either a job's id or --project DIR.")
    if arguments.id:
        text = f"Removed the job {arguments.id}. It is not captured again."
        return done(arguments.id, text, space.past_jobs.exclude(arguments.id))
    folder = space.past_jobs.exclude_project(arguments.project)
    return done(folder, f"Jobs in {folder} are no longer captured.")


@commands.in_space("job include", arg("what", "an excluded job's id or project's folder"))
def include(space: Space, arguments: Arguments) -> Answer:
    """Lift an exclusion."""
    space.past_jobs.include(arguments.what)
    return done(arguments.what, f"{arguments.what} can be captured again.")


@commands.in_space("job exclusions")
def exclusions(space: Space, _arguments: Arguments) -> Answer:
    """List the excluded jobs and projects."""
    space.actor.require_person("list the exclusions")
    found = space.past_jobs.exclusions()
    data = [{"kind": "project", "id": folder} for folder in found.projects]
    data += [{"kind": "job", "id": job_id} for job_id in found.jobs]
    return Answer(data, "\n".join(f"{e['kind']}  {e['id']}" for e in data) or "None.")


@commands.in_space("job expire")
def expire(space: Space, _arguments: Arguments) -> Answer:
    """Delete now the transcripts that are older than jobs.keep_transcripts_days."""
    ids = [job.id for job in space.past_jobs.expire()]
    return Answer({"status": "applied", "expired": ids}, f"Transcripts deleted: {len(ids):,}.")


def ending_of(job: Job) -> list[str]:
    """For a job that Spacekeeper ran: what became of its files, and why it failed."""
    lines = [
        f"Proposed {file.path} as {file.proposal}" if file.proposal else f"Saved {file.path}"
        for file in job.written
    ]
    lines += (f"Rejected {file.path}: {file.reason}" for file in job.rejected)
    return [*lines, f"Failed: {job.failure}"] if job.failure else lines


def data_of(job: Job) -> dict[str, Any]:
    data = {key: value for key, value in vars(job).items() if key not in _INTERNAL}
    return data | {"has_transcript": bool(job.size)}


def dropped_line(item: Dropped) -> str:
    return f"{'Not heeded' if item.ignored else 'Dropped'} “{item.text}”: {item.reason}"


def _reach_data(reach: str) -> dict[str, bool]:
    return {"private": reach == "private", "sent_already": reach == "sent"}


def _line(job: Job) -> str:
    reading = "" if job.reading == "done" else f"  [reading: {job.reading}] {job.error}".rstrip()
    return f"{job.id}  {job.time[:10]}  {job.state}  {job.agent}  {job.title}{reading}"
