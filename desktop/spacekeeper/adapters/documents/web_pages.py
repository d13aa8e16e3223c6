"""HTML as Markdown."""

import warnings

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from markdownify import MarkdownConverter

from spacekeeper.adapters.documents.tables import Merged, raised

_CELLS = ["td", "th"]


def markdown_of(html: str | bytes) -> str:
    warnings.filterwarnings("ignore", category=UnusualUsageWarning)
    page = BeautifulSoup(html, "html.parser")
    for unseen in page(["script", "style", "template", "svg", "img"]):
        unseen.decompose()
    for title in page("title"):
        title.name = "p"
    for small in page("sup"):
        if not small.find("a"):
            small.string = raised(small.get_text())
    for table in page("table"):
        _line_up(page, table)
    converter = _Converter(
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
    )
    return converter.convert_soup(page).strip()


class _Converter(MarkdownConverter):
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A bar in a cell, or a table in one, would push the rest of its row aside."""
        cell = " ".join(text.split()).replace("\\|", "|").replace("|", "\\|")
        return f" {cell}{' |' * _span(el, 'colspan')}"

    convert_th = convert_td


def _line_up(page: BeautifulSoup, table: Tag) -> None:
    """Rows lack the cells that reach down into them, so the others would slip to the left."""
    merged = Merged()
    groups = (table, *table(["thead", "tbody", "tfoot"], recursive=False))
    for number, row in enumerate(row for group in groups for row in group("tr", recursive=False)):
        above, column = merged.reaching(number), 0
        for cell in (*row(_CELLS, recursive=False), None):
            while column in above:
                filler = page.new_tag("td", string=above[column])
                cell.insert_before(filler) if cell else row.append(filler)
                column += 1
            if cell:
                width, last = _span(cell, "colspan"), number + _span(cell, "rowspan") - 1
                for step in range(width if last > number else 0):
                    merged.add(column + step, last, "" if step else cell.get_text(" "))
                column += width


def _span(cell: Tag, key: str) -> int:
    said = str(cell.get(key, ""))[:9]
    return min(max(int(said), 1), 1000) if said.isdecimal() else 1
