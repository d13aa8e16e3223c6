"""A machine whose clock is wrong."""

import sys
from contextlib import contextmanager
from datetime import date, datetime, timedelta


@contextmanager
def clock_off_by(days):
    """For every module of ours that is loaded by now."""

    class WrongTime(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days)

    class WrongDate(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(days)

    ours = [vars(m) for name, m in sys.modules.items() if name.startswith("spacekeeper.")]
    swaps = [
        (names, right, wrong)
        for right, wrong in ((datetime, WrongTime), (date, WrongDate))
        for names in ours
        if names.get(right.__name__) is right
    ]
    for names, right, wrong in swaps:
        names[right.__name__] = wrong
    try:
        yield
    finally:
        for names, right, _ in swaps:
            names[right.__name__] = right
