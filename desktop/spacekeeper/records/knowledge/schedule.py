"""Schedules, in cron or in words, in this machine's time zone."""

import re
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.knowledge.schedule_words import as_cron

_CRON = re.compile(r"@|[\d*][\d*,/-]* [\d*]")
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


def in_words(schedule: str) -> str:
    said = _times(schedule, clock.now()).explain() if schedule else "Only when asked"
    # The library writes "21th".
    return re.sub(r"\b([23])([123])th", lambda n: n[1] + ("1st", "2nd", "3rd")[int(n[2]) - 1], said)


def next_after(schedule: str, moment: datetime) -> datetime | None:
    """A time that the clocks skip comes as they have changed, and one that they repeat, once."""
    if not schedule:
        return None
    # In UTC, as two times of one zone are compared by their clock faces alone.
    times = (time.astimezone(UTC) for time in _times(schedule, moment.astimezone(get_localzone())))
    return next((time for time in times if time > moment), None)


def next_runs(schedule: str, moment: datetime, count: int = 3) -> list[datetime]:
    upcoming = next_after(schedule, moment) if count else None
    return [upcoming, *next_runs(schedule, upcoming, count - 1)] if upcoming else []


def in_cron(schedule: str) -> str:
    """As a routine's file holds it, which other programs read too."""
    if not (schedule := " ".join(schedule.split())) or _CRON.match(schedule):
        return schedule
    try:
        return as_cron(schedule)
    except ValueError as error:
        raise _unreadable(schedule, error) from None


def _times(schedule: str, start: datetime) -> CronSim:
    expression = _SHORTHANDS.get(schedule.lower()) or in_cron(schedule)
    try:
        if len(expression.split()) != 5:
            raise CronSimError("Wrong number of fields")
        return CronSim(expression, start)
    except CronSimError as error:
        raise _unreadable(schedule, error) from None


def _unreadable(schedule: str, error: Exception) -> SpaceError:
    return SpaceError(
        "invalid",
        f"The schedule “{shorten(schedule, 80)}” cannot be read: {str(error).lower()}. "
        "Write it as “every Monday at 9” or “weekdays at 5:30 pm”, or in cron.",
    )
