"""Keeping the queue of jobs moving."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.services.learning import stoppage
from spacekeeper.services.supervisor.duty import Areas, DutyTurn, ModelWork

# The reader itself has recorded any other failure on its job.
_UNRECORDED = ("crashed", "disk", "cache", "bug")


def read_queue(turn: DutyTurn) -> Iterator[ModelWork]:
    # The worker tries in any case, as only that tells its connections what is in the way.
    if turn.host == "worker" or _could_get_further(turn):
        yield ModelWork(_read, ("learn",), _summary, _fail_oldest)


def _could_get_further(turn: DutyTurn) -> bool:
    """The same jobs under the same terms would only stop at the same place again."""
    waiting = tuple((job.id, job.read, job.size) for job in turn.space.jobs.waiting())
    if not waiting or turn.space.model.obstacles():
        turn.tried.clear()
        return False
    terms = (waiting, turn.space.model.choice, turn.store.settings.number("model.daily_tokens"))
    is_stopped = bool(stoppage.problems(turn.store))
    was_remedied = stoppage.STOPPED in turn.tried and not is_stopped
    is_new = was_remedied or terms not in turn.tried
    turn.tried.clear()
    turn.tried.update([terms, stoppage.STOPPED] if is_stopped else [terms])
    return is_new


def _read(space: Areas) -> Sequence[str]:
    for learned in space.learning.read_queue():
        job = learned.job
        # That switch is the person's choice, and no fault.
        if job.error and all(cause.code != "switched_off" for cause in space.model.obstacles()):
            code = job.error_code if job.is_waiting else "reading_failed"
            raise SpaceError(code, f"A job was captured, but not read. {job.error}")
    return ()


def _summary(answer: dict[str, Any]) -> str:
    found = len(answer["proposals"])
    result = f"{counted(found, 'proposal')} for the Inbox" if found else "nothing worth keeping"
    if applied := len(answer["applied"]):
        result = f"{applied:,} applied in your own words, {found:,} for the Inbox"
    return f"Finished reading: {result}"


def _fail_oldest(space: Areas, error: SpaceError) -> None:
    if error.code not in _UNRECORDED:
        return
    if not (waiting := space.jobs.waiting()):
        raise error
    space.jobs.update(waiting[0].id, reading="failed", error=error.message, error_code=error.code)
