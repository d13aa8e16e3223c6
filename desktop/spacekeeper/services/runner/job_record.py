"""What the supervisor writes in the record when a job has ended."""

from spacekeeper.base.text.lines import shorten
from spacekeeper.base.text.lists import fenced
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.knowledge import lines, record
from spacekeeper.records.knowledge.routine import find_routine
from spacekeeper.records.roster import roster
from spacekeeper.records.tasks.board import Board
from spacekeeper.records.tasks.task import PATH as TASKS
from spacekeeper.services.runner.progress import JobProgress
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.store import Store

_LAST_LINES, _LAST_CHARACTERS = 20, 2000


def record_run(store: Store, progress: JobProgress, job: Job) -> None:
    """A routine's run that recorded no event of its own still leaves one."""
    routine = find_routine(store, progress.routine) if progress.routine else None
    if routine and routine.records_events and not _wrote(store, progress, lines.PATHS[lines.EVENT]):
        said = (
            _prose(progress.answer)
            if job.state == "done"
            else f"the run is {job.state}. {job.failure}"
        )
        text = store.gate().mask(f"{shorten(said, 300) or 'ran, and said nothing'} ({job.run})")
        if not any(job.run in entry.text for entry in record.Knowledge(store).list(lines.EVENT)):
            record.add(store, Actor("supervisor", routine=routine.name), lines.EVENT, text)


def report_failure(store: Store, progress: JobProgress, job: Job) -> None:
    """A job that put nothing on the board gets a task, which its repeats then share."""
    if job.state != "failed" or _wrote(store, progress, TASKS):
        return
    kind, name = ("routine", progress.routine) if progress.routine else ("agent", progress.agent)
    board, key = Board(store), f"{kind} {name}"
    with board.changing() as draft:
        waiting = (task for task in board.list() if not task.is_finished)
        old = next((task for task in waiting if task.written.get("failing") == key), None)
        if old and old.run == job.run:
            return
        so_far = old.written.get("failures") if old else "0"
        count = int(so_far) + 1 if so_far.isdecimal() else 2
        fields = {"failing": key, "failures": str(count), "run": job.run}
        cause = shorten(job.failure, 200) or "It gave no reason."
        times = f", {count} times" if count > 1 else ""
        text = store.gate().mask(
            f"Find out why the {key} failed{times}: {cause}\n{_last(progress)}"
        )
        if old:
            first, details = board.checked(text)
            line = old.written._replace(text=first).having(**fields)
            task = board.draft_line(draft, old, line, details)
        else:
            owner = _author(store, progress.routine) if progress.routine else ""
            task = board.draft_new(draft, SUPERVISOR, text, owner, **fields)
        board.land(draft, task, "failure", "Updated the task" if old else "Filed", by=SUPERVISOR)


def _prose(answer: str) -> str:
    """An event is one line, in which a table, a sample or a heading's mark would be noise."""
    said = (line for line, is_sample in fenced(answer.split("\n")) if not is_sample)
    words = " ".join(line.lstrip("# ") for line in said if not line.lstrip().startswith("|"))
    return words.strip() or (answer and "ran, and answered in its thread")


def _author(store: Store, name: str) -> str:
    """Nobody watches a routine, so its failure goes to the member who last wrote it."""
    routine = find_routine(store, name)
    for revision, _ in store.timeline.versions(routine.path) if routine else ():
        kind, _colon, author = revision.actor.partition(":")
        member = roster.member_of(store, Actor("person", author, revision.actor_id))
        if member and kind == "person" and revision.action != "routine.claim":
            return member.actor
    return "me"


def _wrote(store: Store, progress: JobProgress, path: str) -> bool:
    for revision, _ in store.timeline.versions(path):
        if revision.time < progress.started:
            return False
        if revision.actor == f"agent:{progress.agent}":
            return True
    return False


def _last(progress: JobProgress) -> str:
    output = "\n".join([*(step.text for step in progress.steps[-3:]), progress.error])
    kept = [line for line in output.splitlines() if line.strip()][-_LAST_LINES:]
    return "Its last output:\n" + "\n".join(kept)[-_LAST_CHARACTERS:] if kept else ""
