"""The viewer: a share, a run or an agent's file, rendered, and any file as it was when cited."""

import posixpath
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QStackedWidget, QTextBrowser, QTextEdit, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import text_or_none
from spacekeeper.context.recall.citations import Citation, CitedText
from spacekeeper.records.shares.shelf import is_share
from spacekeeper.space import Space
from spacekeeper.store.core.kinds import May, kind_of
from spacekeeper.ui.editing.files.loader import picture_in
from spacekeeper.ui.editing.files.picture import Picture
from spacekeeper.ui.editing.files.rendition import is_document, rendered
from spacekeeper.ui.pages.workspace.handing_out import HandingOut, Original
from spacekeeper.ui.parts.links import citation_links, follow, open_link
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import color
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.markdown_view import MarkdownView
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.notices import Banner, BannerKind, EmptyState
from spacekeeper.ui.widgets.text_editor import LARGEST_EDITED, TextEditor


class _Read(NamedTuple):
    cited: CitedText
    original: Original
    html: str
    picture: QImage
    can_edit: bool


class _Rendered(MarkdownView):
    def resizeEvent(self, event: QResizeEvent) -> None:
        # Prose keeps to a column, and a table may need the whole width.
        if self.document().rootFrame().childFrames():
            self.setViewportMargins(0, 0, 0, 0)
            QTextBrowser.resizeEvent(self, event)
        else:
            super().resizeEvent(event)


class FileReader(QWidget):
    def __init__(self, session: Session, show_today: Callable[[Citation], object]) -> None:
        """`show_today` opens a file for editing if it is given a line."""
        super().__init__()
        self._session, self._reads, self._show_today = session, session.latest(self), show_today
        self.citation, self._time = Citation("", ""), ""
        self._read: _Read | None = None
        self.banner, self.text = Banner(), TextEditor("Cited text", read_only=True)
        self._today = self.banner.add_action("Open today’s file", self._want_today)
        self._views, self._nothing = QStackedWidget(), EmptyState("file", "")
        self.rendered, self._picture = _Rendered("Document"), Picture()
        for view in (self.text, self.rendered, self._picture, self._nothing):
            self._views.addWidget(view)
        self.mode, self._name = SegmentedControl(["Read", "Text"]), ElidedLabel("", "strong")
        self._edit, self._out = Button("Edit", "quiet", run=self._want_editor), HandingOut(session)
        bar = row((self._name, 1), self.mode, self._edit, self._out, gap=4)
        column(bar, self.banner, (self._views, 1), margins=(24, 8, 12, 0), gap=12, on=self)
        self.setFocusProxy(self._views)
        self.text.loaded.connect(self._mark_lines)
        self.mode.changed.connect(self._show_view)
        self.rendered.link_clicked.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    @property
    def shown(self) -> QWidget:
        return self._views.currentWidget() or self.text

    def show_file(self, citation: Citation, time: str) -> None:
        """With no `time`, as it is now. Lines that are cited can only be marked in its text."""
        self.citation, self._time, self._read = citation, time, None
        self._name.setText(reveal(posixpath.basename(citation.path)))
        self.mode.set_current(bool(citation.first))
        self._show_error(None)
        self.reload()

    def reload(self) -> None:
        read = partial(_read, self._session.space, self.citation, self._time, self._read)
        self._reads.run(read, self._show, self._show_error)

    def _show(self, read: _Read) -> None:
        old, self._read, cited = self._read, read, read.cited
        self._today.setVisible(bool(self._time and cited.today))
        self.banner.show_message(*self._caption(cited))
        self.banner.setVisible(bool(self._time and (self.citation.first or cited.has_changed)))
        self._out.show_original(read.original)
        self._edit.setVisible(read.can_edit)
        self.mode.setVisible(bool(read.html))
        if old is None or old.original.data != read.original.data:
            is_shown = cited.text is not None and len(cited.text) <= LARGEST_EDITED
            self.text.set_text(cited.text if cited.text and is_shown else "", self.citation.path)
            self.rendered.show_html(read.html)
            self._picture.show_image(read.picture, self._name.text())
        self._show_view()

    def _show_view(self) -> None:
        if (read := self._read) is None:
            return
        if not read.picture.isNull():
            self._views.setCurrentWidget(self._picture)
        elif read.html and not self.mode.current():
            self._views.setCurrentWidget(self.rendered)
        elif read.cited.text is None:
            self._show_nothing("It has no text that can be read here.")
        elif len(read.cited.text) > LARGEST_EDITED:
            self._show_nothing("It is too large to show here.")
        else:
            self._views.setCurrentWidget(self.text)

    def _caption(self, cited: CitedText) -> tuple[str, BannerKind]:
        _, _, first, last = self.citation
        lines = f"Lines {first}–{last}, as" if last > first else f"Line {first}, as"
        caption = f"{lines if first else 'As'} it was when cited {wording.ago(self._time)}."
        if cited.text is not None and first > len(cited.text.rstrip("\n").split("\n")):
            return f"{caption} The file had no such line.", "warn"
        if cited.has_changed:
            return f"{caption} It has {'changed' if cited.today else 'been removed'} since.", "warn"
        return caption, "info"

    def _show_error(self, error: SpaceError | None) -> None:
        """With none, it only clears the last file away."""
        self._read = None
        for part in (self.banner, self.mode, self._edit, self._out):
            part.hide()
        self.text.set_text("")
        self._views.setCurrentWidget(self.text)
        if error:
            self._show_nothing(error.message)

    def _show_nothing(self, why: str) -> None:
        self._nothing.set_content("file", "This file cannot be shown", why)
        self._views.setCurrentWidget(self._nothing)

    def _mark_lines(self) -> None:
        document, (_, _, first, last) = self.text.document(), self.citation
        marks = []
        if self._read and 0 < first <= document.blockCount():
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
        if self._read:
            cited = self._read.cited
            # In a file that has changed, the number may point at anything.
            citation = Citation(self.citation.root, "") if cited.has_changed else self.citation
            self._show_today(citation._replace(path=cited.today))

    def _want_editor(self) -> None:
        if self._read:
            self._show_today(Citation(self.citation.root, self._read.cited.today, 1, 1))

    def _follow(self, target: str) -> None:
        beside = follow(target, self.citation.path) if QUrl(target).isRelative() else None
        open_link(self._session, beside or target, "")


def _read(space: Space, citation: Citation, time: str, known: _Read | None) -> _Read:
    """What is `known` is not converted again."""
    holder, inside = space.holder_of(posixpath.join(citation.root, citation.path))
    cited = space.citations.read(citation, time) if time else None
    today = cited.today if cited else inside
    if cited and cited.has_changed:
        data = holder.documents.read(inside, at=cited.saved).data
    else:
        data = holder.documents.read(today).data
    is_current = not (cited and cited.has_changed)
    original = Original(inside, data, holder.path / today if today else None, is_current)
    if known and known.original == original:
        return known
    text = cited.text if cited else text_or_none(data)
    if is_document(inside) or text is None:
        with suppress(SpaceError):
            text = holder.shares.text_of(inside, data)
    cited = (cited or CitedText(None, "", citation.path, has_changed=False))._replace(text=text)
    html = rendered(inside, text, citation_links(space)) if text else ""
    is_editable = is_current and is_edited(inside) and text_or_none(data) is not None
    return _Read(cited, original, html, picture_in(data), is_editable)


def is_edited(path: str) -> bool:
    """Whether a person may change it as a file. A share changes by a new version."""
    kind = kind_of(path)
    return not (kind.person is May.NOT or kind.not_as_file or is_share(path))
