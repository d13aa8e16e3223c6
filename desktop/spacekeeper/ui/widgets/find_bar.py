"""Find and replace for a text editor."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.text_editor import TextEditor


class FindBar(QWidget):
    """Hidden until `open`. Enter finds the next match, Shift+Enter the last, Esc closes.

    Case is ignored unless the query has a capital.
    """

    def __init__(self, editor: TextEditor) -> None:
        super().__init__()
        self._editor = editor
        self.query, self.replacement = (line_field(name, name) for name in ("Find", "Replace with"))
        self.status = label("", "meta")
        buttons = (
            IconButton("chevron-up", "Previous match", size=24, run=self.find_previous),
            IconButton("chevron-down", "Next match", size=24, run=self.find_next),
            Button("Replace", "quiet", run=self.replace),
            Button("All", "quiet", run=self.replace_all),
            IconButton("x", "Close", size=24, run=self.dismiss),
        )
        fields = ((self.query, 1), (self.replacement, 1))
        row(*fields, self.status, *buttons, margins=(0, 8, 0, 8), gap=4, on=self)
        self.query.textEdited.connect(self._find_in_place)
        self.hide()

    def open(self) -> None:
        selected = self._editor.textCursor().selectedText()
        if selected and "\u2029" not in selected:
            self.query.setText(selected)
        self.show()
        self.query.selectAll()
        self.query.setFocus()

    def dismiss(self) -> None:
        self._editor.setFocus()
        self.hide()

    def find_next(self) -> None:
        self._find(self._editor.textCursor().selectionEnd())

    def find_previous(self) -> None:
        self._find(self._editor.textCursor().selectionStart(), backward=True)

    def replace(self) -> None:
        cursor = self._editor.textCursor()
        match = self._match(cursor.selectionStart())
        if not match.isNull() and not self._editor.isReadOnly() and _span(match) == _span(cursor):
            cursor.insertText(self.replacement.text())
        self.find_next()

    def replace_all(self) -> None:
        if self._editor.isReadOnly():
            return
        count, cursor = 0, QTextCursor(self._editor.document())
        cursor.beginEditBlock()
        while not (match := self._match(cursor.position())).isNull():
            match.insertText(self.replacement.text())
            cursor.setPosition(match.position())
            count += 1
        cursor.endEditBlock()
        self.status.setText(f"{count:,} replaced")

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.find_previous()
        elif self.replacement.hasFocus():
            self.replace()
        else:
            self.find_next()

    def _find_in_place(self) -> None:
        self._find(self._editor.textCursor().selectionStart())

    def _find(self, position: int, *, backward: bool = False) -> None:
        match = self._match(position, backward)
        if match.isNull():
            match = self._match(
                self._editor.document().characterCount() - 1 if backward else 0, backward
            )
        if not match.isNull():
            self._editor.setTextCursor(match)
        self.status.setText("No match" if match.isNull() and self.query.text() else "")

    def _match(self, position: int, backward: bool = False) -> QTextCursor:
        query = self.query.text()
        flags = QTextDocument.FindFlag.FindBackward if backward else QTextDocument.FindFlag(0)
        if query != query.lower():
            flags |= QTextDocument.FindFlag.FindCaseSensitively
        return self._editor.document().find(query, position, flags)


def _span(cursor: QTextCursor) -> tuple[int, int]:
    return cursor.selectionStart(), cursor.selectionEnd()
