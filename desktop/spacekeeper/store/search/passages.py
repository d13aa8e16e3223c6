"""Cutting a document into passages that can be searched and quoted on their own."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from spacekeeper.base.text.lists import fenced, item_on

_FULL, _LONGEST = 500, 1000
_HEADING = re.compile(r"#{1,6}[ \t]+(\S.*)")
_TABLE_RULE = re.compile(r"\| ?:?---")
_LONGEST_HEADING = 300


class Cut(NamedTuple):
    first: int
    last: int
    heading: str
    text: str


def prose(text: str, pages: Collection[int] = (), *, by_item: bool = False) -> Iterator[Cut]:
    """Whole paragraphs, never across a heading or a page. `pages` are the lines that mark one."""
    heading, marks, held = "", set(pages), _Held()
    before = columns = ""
    for number, (line, is_sample) in enumerate(fenced(text.split("\n")), 1):
        title = None if is_sample else _HEADING.match(line)
        if title or number in marks:
            yield from held.cuts(heading)
            heading = title[1].rstrip("# ")[:_LONGEST_HEADING] if title else heading
            continue
        item = None if is_sample else item_on(line)
        is_item = item is not None and not item.indent
        is_break = (is_item and by_item) or (held.size > _FULL and (is_item or not line.strip()))
        columns = before if _TABLE_RULE.match(line) else columns if line.startswith("|") else ""
        if is_break or held.size + len(line) > _LONGEST:
            yield from held.cuts(heading)
            held.columns = columns[:_LONGEST_HEADING]
        held.add(number, before := line)
    yield from held.cuts(heading)


def table(text: str) -> Iterator[Cut]:
    """Each record of a CSV file, under the line that names its columns."""
    heading, held, is_quoted = "", _Held(), False
    for number, line in enumerate(text.split("\n"), 1):
        held.add(number, line)
        is_quoted ^= line.count('"') % 2 == 1
        if not is_quoted or held.size > _LONGEST:
            is_quoted = False
            yield from held.cuts(heading)
            # A title above the columns has no separators but trailing ones.
            if not heading and re.search(r"[,;\t][^,;\t]", line):
                heading = line[:_LONGEST_HEADING]
    yield from held.cuts(heading)


class _Held:
    def __init__(self) -> None:
        self.size = 0
        self.columns = ""  # Their names, if it begins in the middle of a table.
        self._lines: list[str] = []
        self._first = 0

    def add(self, number: int, line: str) -> None:
        if self._lines or line.strip():
            self._first = self._first if self._lines else number
            self._lines.append(line)
            self.size += len(line) + 1

    def cuts(self, heading: str) -> Iterator[Cut]:
        text, self._lines, self.size = "\n".join(self._lines).rstrip(), [], 0
        heading, self.columns = " ".join(filter(None, (heading, self.columns))), ""
        first, last, start = self._first, self._first + text.count("\n"), 0
        # Only one line alone can be longer than a passage.
        while start < len(text):
            end = start + _LONGEST
            if end < len(text):
                gaps = (text.rfind(gap, start + _FULL, end) + 1 for gap in (". ", " "))
                end = next(filter(None, gaps), end)
            yield Cut(first, last, heading, text[start:end].strip())
            start = end
