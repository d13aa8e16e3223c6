"""A small chart of repeats by week."""

from collections.abc import Mapping
from datetime import date

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.paint import CENTRE, RIGHT, draw_text, fill


class WeekChart(QWidget):
    def __init__(self, weeks: Mapping[date, int]) -> None:
        super().__init__()
        self._weeks = weeks
        self.setFixedHeight(px(112))
        self.setAccessibleName("Repeats by week: " + ", ".join(map(str, weeks.values())))

    def paintEvent(self, event: QPaintEvent) -> None:
        line, area = px(18), self.rect().adjusted(16, 8, -16, -8)
        width, most = area.width() // len(self._weeks), max(*self._weeks.values(), 1)
        floor = area.bottom() - line
        with QPainter(self) as painter:
            for place, count in enumerate(self._weeks.values()):
                height = max(2, count * (area.height() - 2 * line) // most)
                bar = QRect(area.left() + place * width + 4, floor - height, width - 8, height)
                fill(painter, bar, "accent_fill" if count else "line", min(3, height / 2))
                above = QRect(bar.left(), bar.top() - line, bar.width(), line)
                draw_text(painter, above, str(count or ""), "small", "text2", CENTRE)
            foot, first = (
                QRect(area.left() + 4, floor + 2, area.width() - 12, line),
                min(self._weeks),
            )
            draw_text(
                painter, foot, f"Repeats by week, from {first.day} {first:%B}", "meta", "text3"
            )
            draw_text(painter, foot, "This week", "meta", "text3", RIGHT)
