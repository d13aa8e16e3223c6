"""The JSON objects in a transcript file, and tolerant access to their fields."""

import codecs
import json
import re
import stat
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from spacekeeper.errors import SpaceError

Record = dict[str, Any]

# The most that is parsed at once: one line, or a file that is a single JSON value.
MAX_JSON_BYTES = 50_000_000

# JSON can spell half of a character, which UTF-8 cannot store.
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def as_record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def as_records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_string(value: object) -> str:
    return _LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) else ""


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
    """Stream JSON lines, or the messages of a file that is one JSON value."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            what = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
            raise SpaceError("not_a_transcript", f"{path} is {what}. Choose a transcript file.")
        with path.open("rb") as file:
            for value in _values(file, path):
                messages = as_record(value).get("messages", value)
                yield from as_records(messages if isinstance(messages, list) else [value])
    except FileNotFoundError as error:
        raise SpaceError("not_found", f"There is no file at {path}.") from error
    except OSError as error:
        raise SpaceError("unreadable", f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise _not_utf8(path) from error


def _values(file: BinaryIO, path: Path) -> Iterator[object]:
    if b"\0" in file.read(64):
        raise _not_utf8(path)
    file.seek(0)
    lines = _lines(file, path)
    first = next(lines, None)
    if first is None:
        raise SpaceError("empty_transcript", f"{path.name} is empty.")
    if not first.startswith(("{", "[")):
        raise SpaceError("not_a_transcript", f"{path.name} is not a transcript: it is not JSON.")
    if (value := _parse_line(first)) is None:
        yield _parse_whole(file, path)
    else:
        yield value
        yield from map(_parse_line, lines)


def _lines(file: BinaryIO, path: Path) -> Iterator[str]:
    # Incremental, so that a last line cut off inside a character is no error.
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    for number, line in enumerate(iter(lambda: file.readline(MAX_JSON_BYTES + 1), b""), 1):
        if len(line) > MAX_JSON_BYTES:
            raise _too_large(f"Line {number} of {path.name}")
        if text := decoder.decode(line).strip():
            yield text


def _parse_line(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None  # The agent is still writing it, or was killed while it did.


def _parse_whole(file: BinaryIO, path: Path) -> object:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise _too_large(path.name)
    file.seek(0)
    text = file.read().decode("utf-8-sig")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SpaceError("not_a_transcript", f"{path.name} is not valid JSON: {error}.") from error


def _not_utf8(path: Path) -> SpaceError:
    return SpaceError(
        "not_utf8",
        f"{path.name} is not UTF-8 text: it is binary, or in an encoding such as UTF-16. "
        "If it is a transcript, save it as UTF-8.",
    )


def _too_large(what: str) -> SpaceError:
    return SpaceError(
        "too_large",
        f"{what} is over the limit of {MAX_JSON_BYTES // 10**6} MB for one JSON value. "
        "A file with one message a line may be any size.",
    )
