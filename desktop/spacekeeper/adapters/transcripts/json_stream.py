"""The values in a JSON file, one at a time, whether it has one a line or is one document."""

import codecs
import json
import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

import ijson

from spacekeeper.adapters.transcripts.files import not_utf8
from spacekeeper.base.errors import SpaceError

# The most that is parsed at once. As text, with its copies, it can take twelve times as much.
MAX_RECORD_BYTES = 8_000_000
# The same for an item of an export, which is a whole chat.
MAX_ITEM_BYTES = 16_000_000
# Stands for a line or an item that was over its limit.
LEFT_OUT = {"type": "left-out"}

_CHUNK = 256 * 1024
_DEEPEST = 200
# Half of a character. Backslashes in pairs are only text, and a pair of halves is whole.
_HALF = re.compile(rb"\\(?i:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f][0-9a-f]{2}))")
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_WRAPPING = (("start_map", None), ("map_key", "conversations"))
Event = tuple[str, Any]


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
        yield from _document(file, path.name)
        return
    for line in _lines(file):
        value = LEFT_OUT if line is None else _parse(line)
        if isinstance(value, dict) and isinstance(value.get("messages"), list):
            messages = value.pop("messages")
            yield value
            yield from messages
        else:
            yield from value if isinstance(value, list) else [value]


def list_items(file: IO[bytes], name: str) -> Generator[object, None, None]:
    """The items of a file that is one long list, by the fast parser. A fraction is a `Decimal`.

    The list may be wrapped in an object, as the value of its first key, `conversations`.
    """
    builder, depth, held, is_wrapped = ijson.ObjectBuilder(), 0, 0, False
    for size, events in _batches(file, name):
        held += size
        for event, value in events:
            if not depth and (event, value) in _WRAPPING:
                is_wrapped = True
                continue
            if not depth and event != "start_array":
                raise SpaceError("not_a_transcript", f"{name} is not a JSON list.")
            outer, depth = depth, depth + _NESTING.get(event, 0)
            if is_wrapped and not depth:
                return
            if outer and depth:
                if held <= MAX_ITEM_BYTES:
                    builder.event(event, value)
                if depth == 1:
                    item = builder.value if held <= MAX_ITEM_BYTES else LEFT_OUT
                    builder.containers.clear()  # It is a circle, which would outlive the item.
                    builder, held = ijson.ObjectBuilder(), 0
                    yield item


def _batches(file: IO[bytes], name: str) -> Iterator[tuple[int, list[Event]]]:
    events: list[Event] = ijson.sendable_list()
    parser, rest = ijson.basic_parse_coro(events), file.read(3).removeprefix(codecs.BOM_UTF8)
    try:
        while chunk := rest + (more := file.read(_CHUNK)):
            # No escape holds a space or a comma, so none is cut in two.
            end = (more and max(chunk.rfind(b" "), chunk.rfind(b",")) + 1) or len(chunk)
            chunk, rest = chunk[:end], chunk[end:]
            parser.send(_HALF.sub(lambda found: rb"\ufffd" if found[1] else found[0], chunk))
            yield len(chunk), events
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError) as error:
        yield 0, events
        cause = "is not valid JSON from some point on" if chunk else "is cut off"
        raise SpaceError("damaged", f"{name} {cause}; what comes before was read.") from error
    finally:
        with suppress(ijson.JSONError):
            parser.close()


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


def _document(file: BinaryIO, name: str) -> Iterator[object]:
    """One that is cut off gives what it has so far."""
    with closing(_Events(file, name)) as events, suppress(EOFError):
        if events.take()[0] == "start_array":
            yield from events.items()
            return
        header: dict[str, object] = {}
        while (key := events.take())[0] == "map_key":
            if (key[1], (first := events.take())[0]) == ("messages", "start_array"):
                yield header
                header = {}
                yield from events.items()
            else:
                header[key[1]] = events.value(first)
        yield header


class _Events:
    """The parser is fed line by line, so that an error can say where it is."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name, self._line, self._held = file, name, 1, 0
        file.seek(len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0)
        self._found: list[Event] = ijson.sendable_list()
        self._waiting: deque[Event] = deque()
        # The other backends refuse half an emoji, which agents write where they cut a text.
        self._parser = ijson.get_backend("python").basic_parse_coro(self._found, use_float=True)

    def take(self) -> Event:
        while not self._waiting:
            if not (line := self._file.readline(_CHUNK)):
                raise EOFError
            self._held += len(line)
            if self._held > MAX_RECORD_BYTES:
                limit = f"the limit of {MAX_RECORD_BYTES // 10**6} MB"
                raise SpaceError("too_large", f"A value in {self._name} is over {limit}.")
            try:
                self._parser.send(line)
            except ijson.JSONError as error:
                raise self._invalid() from error
            self._line += line.endswith(b"\n")
            self._waiting += self._found
            self._found.clear()
        return self._waiting.popleft()

    def close(self) -> None:
        with suppress(ijson.JSONError):
            self._parser.close()

    def items(self) -> Iterator[object]:
        while (first := self.take())[0] != "end_array":
            yield self.value(first)

    def value(self, event: Event) -> object:
        builder, depth = ijson.ObjectBuilder(), 0
        while True:
            builder.event(*event)
            depth += event[0].startswith("start_") - event[0].startswith("end_")
            if not depth:
                self._held = 0
                return builder.value
            if depth > _DEEPEST:
                raise self._invalid()
            event = self.take()

    def _invalid(self) -> SpaceError:
        return SpaceError(
            "not_a_transcript", f"{self._name} is not valid JSON, on line {self._line}."
        )
