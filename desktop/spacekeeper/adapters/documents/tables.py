"""Rows of cells as a Markdown table."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from spacekeeper.base.text.lines import one_line, shorten

# Only what would be read as markup, as agents get this text too.
_MARKUP = re.compile(r"[\\|*`]|(?<!\w)_|\](?=\()")
_SEPARATORS = ",;\t|"
_ROWS_COMPARED = 20
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LONGEST_REPEATED, _MOST_MERGED = 200, 100


class Merged:
    """Cells that span several rows. Each of those rows gets their text, as it is found alone."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[int, str]] = {}

    def add(self, column: int, last_row: int, text: str) -> None:
        if re.search(r"\d", text) and not re.search(r"[^\W\d]{4}", text):
            text += " (merged)"  # Or an amount would be added up once for each row.
        if len(self._open) < _MOST_MERGED:
            self._open[column] = (last_row, shorten(text, _LONGEST_REPEATED))

    def reaching(self, row: int) -> dict[int, str]:
        """By column. Ask for the rows in order, each before its own cells are added."""
        self._open = {column: cell for column, cell in self._open.items() if cell[0] >= row}
        return {column: text for column, (_, text) in self._open.items()}


def raised(text: str) -> str:
    """Of a superscript, so that 10³ does not become 103."""
    return text.translate(_RAISED) if re.fullmatch(r"[-−+\d\s,.]+", text) else text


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

    if named := re.match(r"sep=([,;\t|])\n", text):  # A line for Excel, which does not show it.
        return islice(rows(named[1]), 1, None)
    return rows(max(_SEPARATORS, key=evenness))


def _cell(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"
