"""An Excel workbook as Markdown: a heading and a table for each sheet."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from functools import lru_cache
from math import isclose
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape

from spacekeeper.adapters.documents.package import Package, words_in
from spacekeeper.adapters.documents.tables import Merged, as_markdown
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line

# One cell in a far corner stands for billions of empty ones.
_MOST_CELLS = 5_000_000
# And one long text can be used by any number of cells.
_MOST_CHARACTERS = 50 * 1024 * 1024
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+):[A-Z]{1,3}(\d+)"')
# In a number's format: a currency, quoted or escaped text, what shows nothing, or one character.
_TOKEN = re.compile(
    r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\\(.)|\[[^\]]*\]|[_*].|((?i:general|e[+-])|.)'
)


def sheets_in(package: Package) -> Iterator[str]:
    """A formula gives its last result, or itself if no program has worked one out."""
    # It reports each style and extension that it passes over.
    warnings.filterwarnings("ignore", module="openpyxl")
    file = package.file()
    with (
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as results,
        closing(load_workbook(file, read_only=True, keep_links=False)) as formulas,
    ):
        room, size = _MOST_CELLS, 0
        for sheet, written in zip(results.worksheets, formulas.worksheets, strict=True):
            part = sheet._worksheet_path  # type: ignore[attr-defined]
            rows, width, merged, starts = [], 0, Merged(), _merges(package.parts[part])
            for number, (cells, typed) in enumerate(zip(_rows(sheet), _rows(written), strict=True)):
                if any(cell.value is not None for cell in typed):
                    row = {
                        n: _shown(*pair) for n, pair in enumerate(zip(cells, typed, strict=True))
                    }
                    row |= {
                        n: text for n, text in merged.reaching(number).items() if not row.get(n)
                    }
                    for column, last_row in starts.get(number, ()):
                        merged.add(column, last_row, row.get(column, ""))
                    rows.append([row.get(column, "") for column in range(max(row) + 1)])
                    width, size = max(width, len(rows[-1])), size + sum(map(len, row.values()))
                room -= len(cells)
                if min(room, _MOST_CELLS - width * len(rows)) < 0:
                    raise SpaceError("too_large", f"it has over {_MOST_CELLS:,} cells. Split it.")
                if size > _MOST_CHARACTERS:
                    raise SpaceError("too_large", "it unpacks to over 50 MB of text. Split it.")
            asides = (f"{line}\n" for line in _asides(package, part))
            if text := "\n".join(filter(None, [as_markdown(rows), *asides])):
                note = "" if sheet.sheet_state == "visible" else " (a hidden sheet)"
                yield f"## {one_line(sheet.title)}{note}\n\n{text}"


def _merges(sheet: bytes) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and last row of each, from 0. Streaming leaves them out."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for first, last in _MERGED.findall(sheet):
        row, column = coordinate_to_tuple(first.decode())
        if int(last) > row:
            starts.setdefault(row - 1, []).append((column - 1, int(last) - 1))
    return starts


def _asides(package: Package, sheet: str) -> Iterator[str]:
    yield from package.paragraphs(sheet, "drawing")
    said: dict[str | None, list[str]] = {}
    # A thread is also saved as a note, for older programs, inside a long notice.
    for kind in ("comments", "threadedComment"):
        found: dict[str | None, list[str]] = {}
        for part in package.related(sheet, kind):
            for comment in package.root(part).iterfind(".//*[@ref]"):
                found.setdefault(comment.get("ref"), []).append(words_in(comment))
        said |= found
    for cell, texts in said.items():
        yield from (f"Comment on {cell}: {one_line(unescape(text))}" for text in texts if text)


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Other programs often state them wrongly.
    yield from sheet.iter_rows()


def _shown(cell: Any, typed: Any) -> str:
    value = cell.value
    if value is None:
        # An empty text is a result too.
        is_unworked = isinstance(typed.value, str) and cell.data_type != "str"
        return str(typed.value) if is_unworked else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        value += timedelta(milliseconds=500)  # As a fraction of a day, 9:00 can be 8:59:59.999.
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(whole := round(value.total_seconds())), 60)
        return f"{'-' * (whole < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    return unescape(str(value))


def _number(value: float, style: str) -> str:
    """With the unit that only its format holds. It is never rounded to fit."""
    before, pattern, after = _read_format(style)
    if "%" in pattern:
        return f"{value * 100:.15g}%"
    if re.fullmatch("0+", pattern) and value == int(value):
        digits = str(abs(int(value))).zfill(len(pattern))
    else:
        places = len(found[1]) if (found := re.search(r"0\.(0+)", pattern)) else 0
        padded = f"{abs(value):.{places}f}"
        digits = padded if places and isclose(float(padded), abs(value)) else f"{abs(value):.15g}"
    return f"{'-' * (value < 0)}{before}{digits}{after}".strip()


@lru_cache(maxsize=256)
def _read_format(style: str) -> tuple[str, str, str]:
    """The text before the digits, their pattern, and the text after them."""
    texts, pattern = [""], ""
    for *quoted, bare in _TOKEN.findall(style):
        if bare == ";":
            break
        if bare and (bare in "0#?.,%/@" or len(bare) > 1):
            pattern += bare
            texts.append("")
        else:
            texts[-1] += "".join(quoted) + bare
    # A unit is false without the scaling, the condition or the text among the digits that it needs.
    if not pattern or pattern.endswith(",") or re.search(r"\[[<>=]", style):
        return "", "", ""
    if "".join(texts[1:-1]).strip():
        return "", pattern, ""
    before, after = (text if text.strip(" ()+-") else "" for text in (texts[0], texts[-1]))
    return before.lstrip(), pattern, after.rstrip()
