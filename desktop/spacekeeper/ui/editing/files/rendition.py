"""A document as people read it: rendered text, or a picture. Call it off the window's thread."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from spacekeeper.adapters.documents import formats, tables
from spacekeeper.base.text.front_matter import Document
from spacekeeper.ui import theme
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.markdown_html import PREVIEW_LIMIT, render_markdown
from spacekeeper.ui.widgets.markdown_links import FindLinks

_MARKDOWN = (".md", ".markdown")
_PAGE = re.compile(r"\[(Page \d+)\]")
_SIGNS = re.compile(r"[\\`*_\[\]#>|]")
_OF_A_RUN = ("agent", "state", "started", "thread", "folder")
_MOST_ROWS = 5000
_TABLE = re.compile(r'<table class="grid".*?</table>', re.S)
_CELL = re.compile(r"<(t[dh])>(.*?)</\1>")
_COLUMNS_THAT_FIT, _LONGEST_UNWRAPPED = 4, 40


def is_document(path: str) -> bool:
    """Whether it is of a kind that people read rendered, and do not edit as text."""
    return formats.suffix_of(path) in (*formats.CONVERTED, *formats.TABLES)


def rendered(path: str, text: str, links: FindLinks | None = None) -> str:
    """HTML for a `MarkdownView`. Empty for what reads best as it is, such as code."""
    suffix, facts = formats.suffix_of(path), list[tuple[str, str]]()
    if suffix in formats.TABLES:
        try:
            text = tables.as_markdown(islice(tables.rows_in(text), _MOST_ROWS))
        except csv.Error:
            return ""
    elif suffix == ".pdf":
        text = "".join(_flowing(text[: PREVIEW_LIMIT * 2])) + text[PREVIEW_LIMIT * 2 :]
    elif suffix == ".docx":  # As a list, its clauses would be numbered afresh.
        text = re.sub(r"(?m)^(\d+)([.)] )", r"\1\\\2", text)
    elif suffix in _MARKDOWN:
        document = Document.parse(text)
        is_run = path.startswith("runs/")
        pairs = (pair for pair in document.pairs() if not is_run or pair[0] in _OF_A_RUN)
        facts = [(k.capitalize(), wording.moment(v) if k == "started" else v) for k, v in pairs]
        text = f"# {document.get('name')}\n\n" * is_run + document.text
    elif suffix not in formats.CONVERTED:
        return ""
    return _TABLE.sub(_spread, render_markdown(text, theme.current(), facts, links=links))


def _spread(table: re.Match[str]) -> str:
    """A wide table scrolls sideways. Qt would squeeze it to a few letters a line."""

    def cell(found: re.Match[str]) -> str:
        is_long = len(found[2]) > _LONGEST_UNWRAPPED
        width = 'width="320"' if is_long else 'style="white-space: nowrap"'
        return f"<{found[1]} {width}>{found[2]}</{found[1]}>"

    return _CELL.sub(cell, table[0]) if table[0].count("<th>") > _COLUMNS_THAT_FIT else table[0]


def _flowing(text: str) -> Iterator[str]:
    """A PDF has lines, and no paragraphs. A line that stops short ends one."""
    lines = text.split("\n")
    full = sorted(map(len, lines))[len(lines) * 9 // 10] * 0.8
    for line in lines:
        if page := _PAGE.fullmatch(line):
            yield f"\n\n### {page[1]}\n\n"
        else:
            yield _SIGNS.sub(r"\\\g<0>", line.strip()) + (" " if len(line) >= full else "\n\n")
