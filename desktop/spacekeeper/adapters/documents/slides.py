"""A PowerPoint deck as Markdown: each slide's title, text, tables, charts' figures and notes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from spacekeeper.adapters.documents.package import Package, words_in
from spacekeeper.adapters.documents.tables import Merged, as_markdown, raised
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line


def slides_in(package: Package) -> list[str]:
    slides, has_text = [], False
    deck = Presentation(package.file())
    # Asking for the slides gives their parts new names.
    stored = {link.target_part: link.target_partname[1:] for link in _links(deck)}
    for number, slide in enumerate(deck.slides, 1):
        _simplify(slide.element)
        title = slide.shapes.title
        name = one_line(title.text) if title is not None and title.has_text_frame else ""
        parts = list(_parts(shape for shape in slide.shapes if not name or shape != title))
        parts += _asides(package, stored[slide.part])
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            parts.append(f"Speaker’s notes: {one_line(notes.text)}")
        has_text |= bool(name or parts)
        hidden = " (hidden)" if slide.element.get("show") in ("0", "false") else ""
        slides.append("\n\n".join([f"## Slide {number}{hidden}{name and ': '}{name}", *parts]))
    if not has_text:
        raise SpaceError("no_text", "its slides are empty, or hold only pictures.")
    return slides


def _links(deck: Any) -> Iterator[Any]:
    return (link for link in deck.part.rels.values() if not link.is_external)


def _simplify(slide: Any) -> None:
    """The library passes over a shape with an equation in it, and over how text is set."""
    for either in slide.findall(".//{*}AlternateContent"):
        for shape in either.findall("{*}Choice/{*}sp"):
            either.addprevious(shape)
    for equation in slide.findall(".//{*}p/{*}m"):
        equation.addprevious(equation.getparent().add_r("[an equation]"))
    for run in slide.xpath(".//a:r[a:rPr/@baseline > 0]"):
        run.text = raised(run.text)


def _asides(package: Package, slide: str) -> Iterator[str]:
    if diagram := "\n".join(f"- {line}" for line in package.paragraphs(slide, "diagramData")):
        yield diagram
    for part in package.related(slide, "comments"):
        root = package.root(part)
        said = map(words_in, (*root.iterfind("{*}cm/{*}text"), *root.iterfind(".//{*}txBody")))
        yield from (f"Comment: {text}" for text in said if text)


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
        return as_markdown(_rows(shape.table))
    if getattr(shape, "has_chart", False):
        with suppress(ValueError, NotImplementedError):  # The library reads the usual kinds.
            return "\n".join([*_titles(shape.chart), *map(_figures, shape.chart.plots)])
    return ""


def _rows(table: Any) -> Iterator[list[str]]:
    merged = Merged()
    for number, row in enumerate(table.rows):
        above = merged.reaching(number)
        yield [above.get(column, cell.text) for column, cell in enumerate(row.cells)]
        for column, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                merged.add(column, number + cell.span_height - 1, cell.text)


def _titles(chart: Any) -> Iterator[str]:
    """Its own and its axes', which hold the units."""
    if said := "; ".join(filter(None, map(words_in, chart.element.iterfind(".//{*}title")))):
        yield f"{said}\n"


def _figures(plot: Any) -> str:
    columns = [["Chart", *map(str, plot.categories)]]
    for series in plot.series:
        columns.append([series.name, *("" if v is None else f"{v:.15g}" for v in series.values)])
    return as_markdown(zip_longest(*columns, fillvalue=""))
