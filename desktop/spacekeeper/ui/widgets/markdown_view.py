"""Shows rendered Markdown, and reaches for nothing outside it."""

from math import ceil

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QImage, QResizeEvent, QTextOption, QWheelEvent
from PySide6.QtWidgets import QTextBrowser

from spacekeeper.ui.theme import current, font, px
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.markdown_html import style_element


class MarkdownView(QTextBrowser):
    """Loads no picture and opens no link: `link_clicked(target)` leaves that to the page."""

    link_clicked = Signal(str)

    def __init__(self, name: str = "Preview") -> None:
        self._tokens = current()
        self._body = ""
        super().__init__()
        self.setAccessibleName(name)
        self.setFont(font("prose"))
        self.setOpenLinks(False)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(px(24))
        self.link_target = label("", "meta", tone="text2")
        self.link_target.setProperty("linkTarget", True)
        self.link_target.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.link_target.setParent(self)
        self.link_target.hide()
        self.anchorClicked.connect(self._announce_click)
        self.highlighted.connect(self._show_target)

    def show_html(self, html: str) -> None:
        """Show what `render_markdown` returned."""
        self._body = html.split("</style>", 1)[-1]
        self.link_target.hide()
        self.setHtml(f"{style_element(current())}<body>{self._body}</body>")

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        # Given nothing, Qt would go on to read the file itself.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._tokens is not current():
            self._tokens = current()
            scrolled = self.verticalScrollBar().value()
            self.show_html(self._body)
            self.verticalScrollBar().setValue(scrolled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        spare = max(0, self.width() - px(680))
        if self.viewportMargins().right() != spare:
            self.setViewportMargins(0, 0, spare, 0)
        super().resizeEvent(event)

    def _announce_click(self, url: QUrl) -> None:
        self.link_clicked.emit(url.toString())

    def _show_target(self, url: QUrl) -> None:
        target = self.link_target
        address = bytes(url.toEncoded().data()).decode()
        target.setText(
            target.fontMetrics().elidedText(address, Qt.TextElideMode.ElideRight, self.width() - 24)
        )
        target.adjustSize()
        target.move(0, self.height() - target.height() - 4)
        # A citation's own words say where it leads.
        target.setVisible(not url.isEmpty() and url.scheme() != "cite")


class MarkdownText(MarkdownView):
    """As tall as its text, for a column that scrolls as a whole."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setAcceptDrops(False)
        self.setMinimumWidth(1)

    def show_html(self, html: str) -> None:
        super().show_html(html)
        # Tab stops only where there is something to open.
        has_links = "<a " in html
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if has_links else Qt.FocusPolicy.ClickFocus)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _fit(self) -> None:
        if self.document().textWidth() > 0:
            self.setFixedHeight(ceil(self.document().size().height()))
