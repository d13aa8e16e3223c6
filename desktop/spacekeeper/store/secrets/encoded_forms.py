"""Finds a known value in text, however it was encoded on the way."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache

from spacekeeper.store.secrets.matches import pattern

# Any shorter, and an encoded form would turn up by chance.
SHORTEST_BASE64 = 7
_STRIDE = 100_000
_JSON_ESCAPES = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))


def occurrences(text: str, value: str) -> Iterator[tuple[int, int]]:
    if not value:
        return
    yield from _verbatim(text, value)
    for core in _base64_cores(value):
        for start, end in _verbatim(text, core):
            # The characters at either edge hold some of the value's bits too.
            lead = pattern(r"[\w+/-]").fullmatch(text[start - 1 : start])
            tail = pattern(r"[\w+/-]?={0,2}").match(text, end)
            yield start - bool(lead), tail.end() if tail else end
    if "%" in text or "\\" in text or ("+" in text and " " in value):
        for start in range(0, len(text), _STRIDE):
            for match in _escaped(value).finditer(text, start, start + _STRIDE + 12 * len(value)):
                yield match.span()


def _verbatim(text: str, value: str) -> Iterator[tuple[int, int]]:
    start = text.find(value)
    while start >= 0:
        yield start, start + len(value)
        start = text.find(value, start + len(value))


@lru_cache(maxsize=256)
def _base64_cores(value: str) -> frozenset[str]:
    """For each of the three alignments, the characters that depend on the value alone."""
    data = value.encode("utf-8", "surrogatepass")
    cores = set()
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + data).decode()
        core = encoded[(shift * 8 + 5) // 6 : (shift + len(data)) * 8 // 6]
        cores.add(core)
        cores.add(core.replace("+", "-").replace("/", "_"))
        cores.add(core.replace("+", "%2B").replace("/", "%2F"))
    return frozenset(core for core in cores if len(core) >= SHORTEST_BASE64)


@lru_cache(maxsize=256)
def _escaped(value: str) -> re.Pattern[str]:
    """Each character as itself, percent-encoded or JSON-escaped: encoders differ on which."""
    return re.compile("".join(f"(?:{'|'.join(_spellings(character))})" for character in value))


def _spellings(character: str) -> Iterator[str]:
    percent = "".join(f"%{byte:02x}" for byte in character.encode("utf-8", "surrogatepass"))
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    yield f"(?i:{percent})"
    yield "".join(rf"\\u(?i:{unit})" for unit in units)
    if character in _JSON_ESCAPES:
        yield re.escape("\\" + _JSON_ESCAPES[character])
    if character == " ":
        yield r"\+"
    yield re.escape(character)
