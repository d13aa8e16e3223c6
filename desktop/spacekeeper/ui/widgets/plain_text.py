"""Output or a command, shown exactly, in a box that is as tall as it needs up to a limit."""

from PySide6.QtGui import QResizeEvent, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from spacekeeper.ui.theme import font
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.text_form import TextForm

_FRAME = 20


class GrowingText(QPlainTextEdit):
    def __init__(self, name: str, style: str, least_lines: int, most_lines: int) -> None:
        super().__init__()
        self._least, self._most = least_lines, most_lines
        self.setAccessibleName(name)
        self.setFont(font(style))
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def text(self) -> str:
        raw = self.document().toRawText()
        return raw.replace("\u2029", "\n").replace("\u2028", "\n")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        # This layout measures its document in lines.
        lines = min(max(int(self.document().size().height()), self._least), self._most)
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + _FRAME)


class PlainText(GrowingText):
    def __init__(self, name: str, text: str = "", most_lines: int = 12) -> None:
        super().__init__(name, "code", 1, most_lines)
        self.setReadOnly(True)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        self.setPlainText(TextForm(reveal(text.replace("\r\n", "\n").strip("\n"))).shown)
