"""A stack that needs only as much room as what it is showing."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedWidget


class ShownStack(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.currentChanged.connect(self.updateGeometry)

    def minimumSizeHint(self) -> QSize:
        return shown.minimumSizeHint() if (shown := self.currentWidget()) else QSize()

    def sizeHint(self) -> QSize:
        return shown.sizeHint() if (shown := self.currentWidget()) else QSize()

    def hasHeightForWidth(self) -> bool:
        """Qt would otherwise wrap the text of every hidden page anew at each change of layout."""
        return False
