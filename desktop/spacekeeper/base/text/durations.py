"""Lengths of time, as `30d` or `1h30m`."""

import re
from datetime import timedelta

_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?(w|d|h|m|s)(?:eeks?|ays?|ours?|in(?:ute)?s?)? ?")
_LONGEST = 36_500 * 86_400


def duration(text: str, bare_unit: str = "d") -> timedelta | None:
    """None unless it is above zero. A number alone has the `bare_unit`."""
    text = text.strip().lower()
    text += bare_unit * text.isdecimal()
    if not text.isascii() or _PART.sub("", text):
        return None
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _PART.findall(text))
    return timedelta(seconds=min(seconds, _LONGEST)) if seconds else None
