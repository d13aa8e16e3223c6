"""Cron schedules, in this machine's time zone."""

from datetime import UTC, datetime

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock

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
    return _times(schedule, clock.now()).explain() if schedule else "Only when asked"


def next_after(schedule: str, moment: datetime) -> datetime | None:
    """A time that the clocks skip comes as they have changed, and one that they repeat, once."""
    if not schedule:
        return None
    # In UTC, as two times of one zone are compared by their clock faces alone.
    times = (time.astimezone(UTC) for time in _times(schedule, moment.astimezone(get_localzone())))
    return next((time for time in times if time > moment), None)


def _times(schedule: str, start: datetime) -> CronSim:
    expression = _SHORTHANDS.get(schedule.lower(), schedule)
    try:
        if len(expression.split()) != 5:
            raise CronSimError("Wrong number of fields")
        return CronSim(expression, start)
    except CronSimError as error:
        raise SpaceError(
            "invalid",
            f"The schedule {schedule!r} cannot be read: {str(error).lower()}. "
            "Write minute, hour, day, month and weekday, such as 30 6 * * 1 for Mondays at 06:30.",
        ) from None
