"""A PowerPoint deck as Markdown: each slide's title, text, tables, charts' figures and notes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import IO, Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from spacekeeper.adapters.documents.tables import as_markdown
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line


def slides_in(file: IO[bytes]) -> list[str]:
    slides, has_text = [], False
    for number, slide in enumerate(Presentation(file).slides, 1):
        title = slide.shapes.title
        name = one_line(title.text) if title is not None else ""
        parts = list(_parts(shape for shape in slide.shapes if shape != title))
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            parts.append(f"Speaker’s notes: {one_line(notes.text)}")
        has_text |= bool(name or parts)
        slides.append("\n\n".join([f"## Slide {number}{name and ': '}{name}", *parts]))
    if not has_text:
        raise SpaceError("no_text", "its slides hold only pictures.")
    return slides


def _parts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _parts(shape.shapes)
        elif text := _text(shape).rstrip():
            yield text


def _text(shape: Any) -> str:
    if shape.has_text_frame:
        said = [(p.level, one_line(p.text)) for p in shape.text_frame.paragraphs if p.text.strip()]
        listed = "\n".join(f"{'  ' * level}- {line}" for level, line in said)
        return said[0][1] if len(said) == 1 else listed
    if getattr(shape, "has_table", False):
        return as_markdown([cell.text for cell in row.cells] for row in shape.table.rows)
    if getattr(shape, "has_chart", False):
        with suppress(ValueError, NotImplementedError):  # The library reads the usual kinds.
            return "\n".join(map(_figures, shape.chart.plots))
    return ""


def _figures(plot: Any) -> str:
    columns = [["Chart", *map(str, plot.categories)]]
    for series in plot.series:
        columns.append([series.name, *("" if v is None else f"{v:.15g}" for v in series.values)])
    return as_markdown(zip_longest(*columns, fillvalue=""))
