"""The JSON objects in a transcript file, and tolerant access to their fields."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from spacekeeper.adapters.transcripts.files import opened
from spacekeeper.adapters.transcripts.json_stream import LEFT_OUT, values

Record = dict[str, Any]

# JSON can spell half of a character, which UTF-8 cannot store.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_string(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)


def texts_in(content: object) -> list[str]:
    """The text of a string or of a list of blocks, without images, reasoning or tool calls."""
    blocks = content if isinstance(content, list) else [content]
    return [text for block in blocks if (text := _block_text(block))]


def _block_text(block: object) -> str:
    if not isinstance(block, dict):
        return as_string(block)
    is_text = (as_string(block.get("type")) or "text").lower().endswith("text")
    return as_string(block.get("text")) if is_text else ""


def read_records(path: Path) -> Generator[Record, None, None]:
    """Stream JSON lines, or the header and messages of a file that is one JSON value."""
    with opened(path) as file:
        yield from (value for value in values(file, path) if isinstance(value, dict))


class Records:
    """A file's records, read afresh by each loop over them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.left_out = 0

    def __iter__(self) -> Iterator[Record]:
        self.left_out = 0
        for record in read_records(self.path):
            self.left_out += record is LEFT_OUT
            yield record
