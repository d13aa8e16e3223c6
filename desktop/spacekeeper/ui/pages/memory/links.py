"""`[[Links]]` in a memory's editor: completing one as it is typed, and following it."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QCompleter

from spacekeeper.records.memory.links import links_in, name_for
from spacekeeper.records.memory.record import Memory
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.text_editor import TextEditor
from spacekeeper.ui.widgets.text_form import qt_offset

_OPEN_LINK = re.compile(r"\[\[([^\[\]|#]{1,80})$")
_MOST_OFFERED = 8


class Links(QObject):
    def __init__(
        self, session: Session, text: TextEditor, memory: Callable[[], Memory | None]
    ) -> None:
        super().__init__(text)
        self._session, self._text, self._memory = session, text, memory
        self._reads = session.latest(self)
        self._completer: QCompleter | None = None
        text.edited.connect(self._look)
        text.viewport().installEventFilter(self)

    def follow(self, name: str) -> None:
        def show(target: Memory | None) -> None:
            if target:
                self._session.page_wanted.emit("Memory", target.id)
            else:
                self._session.said.emit(f"No memory is called “{name}”", None)

        project = memory.project if (memory := self._memory()) else ""
        self._session.tasks.run(
            "read", self, partial(self._session.space.memory.linked, name, project), show
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease:
            if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self._follow_at(self._text.cursorForPosition(event.position().toPoint()))
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            popup = self._completer and self._completer.popup()
            takes = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
            if popup and popup.isVisible() and takes:
                popup.hide()
                self._complete(popup.currentIndex().data())
                return True
        return False

    def _follow_at(self, cursor: QTextCursor) -> None:
        line = cursor.block().text()
        for start, end, name in links_in(line):
            if qt_offset(line, start) <= cursor.positionInBlock() <= qt_offset(line, end):
                self.follow(name)

    def _typed(self) -> str:
        """What stands between an open `[[` and the cursor."""
        cursor = self._text.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        return found[1] if (found := _OPEN_LINK.search(cursor.selectedText()[-100:])) else ""

    def _look(self) -> None:
        def names(typed: str) -> list[str]:
            rows, _ = self._session.space.memory.rows_as_typed(typed, _MOST_OFFERED)
            return [name_for(row.title, row.path) for row in rows]

        # On the next turn, as the cursor moves after the text has changed.
        def ask() -> None:
            if typed := self._typed():
                self._reads.run(partial(names, typed), self._offer)
            else:
                self._offer([])

        if "[[" in self._text.textCursor().block().text() or self._completer:
            self._session.next_turn(self, ask)

    def _offer(self, names: list[str]) -> None:
        if self._completer is None:
            self._completer = QCompleter(self)
            self._completer.setWidget(self._text)
            self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
            self._completer.activated.connect(self._complete)
        self._completer.setModel(QStringListModel(names, self._completer))
        popup, place = self._completer.popup(), self._text.cursorRect()
        assert popup
        # The completer would hand Enter to the editor first, which would begin a new line.
        popup.installEventFilter(self)
        if names and self._typed():
            place.setWidth(px(320))
            self._completer.complete(place)
            popup.setCurrentIndex(self._completer.completionModel().index(0, 0))
        else:
            popup.hide()

    def _complete(self, name: str) -> None:
        if name and (typed := self._typed()):
            cursor = self._text.textCursor()
            cursor.setPosition(
                cursor.position() - qt_offset(typed, len(typed)), QTextCursor.MoveMode.KeepAnchor
            )
            cursor.insertText(f"{name}]]")
