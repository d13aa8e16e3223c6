"""`knowledge/events.md` and `context.md`, in the line format of OpenRoutines."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from spacekeeper.base.text.codec import decode, decode_exactly, encode_exactly
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.list_fields import addition
from spacekeeper.base.text.lists import Outline, as_typed, hiding_nothing
from spacekeeper.records.tasks.task import day_in
from spacekeeper.records.team.smriti import gist

EVENT, CONTEXT = "event", "context"
PATHS = {EVENT: "knowledge/events.md", CONTEXT: "knowledge/context.md"}
LEDGERS = "knowledge/ledgers"
_HEADERS = {
    EVENT: "# Events\n\n```\n- YYYY-MM-DD who: what happened\n"
    "- YYYY-MM-DD who NO-OP: what was looked at, with nothing found\n```\n\n",
    CONTEXT: "# Context\n\n```\n- YYYY-MM-DD who: what may matter later, and its source\n```\n\n",
}
RUN = re.compile(r" ?\((runs/\S+\.md)\)")  # As a routine's event names its run.
_PARTS = re.compile(
    r"(?P<day>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{8})(?:T[\d:.]+Z?)?:? "
    r"(?:(?P<source>[^:]{1,90}?)(?P<idle> \(?NO[- ]?OP\)?)?: )?(?P<text>.*)",
    re.IGNORECASE,
)


class KnowledgeLine(NamedTuple):
    id: str
    kind: str
    day: str
    source: str
    text: str
    found_nothing: bool
    line: int
    last_line: int
    written: str  # As it stands in the file, on one line.

    @property
    def path(self) -> str:
        return PATHS[self.kind]

    def facts(self) -> dict[str, str | int | bool]:
        """As the command line and the tools give it."""
        return {
            "id": self.id,
            "kind": self.kind,
            "date": self.day,
            "source": self.source,
            "text": self.text,
            "no_op": self.found_nothing,
            "path": self.path,
            "line": self.line,
        }


@lru_cache(maxsize=4)
def parse(kind: str, content: bytes | None) -> tuple[KnowledgeLine, ...]:
    """Oldest first. An id comes of the line's words, so it outlasts changes to other lines."""
    entries, seen = [], Counter[str]()
    for first, last, written in items(content):
        parts = _PARTS.fullmatch(written)
        day, source, idle, text = parts.groups("") if parts else ("", "", "", written)
        key = f"{kind}-{zlib.crc32(written.encode()):08x}"
        seen[key] += 1
        key += f"-{seen[key]}" if seen[key] > 1 else ""
        place = (first, last, written)
        entries.append(
            KnowledgeLine(key, kind, day_in(day), source, as_typed(text), bool(idle), *place)
        )
    return tuple(entries)


def twin_of(content: bytes | None, text: str) -> KnowledgeLine | None:
    """The line of context that says the same, whoever noted it. An event can happen again."""
    wanted = gist(text)
    return next((entry for entry in parse(CONTEXT, content) if gist(entry.text) == wanted), None)


def items(content: bytes | None) -> Iterator[tuple[int, int, str]]:
    """Each list item outside samples and comments: its first and last line, and its words."""
    outline = Outline(decode(content))
    for block, item in outline.items():
        if words := one_line(" ".join([item.text, *outline.notes(block)])):
            yield block.start + 1, block.stop, words


def line_for(day: str, source: str, text: str, *, found_nothing: bool = False) -> str:
    who = source and f"{one_line(source.replace(':', ' '))}{' NO-OP' if found_nothing else ''}:"
    return hiding_nothing(" ".join(filter(None, ("-", day, who, one_line(text)))))


def with_line(kind: str, content: bytes | None, line: str) -> bytes:
    return (content or b"") + addition(content, _HEADERS[kind], line)


def rewritten(content: bytes, lines: Mapping[KnowledgeLine, str | None]) -> bytes:
    """Each entry gives way to its new line, or to none. Every other byte stays."""
    outline, edits = Outline(decode_exactly(content)), []
    by_line = {entry.line: line for entry, line in lines.items()}
    for block, item in outline.items():
        if block.start + 1 in by_line:
            line = by_line[block.start + 1]
            new = [] if line is None else [item.indent + line + item.remark]
            edits.append((block.start, block.stop, new + outline.comments(block)))
    return encode_exactly(outline.edited(*edits))
