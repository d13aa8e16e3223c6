"""The editor for Markdown source and code."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextBlockFormat,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QTextEdit

from spacekeeper.ui.theme import current, font, px
from spacekeeper.ui.widgets.highlighter import MarkdownHighlighter, code_highlighter
from spacekeeper.ui.widgets.markdown_keys import emphasised, new_line
from spacekeeper.ui.widgets.text_form import TextForm, qt_offset

HIGHLIGHT_LIMIT = 100_000
LARGEST_EDITED = 2 * 1024 * 1024
_SLICE_CHARACTERS = 8000
_SLICE_LINES, _SLICE_LINES_IN_COLOUR = 100, 25


class TextEditor(QTextEdit):
    """Gives back exactly the text it was given, but for what the person changed.

    A long text arrives in slices, read-only until `loaded`; `text()` is whole throughout.
    """

    edited = Signal()
    modified_changed = Signal(bool)
    loaded = Signal()

    def __init__(self, name: str = "Text", *, read_only: bool = False) -> None:
        self._tokens = current()
        self._highlighter: QSyntaxHighlighter | None = None
        super().__init__()
        self._form = TextForm("")
        self._position: int | None = None
        self._read_only, self._is_code, self._modified = read_only, False, False
        self._loader = QTimer(self, interval=0)
        self._loader.timeout.connect(self._load_slice)
        self.setAccessibleName(name)
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)  # A dropped file is for the window.
        self.document().setDocumentMargin(0)
        self.document().contentsChange.connect(self._note_change)
        self.document().modificationChanged.connect(self._note_modified)
        self.set_text("")

    def set_text(self, text: str, file_name: str = "") -> None:
        """Show `text`, unmodified. A `file_name` that is not Markdown's chooses code mode."""
        self._form, self._position, self._wanted_line = TextForm(text), 0, 0
        self._is_code = bool(file_name) and not file_name.lower().endswith((".md", ".markdown"))
        self._drop_highlighter()
        self.setUndoRedoEnabled(False)
        self.clear()
        self.setFont(font("code" if self._is_code else "prose"))
        self.setTabChangesFocus(not self._is_code)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" ") * 4)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._space_lines()
        if len(text) <= HIGHLIGHT_LIMIT:
            self._highlighter = (
                code_highlighter(self, file_name) if self._is_code else MarkdownHighlighter(self)
            )
        if self._highlighter:
            self._highlighter.setDocument(self.document())
            self._highlighter.rehighlight()
        self.setReadOnly(True)
        self._fit_margins()
        self._loader.start()
        self._load_slice()
        self._note_modified()

    def edit_into(self, text: str) -> bool:
        """Reach `text` by one edit that can be undone. False where that takes `set_text`."""
        old, new = self.document().toRawText().replace("\u2029", "\n"), TextForm(text).shown
        if self.is_loading() or len(text) > HIGHLIGHT_LIMIT or self._form.restore(new) != text:
            return False
        start = _shared_start(old, new)
        end = _shared_start(old[start:][::-1], new[start:][::-1])
        if len(new) - end - start > _SLICE_CHARACTERS:
            return False
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_offset(old, start))
        cursor.setPosition(qt_offset(old, len(old) - end), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(new[start : len(new) - end])
        return True

    def show_line(self, number: int) -> None:
        """Select the line of that number, from 1, once the text has arrived."""
        self._wanted_line = number if self.is_loading() else 0
        if not self.is_loading():
            last = self.document().blockCount()
            cursor = QTextCursor(self.document().findBlockByNumber(min(number, last) - 1))
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def text(self) -> str:
        if self.is_loading():
            return self._form.restore(self._form.shown)
        return self._form.restore(self.document().toRawText().replace("\u2029", "\n"))

    def is_loading(self) -> bool:
        return self._position is not None

    def is_modified(self) -> bool:
        return not self.is_loading() and self.document().isModified()

    def set_modified(self, modified: bool) -> None:
        """Pass False after saving; the undo history stays."""
        self.document().setModified(modified)

    def set_read_only(self, read_only: bool) -> None:
        """Unlike `setReadOnly`, this outlasts `set_text`."""
        self._read_only = read_only
        self.setReadOnly(read_only or self.is_loading())

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._is_for_window(event):
            event.ignore()
            return True
        if overriding and isinstance(event, QKeyEvent) and self._mark_for(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.isReadOnly():
            # Qt would write U+2028 for Shift+Enter, and reset the spacing on an empty line.
            is_plain = self._is_code or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (QTextCursor.insertBlock if is_plain else new_line)(self.textCursor())
            self.ensureCursorVisible()
        elif mark := self._mark_for(event):
            self.setTextCursor(emphasised(self.textCursor(), mark))
        else:
            super().keyPressEvent(event)

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self._form.unfold(self.textCursor().selectedText().replace("\u2029", "\n")))
        return data

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._tokens is not current():
            self._tokens = current()
            if self._highlighter:
                self._highlighter.rehighlight()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_margins()
        super().resizeEvent(event)

    def _fit_margins(self) -> None:
        spare = 0 if self._is_code else max(0, self.width() - px(680))
        if self.viewportMargins().right() != spare:
            self.setViewportMargins(0, 0, spare, 0)

    def _mark_for(self, event: QKeyEvent) -> str:
        marks = {QKeySequence.StandardKey.Bold: "**", QKeySequence.StandardKey.Italic: "_"}
        is_prose = not (self._is_code or self.isReadOnly())
        return next((mark for key, mark in marks.items() if is_prose and event.matches(key)), "")

    def _is_for_window(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Undo):
            return not self.document().isUndoAvailable()
        return (
            event.matches(QKeySequence.StandardKey.Redo) and not self.document().isRedoAvailable()
        )

    def _drop_highlighter(self) -> None:
        if self._highlighter:
            self._highlighter.setDocument(None)
            self._highlighter.deleteLater()
            self._highlighter = None

    def _space_lines(self) -> None:
        spacing = QTextBlockFormat()
        # Extra distance, unlike a fixed height, goes below the line and keeps the caret text-high.
        extra = px(20 if self._is_code else 24) - self.fontMetrics().height()
        spacing.setLineHeight(extra, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
        QTextCursor(self.document()).setBlockFormat(spacing)

    def _load_slice(self) -> None:
        text, start = self._form.shown, self._position or 0
        end = start
        for _ in range(_SLICE_LINES_IN_COLOUR if self._highlighter else _SLICE_LINES):
            end = text.find("\n", end) + 1 or len(text)
            if end == len(text) or end - start > _SLICE_CHARACTERS:
                break
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(text[start:end])
        self._position = end
        if start == 0:
            self.moveCursor(QTextCursor.MoveOperation.Start)
        if end == len(text):
            self._loader.stop()
            self.setUndoRedoEnabled(True)
            self.document().setModified(False)
            self.setReadOnly(self._read_only)
            self._position = None
            if self._wanted_line:
                self.show_line(self._wanted_line)
            self.loaded.emit()

    def _note_change(self, position: int, removed: int, added: int) -> None:
        if not self.is_loading() and (removed or added):
            self.edited.emit()

    def _note_modified(self) -> None:
        if self.is_modified() != self._modified:
            self._modified = self.is_modified()
            self.modified_changed.emit(self._modified)


def _shared_start(old: str, new: str) -> int:
    lengths = range(1, min(len(old), len(new)) + 1)
    return bisect_left(lengths, True, key=lambda length: old[:length] != new[:length])
