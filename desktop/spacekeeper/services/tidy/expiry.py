"""The day after which a memory's own words say that it no longer holds."""

import calendar
import re
from contextlib import suppress
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = (
    r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"{_DAY} (?:of )?{_MONTH},? (?P<year>20\d\d)",
    rf"{_MONTH} {_DAY},? (?P<year>20\d\d)",
    rf"{_MONTH} (?P<year>20\d\d)",
)
_LIMIT = (
    r"\b(?:until|till|through|up to|expir\w+|ends?|due|deadline|valid to|will [^.]{1,60}?"
    r"|(?:is|are) (?:planned|scheduled|booked))\b:? "
    r"(?:(?:is|on|in|for|by|at|the|end|of|\w+day,?) )*"
)
_PATTERNS = [re.compile(rf"{_LIMIT}{spelling}\b", re.IGNORECASE) for spelling in _SPELLINGS]
# "It was in Leeds until 2024" is history, and stays true.
_PAST = re.compile(r"\b(?:was|were|had|used to|did)\b[^.]*$", re.IGNORECASE)
_COMPARED = 600


def last_day(text: str) -> date | None:
    """The latest of its limits. A long memory says more than that, and has none."""
    days = []
    for pattern in _PATTERNS if "20" in text and len(text) <= _COMPARED else ():
        for found in pattern.finditer(text):
            parts = found.groupdict()
            month = int(parts.get("month") or _MONTHS.index(parts["name"].lower()) + 1)
            with suppress(ValueError):
                day = int(parts.get("day") or calendar.monthrange(int(parts["year"]), month)[1])
                if not _PAST.search(text, 0, found.start()):
                    days.append(date(int(parts["year"]), month, day))
    return max(days, default=None)
