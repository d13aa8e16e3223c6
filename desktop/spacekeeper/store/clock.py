"""The time, for whatever falls due. Call it as `clock.now()`, so that a test can move it."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)
