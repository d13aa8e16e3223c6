"""Drawing steps that the painted widgets share. Colours are named by token."""

from functools import lru_cache
from math import ceil

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen, QTextLayout, QTextOption

from spacekeeper.ui.theme import color, font, px

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def fill(painter: QPainter, rect: QRect, token: str, radius: float = 6) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color(token))
    painter.drawRoundedRect(rect, radius, radius)


def outline(painter: QPainter, rect: QRect, token: str, radius: float = 6, width: int = 1) -> None:
    half = width / 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(color(token), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inside = QRectF(rect).adjusted(half, half, -half, -half)
    painter.drawRoundedRect(inside, radius - half, radius - half)


def focus_ring(painter: QPainter, rect: QRect, radius: float = 6) -> None:
    outline(painter, rect, "accent", radius, 2)


@lru_cache(maxsize=2048)
def text_width(text: str, style: str) -> int:
    return ceil(QFontMetricsF(font(style)).horizontalAdvance(text))


def draw_text(
    painter: QPainter,
    rect: QRect,
    text: str,
    style: str,
    token: str,
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """One line, elided to fit."""
    painter.setFont(font(style))
    painter.setPen(color(token))
    # No more characters fit than there are pixels, and shaping the rest would be slow.
    line = text[: max(0, rect.width())].replace("\n", " ")
    painter.drawText(rect, align | Qt.TextFlag.TextSingleLine, _elided(line, style, rect.width()))


@lru_cache(maxsize=2048)
def _elided(line: str, style: str, width: int) -> str:
    return QFontMetricsF(font(style)).elidedText(line, Qt.TextElideMode.ElideRight, width + 1)


def slot(rect: QRect, left: int, width: int, height: int | None = None) -> QRect:
    """A box at `left`, centred in the height of `rect`; square unless given a height."""
    height = width if height is None else height
    return QRect(left, rect.top() + (rect.height() - height) // 2, width, height)


def chip_width(keys: str) -> int:
    return max(px(18), text_width(keys, "small") + 10)


def draw_chip(
    painter: QPainter, rect: QRect, keys: str, ground: str = "hover", ink: str = "text3"
) -> None:
    """A key hint at the right edge of `rect`."""
    width = chip_width(keys)
    chip = slot(rect, rect.right() + 1 - width, width, px(18))
    fill(painter, chip, ground, 4)
    draw_text(painter, chip, keys, "small", ink, CENTRE)


def two_lines(text: str, width: int, style: str = "body") -> tuple[str, str]:
    """The first line, and all the rest."""
    layout, option = QTextLayout(text, font(style)), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    line = layout.createLine()
    line.setLineWidth(width)
    end = line.textLength() * 2
    layout.endLayout()
    units = text.encode("utf-16-le", "replace")
    return units[:end].decode("utf-16-le").rstrip(), units[end:].decode("utf-16-le")
