"""Reading a schedule that is typed in English, such as "every Monday at 9", as cron."""

import re
from itertools import cycle, groupby

from spacekeeper.records.tasks.days import weekday_named, with_digits

_USUAL_TIME = (9, 0)
_ORDINALS = {"first": "#1", "second": "#2", "third": "#3", "fourth": "#4", "last": "L"}
_TIMES_OF_DAY = {"morning": 9, "afternoon": 14, "evening": 18, "night": 22}
_GROUPS = {"weekday": "1-5", "workday": "1-5", "weekend": "0,6"}
_FILLERS = {"every", "each", "on", "at", "and", "the", "of", "a", "in", "once", "day", "daily"}
_INTERVAL = r"\b(?:(?:every|each|once an?) (?:(\d+) ?)?(min(?:ute)?|hour)s?|hourly)\b"
_TIME = r"\b(\d\d?)(?:[:.](\d\d))? ?(am|pm|o'?clock)?\b"
_NTH_WEEKDAY = rf"\b({'|'.join(_ORDINALS)}) ([a-z]+day)\b"
_DAY_OF_MONTH = r"\b(?:(\d\d?)(?:st|nd|rd|th)|(first|last))\b"
_RANGE = r"\b([a-z]{3,9}) ?(?:-|–| to | through | until ) ?([a-z]{3,9})\b"
_PART_OF_DAY = rf"\b({'|'.join(_TIMES_OF_DAY)})(?:s|ly)?\b"
_ANY_DAY = r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun|weekday|workday|weekend)[a-z]*|\d+(?:st|nd|rd|th))"
# Other ways to say what is understood, in the order in which they are replaced.
_SAME = {
    r"\b([ap])\.m\.?": r"\1m",
    r"\.$": "",
    "’": "'",
    r" ?(?:&|(?<=[a-z])/) ?": " and ",
    r"\beveryday\b|\bevery day of the (?:week|month)\b": "every day",
    r"\b(?:week|work|working|business)[ -]?days?\b": "workday",
    r"\b(?:12 )?(?:noon|midday)\b": "12pm",
    r"\b(?:12 )?midnight\b": "12am",
    r"\bhalf[ -](?:an )?hour\b": "30 minutes",
    r"\bhalf past (\d\d?)": r"\1:30",
    r"(?<=\d)h(\d\d)\b": r":\1",
    r"\b(?:start|beginning) of\b": "first of",
    r"\bend of\b": "last of",
}


class _Words:
    """What has not been understood yet. Nothing may be left over, so nothing is guessed."""

    def __init__(self, text: str) -> None:
        text = with_digits(" ".join(text.lower().replace(",", " ").split()))
        for pattern, plain in _SAME.items():
            text = re.sub(pattern, plain, text)
        if re.search(r"\bmonth", text):
            # In "monthly on the 5 at 9", only what follows "at" or reads as a time is one.
            text = re.sub(rf"\bat(?: ?(?:and )?{_TIME})+|{_TIME}", _as_day_of_month, text)
        self.left = text

    def take(self, pattern: str) -> list[tuple[str, ...]]:
        found = [match.groups("") for match in re.finditer(pattern, self.left)]
        self.left = re.sub(pattern, " ", self.left)
        return found


def _as_day_of_month(found: re.Match[str]) -> str:
    return f"{found[0].strip()}th " if found[0].strip().isdigit() else found[0]


def as_cron(text: str) -> str:
    """It raises `ValueError`, with the cause."""
    words = _Words(text)
    text = words.left
    intervals = words.take(_INTERVAL)
    is_monthly, is_weekly = (words.take(rf"\b{unit}(?:ly)?\b") for unit in ("month", "week"))
    weekdays = [_day(day) + _ORDINALS[nth] for nth, day in words.take(_NTH_WEEKDAY)]
    days = [day or ("1" if end == "first" else "L") for day, end in words.take(_DAY_OF_MONTH)]
    # "Every 2 weeks" names no time, and "every second Monday" may mean a fortnight.
    is_counted = not intervals and re.search(r"\b(?:every|each) \d+(?! ?\w\w of\b|\d)", text)
    if is_counted or (weekdays and not is_monthly):
        raise ValueError("it can repeat by minutes, hours, days of the week or of the month")
    when = _interval(*intervals[0]) if intervals else _times(words)
    is_daily = re.search(r"\b(?:every|each|daily|nightly|a day)\b", text)
    named = _weekdays(words)
    if intervals[1:] or (days and weekdays) or ((days or is_monthly) and (named or is_weekly)):
        raise ValueError("it names days or times in two ways")
    if "," in when and _gives_days_their_own_times(text):
        raise ValueError("all of its days must have the same times, so add a routine for each")
    weekdays += named or (["1"] if is_weekly else [])
    days = days or (["1"] if is_monthly and not weekdays else [])
    if not (intervals or days or weekdays or is_daily):
        raise ValueError("it does not say on which days")
    return f"{when} {','.join(days) or '*'} * {','.join(dict.fromkeys(weekdays)) or '*'}"


def _gives_days_their_own_times(text: str) -> bool:
    """As "Monday at 9 and Friday at 17" does, which cron would run four times."""
    pieces = re.finditer(rf"(?P<day>{_ANY_DAY})|{_TIME}|{_PART_OF_DAY}", text)
    return len(list(groupby(bool(piece["day"]) for piece in pieces))) > 3


def _interval(number: str, unit: str) -> str:
    step, whole = int(number or 1), 60 if unit.startswith("min") else 24
    if not step or whole % step:
        raise ValueError(f"{step} does not go evenly into {'an hour' if whole == 60 else 'a day'}")
    field = "*" if step == 1 else "0" if step == whole else f"*/{step}"
    return f"{field} *" if whole == 60 else f"0 {field}"


def _times(words: _Words) -> str:
    parts, said = [_TIMES_OF_DAY[part] for (part,) in words.take(_PART_OF_DAY)], words.take(_TIME)
    if parts[1:] and len(said) not in (0, len(parts)):
        raise ValueError("it names days or times in two ways")
    if said and said[-1][2] == "pm":
        # "At 2 and 4 pm" are both after noon, and "at 9 and 5 pm" are not.
        said = [(h, m, half or "pm" * (int(h) < int(said[-1][0]) % 12)) for h, m, half in said]
    times = [_time(around, *found) for around, found in zip(cycle(parts or [0]), said)]
    times = times or [(hour, 0) for hour in parts] or [_USUAL_TIME]
    if len({minute for _, minute in times}) > 1:
        raise ValueError("its times must all be at the same minute of the hour")
    return f"{times[0][1]} {','.join(str(hour) for hour, _ in sorted(set(times)))}"


def _time(around: int, hours: str, minutes: str, half: str) -> tuple[int, int]:
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or hour > (12 if half in ("am", "pm") else 23):
        raise ValueError("there is no such time of day")
    if half in ("am", "pm"):
        return hour % 12 + 12 * (half == "pm"), minute
    # Six in the evening is 18:00, and two at night is not 14:00.
    is_late = around > 12 and hour <= 12 and abs(hour + 12 - around) <= 5
    return (hour + 12 * is_late) % 24, minute


def _weekdays(words: _Words) -> list[str]:
    found = []
    for first, last in words.take(_RANGE):
        start, end = int(_day(first)), int(_day(last))
        found += [str((start + step) % 7) for step in range((end - start) % 7 + 1)]
    rest = (word for word in words.left.split() if word not in _FILLERS)
    return found + [_GROUPS.get(word.removesuffix("s")) or _day(word) for word in rest]


def _day(word: str) -> str:
    """Cron counts from Sunday."""
    if (weekday := weekday_named(word)) is None:
        raise ValueError(f"“{word}” is not understood")
    return str((weekday + 1) % 7)
