"""Records as the lists and dictionaries that JSON holds."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import Any


def fields(record: Any, *names: str) -> dict[str, Any]:
    """The named attributes, or every field of a dataclass or a named tuple."""
    if not names and dataclasses.is_dataclass(record):
        names = tuple(field.name for field in dataclasses.fields(record))
    return {name: getattr(record, name) for name in names or record._fields}


def plain(value: object, each_text: Callable[[str], str] = str) -> object:
    """`each_text` rewrites every text in it, but no key."""
    if isinstance(value, str | PurePath):
        return each_text(str(value))
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        value = fields(value)
    if isinstance(value, Mapping):
        return {key: plain(item, each_text) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, each_text) for item in value]
    return value
