"""Days as people type and say them."""

import re
from contextlib import suppress
from datetime import date, timedelta

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1}


def weekday_named(word: str) -> int | None:
    """Monday is 0. "Tue", "Tues" and "Tuesdays" all name one."""
    word = word.lower().removesuffix("s")
    return next((n for n, day in enumerate(WEEKDAYS) if word[2:] and day.startswith(word)), None)


def day_named(text: str) -> date:
    """A weekday is the next one after today."""
    said, today = text.strip().lower(), clock.today()
    if said in _NEAR:
        return today + timedelta(_NEAR[said])
    if (weekday := weekday_named(said.removeprefix("next "))) is not None:
        return today + timedelta((weekday - today.weekday() - 1) % 7 + 1)
    if ahead := re.fullmatch(r"in (\d{1,3}) (day|week)s?", said):
        return today + timedelta(int(ahead[1]) * (7 if ahead[2] == "week" else 1))
    if written := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", said):
        with suppress(ValueError):
            return date(*map(int, written.groups()))
    example = f"{today + timedelta(7)}, tomorrow, Friday or “in 3 days”"
    raise SpaceError("invalid", f"That is no day. Write one such as {example}.")


def in_words(day: date, *, is_kept: bool = False) -> str:
    """A text that `is_kept` is read on other days too, so it never says "today"."""
    today = clock.today()
    near = (word for word, step in _NEAR.items() if (day - today).days == step and not is_kept)
    return next(near, f"{day:%A} {day.day} {day:%B}" + f" {day.year}" * (day.year != today.year))
