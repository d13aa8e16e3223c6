"""An Excel workbook as Markdown: a heading and a table for each sheet."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from math import isclose
from typing import IO, Any

from openpyxl import load_workbook

from spacekeeper.adapters.documents.tables import as_markdown
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line

# One cell in a far corner stands for billions of empty ones.
_MOST_CELLS = 5_000_000
_CURRENCY = re.compile(r"\[\$([^\]-]+)|([€£¥₹]|(?<!\[)\$)")
_LITERAL = re.compile(r'"[^"]*"|\\.')


def sheets_in(file: IO[bytes]) -> Iterator[str]:
    """A formula gives its last result, or itself if no program has worked one out."""
    # It reports each style and extension that it passes over.
    warnings.filterwarnings("ignore", module="openpyxl")
    with (
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as results,
        closing(load_workbook(file, read_only=True, keep_links=False)) as formulas,
    ):
        room = _MOST_CELLS
        for sheet, written in zip(results.worksheets, formulas.worksheets, strict=True):
            rows, width = [], 0
            for cells, typed in zip(_rows(sheet), _rows(written), strict=True):
                if any(cell.value is not None for cell in typed):
                    rows.append([_shown(*pair) for pair in zip(cells, typed, strict=True)])
                    width = max(width, len(cells))
                room -= len(cells)
                if min(room, _MOST_CELLS - width * len(rows)) < 0:
                    raise SpaceError("too_large", f"it has over {_MOST_CELLS:,} cells. Split it.")
            if table := as_markdown(rows):
                note = "" if sheet.sheet_state == "visible" else " (a hidden sheet)"
                yield f"## {one_line(sheet.title)}{note}\n\n{table}"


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
        return f"{value:%Y-%m-%d}" if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    return str(value)


def _number(value: float, style: str) -> str:
    """With the unit that only its format holds. It is never rounded to fit."""
    if "%" in _LITERAL.sub("", style):
        return f"{value * 100:.15g}%"
    if re.fullmatch("0+", style) and value == int(value):
        return str(int(value)).zfill(len(style))
    sign = _CURRENCY.search(style)
    places = len(found[1]) if (found := re.search(r"0\.(0+)", style)) else 0
    padded = f"{value:.{places}f}"
    digits = padded if places and isclose(float(padded), value) else f"{value:.15g}"
    return f"{sign[1] or sign[2] if sign else ''}{digits}"
