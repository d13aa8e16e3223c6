"""The time. Call it as `clock.now()`, so that a test can move it.

To compare with a file's own times, use `disk.file_time`.
"""

from datetime import UTC, date, datetime, timedelta

_SMALL_DRIFT = timedelta(minutes=1)


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    """In this machine's time zone."""
    return now().astimezone().date()


def seconds() -> float:
    return now().timestamp()


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def timestamp_now() -> str:
    return timestamp(now())


def date_for(place: datetime) -> datetime:
    """The date of a Change with this place in the log, which a fast clock may have pushed ahead."""
    present = now()
    return place if place - present < _SMALL_DRIFT else present
