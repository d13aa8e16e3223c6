"""The time, for whatever falls due. Call it as `clock.now()`, so that a test can move it."""

from datetime import UTC, datetime, timedelta

_SMALL_DRIFT = timedelta(minutes=1)


def now() -> datetime:
    return datetime.now(UTC)


def date_for(place: datetime) -> datetime:
    """The date of a Change with this place in the log, which a fast clock may have pushed ahead."""
    today = datetime.now(UTC)
    return place if place - today < _SMALL_DRIFT else today


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
