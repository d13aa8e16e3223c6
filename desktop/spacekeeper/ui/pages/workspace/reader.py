"""A file that is only read: as it was when cited, or one that the app itself writes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QTextCursor, QTextFormat
from PySide6.QtWidgets import QStackedWidget, QTextEdit, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.recall.citations import Citation, CitedText
from spacekeeper.space import Space
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import color
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import Banner, BannerKind, EmptyState
from spacekeeper.ui.widgets.text_editor import LARGEST_EDITED, TextEditor


class FileReader(QWidget):
    def __init__(self, session: Session, show_today: Callable[[Citation], object]) -> None:
        super().__init__()
        self._session, self._reads, self._show_today = session, session.latest(self), show_today
        self.citation, self._time = Citation("", ""), ""
        self._cited: CitedText | None = None
        self.banner, self.text = Banner(), TextEditor("Cited text", read_only=True)
        self._today = self.banner.add_action("Open today’s file", self._want_today)
        self._views, self._nothing = QStackedWidget(), EmptyState("file", "")
        self._views.addWidget(self.text)
        self._views.addWidget(self._nothing)
        column(self.banner, (self._views, 1), margins=(24, 12, 12, 0), gap=12, on=self)
        self.setFocusProxy(self.text)
        self.text.loaded.connect(self._mark_lines)

    def show_file(self, citation: Citation, time: str) -> None:
        """With no `time`, as it is now."""
        self.citation, self._time, self._cited = citation, time, None
        self.banner.hide()
        self.text.set_text("")
        self.reload()

    def reload(self) -> None:
        read = partial(_read, self._session.space, self.citation, self._time)
        self._reads.run(read, self._show, self._show_error)

    def _show(self, cited: CitedText) -> None:
        old, self._cited = self._cited, cited
        self._today.setVisible(bool(self._time and cited.today))
        self.banner.show_message(*self._caption(cited))
        if cited.text is None or len(cited.text) > LARGEST_EDITED:
            why = "It is not UTF-8 text." if cited.text is None else "It is too large to show here."
            self._show_nothing(why)
        elif old is None or old.text != cited.text:
            self._views.setCurrentWidget(self.text)
            self.text.set_text(cited.text, self.citation.path)

    def _caption(self, cited: CitedText) -> tuple[str, BannerKind]:
        _, _, first, last = self.citation
        lines = f"Lines {first}–{last}, as" if last > first else f"Line {first}, as"
        if not self._time:
            return "This file is only read here.", "info"
        caption = f"{lines if first else 'As'} it was when cited {wording.ago(self._time)}."
        if cited.text is not None and first > len(cited.text.rstrip("\n").split("\n")):
            return f"{caption} The file had no such line.", "warn"
        if cited.has_changed:
            return f"{caption} It has {'changed' if cited.today else 'been removed'} since.", "warn"
        return caption, "info"

    def _show_error(self, error: SpaceError) -> None:
        self._cited = None
        self.banner.hide()
        self._show_nothing(error.message)

    def _show_nothing(self, why: str) -> None:
        self._nothing.set_content("file", "This file cannot be shown", why)
        self._views.setCurrentWidget(self._nothing)

    def _mark_lines(self) -> None:
        document, (_, _, first, last) = self.text.document(), self.citation
        marks = []
        if self._cited and 0 < first <= document.blockCount():
            start = document.findBlockByNumber(first - 1)
            end = document.findBlockByNumber(min(max(first, last), document.blockCount()) - 1)
            cursor = QTextCursor(end)
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
            self.text.setTextCursor(cursor)
            self.text.setTextCursor(QTextCursor(start))
            cursor.setPosition(start.position(), QTextCursor.MoveMode.KeepAnchor)
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = cursor
            mark.format.setBackground(color("selection"))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.text.setExtraSelections(marks)

    def _want_today(self) -> None:
        if cited := self._cited:
            # In a file that has changed, the number may point at anything.
            citation = Citation(self.citation.root, "") if cited.has_changed else self.citation
            self._show_today(citation._replace(path=cited.today))


def _read(space: Space, citation: Citation, time: str) -> CitedText:
    if time or citation.root:
        return space.citations.read(citation, time)
    holder, inside = space.holder_of(citation.path)
    return CitedText(holder.documents.read(inside).text, "", citation.path, has_changed=False)
