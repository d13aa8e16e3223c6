"""Rows of cells as a Markdown table."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from spacekeeper.base.text.lines import one_line

# Only what would be read as markup, as agents get this text too.
_MARKUP = re.compile(r"[\\|*`]|(?<!\w)_|\](?=\()")
_SEPARATORS = ",;\t"
_ROWS_COMPARED = 20


def as_markdown(rows: Iterable[Sequence[str]]) -> str:
    """Empty rows and columns are left out. Titles above the columns' names stand before it."""
    cells = [{n: _cell(text) for n, text in enumerate(row) if text.strip()} for row in rows]
    cells = [row for row in cells if row]
    first = next((n for n, row in enumerate(cells) if len(row) > 1), 0)
    titles = "".join(f"{text}\n\n" for row in cells[:first] for text in row.values())
    columns = sorted({column for row in cells[first:] for column in row})
    lines = [_line(row.get(column, "") for column in columns) for row in cells[first:]]
    return titles + "".join([lines[0], _line("---" for _ in columns), *lines[1:]]) if lines else ""


def rows_in(text: str) -> Iterator[list[str]]:
    """Of a CSV file, with whichever separator gives it the most even columns."""

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text), delimiter=separator)

    def evenness(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in islice(rows(separator), _ROWS_COMPARED) if len(row) > 1]
        return max(((widths.count(width), width) for width in widths), default=(0, 0))

    return rows(max(_SEPARATORS, key=evenness))


def _cell(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"
