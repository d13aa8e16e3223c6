"""One hunk in its box."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from spacekeeper.ui.theme import color, font, px
from spacekeeper.ui.widgets.diff_lines import DiffLines
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, KeyHint, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.paint import fill, outline


class HunkBox(QWidget):
    """A heading over `lines`. With `accepted` None it has no Accept `checkbox`."""

    decided = Signal(str, int, bool)

    def __init__(
        self, path: str, number: int, total: int, heading: str, accepted: bool | None
    ) -> None:
        super().__init__()
        self.path, self.number, self._is_current = path, number, False
        self.lines = DiffLines()
        self.checkbox = QCheckBox()
        self.checkbox.setFont(font("meta_strong"))
        self.checkbox.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.checkbox.setAccessibleName(f"Accept change {number + 1} of {total} in {path}")
        self._hint = KeyHint("Space")
        title = ElidedLabel(reveal(heading[:200]) or "Change", "strong")
        place = [label(f"{number + 1:,} of {total:,}", "meta")] if total > 1 else []
        head = row(title, *place, None, self._hint, self.checkbox, margins=(14, 0, 8, 1), gap=8)
        head.setFixedHeight(px(36))
        column(head, self.lines, margins=(1, 1, 1, 6), on=self)
        self._hint.hide()
        self.checkbox.setVisible(accepted is not None)
        self.checkbox.toggled.connect(self._decide)
        self.checkbox.setChecked(bool(accepted))
        self._decide(bool(accepted))

    def set_current(self, is_current: bool) -> None:
        self._is_current = is_current
        self._hint.setVisible(is_current and not self.checkbox.isHidden())
        self.update()

    def _decide(self, accepted: bool) -> None:
        self.checkbox.setText("Accepted" if accepted else "Accept")
        self.decided.emit(self.path, self.number, accepted)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setClipRect(QRect(0, 0, self.width(), px(36)))
            fill(painter, self.rect(), "raised", 8)
            painter.setClipping(False)
            painter.fillRect(0, px(36), self.width(), 1, color("line"))
            outline(painter, self.rect(), "accent" if self._is_current else "line", 8)
