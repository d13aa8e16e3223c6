"""Reading TOML that anyone may have written."""

import tomllib
from typing import Any

# Whatever goes through a value later, to show or to edit it, recurses.
_DEEPEST = 32


def parse_toml(content: bytes) -> dict[str, Any]:
    """It raises ValueError, and nothing else, for what cannot be read."""
    too_deep = ValueError(f"its values are nested more than {_DEEPEST} deep")
    try:
        table = tomllib.loads(content.decode("utf-8-sig"))
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [table]
    for _ in range(_DEEPEST + 1):
        groups = (value.values() if isinstance(value, dict) else value for value in level)
        level = [inner for group in groups for inner in group if isinstance(inner, dict | list)]
    if level:
        raise too_deep
    return table
