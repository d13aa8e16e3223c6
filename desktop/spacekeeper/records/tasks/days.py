"""Days as people type and say them."""

import re
from contextlib import suppress
from datetime import date, timedelta

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NUMBERS = (
    *("one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_NEAR = {"yesterday": -1, "today": 0, "tomorrow": 1}
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>[12]\d{3})"
_DATES = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
    rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}",
    # 1/2/2027 is in January or in February, by country.
    rf"(?P<day>1[3-9]|[23]\d)[-/](?P<month>\d\d?)[-/]{_YEAR}",
    rf"(?P<month>\d\d?)[-/](?P<day>1[3-9]|[23]\d)[-/]{_YEAR}",
    rf"{_DAY} (?:of )?{_MONTH}(?: {_YEAR})?",
    rf"{_MONTH} {_DAY}(?: {_YEAR})?",
)


def with_digits(text: str) -> str:
    words = rf"\b(?:{'|'.join(_NUMBERS)})\b"
    return re.sub(words, lambda word: str(_NUMBERS.index(word[0]) + 1), text)


def weekday_named(word: str) -> int | None:
    """Monday is 0. "Tue", "Tues" and "Tuesdays" all name one."""
    word = word.lower().removesuffix("s")
    return next((n for n, day in enumerate(WEEKDAYS) if word[2:] and day.startswith(word)), None)


def day_named(text: str) -> date:
    """A weekday is the next one after today, and a date with no year the next from today."""
    plain = re.sub(r",|\.(?!\d)|\b(?:due|by|on|the)\b", " ", with_digits(text.lower()))
    said, today = " ".join(plain.split()), clock.today()
    first, _, rest = said.partition(" ")
    if said in _NEAR:
        return today + timedelta(_NEAR[said])
    if (weekday := weekday_named(rest if first in ("this", "next") else said)) is not None:
        ahead = (weekday - today.weekday()) % 7
        return today + timedelta(ahead if first == "this" else ahead or 7)
    if span := re.fullmatch(r"in (?:a|(\d{1,3})) (day|week)s?", said):
        return today + timedelta(int(span[1] or 1) * (7 if span[2] == "week" else 1))
    weekday = weekday_named(first)
    if (day := _date_in(said if weekday is None else rest)) and weekday in (None, day.weekday()):
        return day
    soon = today + timedelta(7)
    example = f"Friday, “in 3 days”, {soon.day} {soon:%B} or {soon}"
    raise SpaceError("invalid", f"That is no day. Write one such as {example}.")


def _date_in(said: str) -> date | None:
    today = clock.today()
    for found in filter(None, (re.fullmatch(pattern, said) for pattern in _DATES)):
        named = (n for n, name in enumerate(_MONTHS, 1) if name.startswith(found["month"]))
        with suppress(ValueError):
            month, day = next(named, 0) or int(found["month"]), int(found["day"])
            is_past = (month, day) < (today.month, today.day)
            return date(int(found["year"] or today.year + is_past), month, day)
    return None


def in_words(day: date, *, is_kept: bool = False) -> str:
    """A text that `is_kept` is read on other days too, so it never says "today"."""
    today = clock.today()
    near = (word for word, step in _NEAR.items() if (day - today).days == step and not is_kept)
    return next(near, f"{day:%A} {day.day} {day:%B}" + f" {day.year}" * (day.year != today.year))
