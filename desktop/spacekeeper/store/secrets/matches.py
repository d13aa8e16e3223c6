"""What the detection rules share."""

import re
from functools import cache
from typing import NamedTuple


class SecretSpan(NamedTuple):
    start: int
    end: int
    kind: str


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, so that importing the rules costs nothing."""
    return re.compile(source, re.ASCII)
