"""Lays out and paints the lines of a hunk."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, zip_longest

from PySide6.QtCore import QPointF, QRect, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QSizePolicy, QWidget

from spacekeeper.base.text.diff import DiffLine
from spacekeeper.ui.theme import color, font, px
from spacekeeper.ui.widgets.invisible import INVISIBLE, reveal
from spacekeeper.ui.widgets.paint import CENTRE, RIGHT, draw_text
from spacekeeper.ui.widgets.text_form import qt_offset

# One cell inline, two side by side; None is the gap opposite an unpaired line.
DiffRow = tuple[DiffLine | None, ...]

_PIECE = 1000
_GUTTER = 64
_INVISIBLE_RUN = re.compile(f"(?:{INVISIBLE.pattern})+")
_SIGNS = {"added": "+", "removed": "−", "context": ""}


def diff_rows(lines: Sequence[DiffLine], split: bool) -> Iterator[DiffRow]:
    """The rows that show `lines`. A very long line takes several, so that each is cheap."""
    if not split:
        yield from ((piece,) for line in lines for piece in _pieces(line))
        return
    for unchanged, group in groupby(lines, lambda line: line.kind == "context"):
        run = list(group)
        left = run if unchanged else [line for line in run if line.kind == "removed"]
        right = run if unchanged else [line for line in run if line.kind == "added"]
        for old, new in zip_longest(left, right):
            yield from zip_longest(_pieces(old) if old else (), _pieces(new) if new else ())


def _pieces(line: DiffLine) -> Iterator[DiffLine]:
    for start in range(0, len(line.text) or 1, _PIECE):
        end = start + _PIECE
        words = (
            (max(a, start) - start, min(b, end) - start)
            for a, b in line.words
            if a < end and b > start
        )
        piece = line._replace(
            text=line.text[start:end],
            words=tuple(words),
            ending_changed=line.ending_changed and end >= len(line.text),
        )
        yield piece._replace(old_number=None, new_number=None) if start else piece


def shown_text(line: DiffLine) -> str:
    is_news = line.ending_changed and line.ending == "\r\n"
    return reveal(line.text) + ("  (with a Windows line end)" if is_news else "")


def _lay_out(line: DiffLine, width: int) -> QTextLayout:
    layout = QTextLayout(shown_text(line), font("code"))
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTabStopDistance(px(31))
    layout.setTextOption(option)
    layout.setFormats(_marks(line))
    layout.beginLayout()
    while (part := layout.createLine()).isValid():
        part.setLineWidth(max(px(40), width - px(_GUTTER) - 12))
        part.setPosition(QPointF(0, part.lineNumber() * px(20) + (px(24) - part.height()) / 2))
    layout.endLayout()
    return layout


def _marks(line: DiffLine) -> list[QTextLayout.FormatRange]:
    spans = [(span, f"{line.kind}_word", "text") for span in line.words]
    spans += [(found.span(), "warn_ground", "warn") for found in _INVISIBLE_RUN.finditer(line.text)]
    if not spans:
        return []
    shown = [*line.text]
    for found in INVISIBLE.finditer(line.text):
        shown[found.start()] = reveal(found[0])
    offsets = list(accumulate((qt_offset(part, len(part)) for part in shown), initial=0))
    marks = []
    for span, ground, ink in spans:
        start, end = offsets[span[0]], offsets[span[1]]
        look = QTextCharFormat()
        look.setBackground(color(ground))
        look.setForeground(color(ink))
        mark = QTextLayout.FormatRange()
        mark.start, mark.length, mark.format = start, end - start, look
        marks.append(mark)
    return marks


class DiffLines(QWidget):
    """Wrapped, numbered lines. Only the rows that show are painted."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[DiffRow] = []
        self._heights: dict[int, list[int]] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def extend(self, rows: list[DiffRow]) -> None:
        self.rows += rows
        lines = (line for row in self.rows[:200] for line in row if line)
        self.setAccessibleName("\n".join(f"{line.kind}: {shown_text(line)}" for line in lines))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(px(400), len(self.rows) * px(24))

    def heightForWidth(self, width: int) -> int:
        return sum(self._row_heights(width))

    def _row_heights(self, width: int) -> list[int]:
        if width not in self._heights and len(self._heights) > 3:
            self._heights.clear()
        heights = self._heights.setdefault(width, [])
        for row in self.rows[len(heights) :]:
            count = max(_lay_out(line, width // len(row)).lineCount() for line in row if line)
            heights.append(px(24) + (count - 1) * px(20))
        return heights

    def paintEvent(self, event: QPaintEvent) -> None:
        top, dirty = 0, event.rect()
        with QPainter(self) as painter:
            for row, height in zip(self.rows, self._row_heights(self.width()), strict=True):
                if top + height > dirty.top() and top <= dirty.bottom():
                    _paint_row(painter, QRect(0, top, self.width(), height), row)
                top += height


def _paint_row(painter: QPainter, rect: QRect, row: DiffRow) -> None:
    width = rect.width() // len(row)
    for side, line in enumerate(row):
        cell = QRect(side * width, rect.top(), width + side, rect.height())
        if line is None:
            painter.fillRect(cell, color("raised"))
        else:
            _paint_line(painter, cell, line, is_old_side=len(row) == 2 and side == 0, width=width)
        if side:
            painter.fillRect(cell.left(), cell.top(), 1, cell.height(), color("line"))


def _paint_line(
    painter: QPainter, cell: QRect, line: DiffLine, *, is_old_side: bool, width: int
) -> None:
    changed = line.kind != "context"
    number = line.old_number if is_old_side else line.new_number
    if changed:
        painter.fillRect(cell, color(f"{line.kind}_line"))
        sign = QRect(cell.left() + px(42), cell.top(), px(14), px(24))
        draw_text(painter, sign, _SIGNS[line.kind], "code", line.kind, CENTRE)
    draw_text(
        painter,
        QRect(cell.left(), cell.top(), px(36), px(24)),
        str(number or ""),
        "path",
        "text3",
        RIGHT,
    )
    painter.setPen(color("text" if changed else "text3"))
    _lay_out(line, width).draw(painter, QPointF(cell.left() + px(_GUTTER), cell.top()))
