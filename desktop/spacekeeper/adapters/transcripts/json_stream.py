"""The values in a JSON file, one at a time, whether it has one a line or is one document."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from spacekeeper.adapters.transcripts.files import not_utf8
from spacekeeper.base.errors import SpaceError

# The most that is parsed at once. As text, with its copies, it can take twelve times as much.
MAX_RECORD_BYTES = 8_000_000
# Stands for a line that was over the limit.
LEFT_OUT = {"type": "left-out"}

_CHUNK = 256 * 1024
_SPACE = re.compile(r"\s*")
_LONGEST_LITERAL = len("-Infinity")


def values(file: BinaryIO, path: Path) -> Iterator[object]:
    """A list gives its items. An object with `messages` gives its other keys, then those."""
    if b"\0" in file.read(64):
        raise not_utf8(path)
    file.seek(0)
    first = next(_lines(file), "")
    if first == "":
        raise SpaceError("empty_transcript", f"{path.name} is empty.")
    if first and not first.startswith(("{", "[")):
        raise SpaceError("not_a_transcript", f"{path.name} is not a transcript: it is not JSON.")
    file.seek(0)
    is_lines = _parse(first) is not None if first else _second_line_is_a_record(file)
    file.seek(0)
    if not is_lines:
        yield from _Document(file, path).values()
        return
    for line in _lines(file):
        value = LEFT_OUT if line is None else _parse(line)
        if isinstance(value, dict) and isinstance(value.get("messages"), list):
            messages = value.pop("messages")
            yield value
            yield from messages
        else:
            yield from value if isinstance(value, list) else [value]


def _lines(file: BinaryIO) -> Iterator[str | None]:
    """The lines that are not blank; None for one over the limit."""
    # Incremental, so that a last line cut off inside a character is no error.
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    while line := file.readline(MAX_RECORD_BYTES + 1):
        if len(line) > MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(_CHUNK)
            yield None
        elif text := decoder.decode(line).strip():
            yield text


def _second_line_is_a_record(file: BinaryIO) -> bool:
    return isinstance(_parse(next(filter(None, _lines(file)), "")), dict)


def _parse(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None  # The agent is still writing it, or was killed while it did.


class _CutOffError(Exception):
    pass


class _Document:
    """Walks the outer brackets by hand, and leaves each value in them to `json`."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file = file
        self._name = path.name
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self._json = json.JSONDecoder()
        self._text = ""
        self._at = 0
        self._lines_before = 0

    def values(self) -> Iterator[object]:
        try:
            yield from self._items() if self._peek() == "[" else self._object()
        except _CutOffError:
            return

    def _items(self) -> Iterator[object]:
        for _ in self._members("[", "]"):
            yield self._value()

    def _object(self) -> Iterator[object]:
        header: dict[str, object] = {}
        for _ in self._members("{", "}"):
            key = str(self._value())
            self._take(":")
            if key == "messages" and self._peek() == "[":
                yield header
                header = {}
                yield from self._items()
            else:
                header[key] = self._value()
        yield header

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _value(self) -> object:
        self._peek()
        while True:
            try:
                value, end = self._json.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                near_the_end = error.pos >= len(self._text) - _LONGEST_LITERAL
                if not (near_the_end or error.msg.startswith("Unterminated string")):
                    raise self._invalid(error.msg, error.pos) from error
            except (ValueError, RecursionError) as error:
                raise self._invalid("A value is too long or too deep", self._at) from error
            else:
                # A number may go on in the next chunk.
                if not isinstance(value, int | float) or self._text[end:].strip(".eE+-"):
                    self._at = end
                    return value
            self._read_on()

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._at = space.end()
            if self._at < len(self._text):
                return self._text[self._at]
            self._read_on()

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise self._invalid(f"Expecting '{mark}'", self._at)
        self._at += 1

    def _read_on(self) -> None:
        held = len(self._text) - self._at
        if held > MAX_RECORD_BYTES:
            raise SpaceError(
                "too_large",
                f"A value in {self._name} is over the limit of {MAX_RECORD_BYTES // 10**6} MB.",
            )
        # Doubling keeps the repeated parsing of one long value linear.
        chunk = self._file.read(min(max(_CHUNK, held), MAX_RECORD_BYTES + 1 - held))
        if not chunk:
            raise _CutOffError
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + self._decoder.decode(chunk), 0

    def _invalid(self, cause: str, position: int) -> SpaceError:
        line = self._lines_before + self._text.count("\n", 0, position) + 1
        return SpaceError(
            "not_a_transcript", f"{self._name} is not valid JSON: {cause} on line {line}."
        )
