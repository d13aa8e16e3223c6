"""What a notes app does at Enter, Ctrl+B and Ctrl+I."""

import re

from PySide6.QtGui import QTextCursor

from spacekeeper.ui.widgets.text_form import qt_offset

_ITEM = re.compile(r"([ \t]*)(?:([-*+>])|(\d{1,9})([.)])) (\[[ xX]\] )?")
_KEEP = QTextCursor.MoveMode.KeepAnchor


def new_line(cursor: QTextCursor) -> None:
    """A list goes on, and an empty item ends it."""
    line = cursor.block().text()
    item = _ITEM.match(line)
    if item is None or cursor.positionInBlock() < item.end():
        cursor.insertBlock()
    elif item.end() == len(line):
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, _KEEP)
        cursor.removeSelectedText()
    else:
        indent, bullet, number, stop, box = item.groups()
        cursor.beginEditBlock()
        cursor.insertBlock()
        cursor.insertText(f"{indent}{bullet or f'{int(number) + 1}{stop}'} {'[ ] ' if box else ''}")
        cursor.endEditBlock()


def emphasised(cursor: QTextCursor, mark: str) -> QTextCursor:
    """Put the mark round the selection or the word, or take it away. The words stay selected."""
    if not cursor.hasSelection():
        cursor.select(QTextCursor.SelectionType.WordUnderCursor)
    words, start, end = cursor.selectedText(), cursor.selectionStart(), cursor.selectionEnd()
    around = QTextCursor(cursor)
    around.setPosition(max(start - len(mark), 0))
    around.movePosition(QTextCursor.MoveOperation.Right, _KEEP, end - start + 2 * len(mark))
    if around.selectedText() == f"{mark}{words}{mark}":
        around.insertText(words)
        start -= len(mark)
    else:
        # Markdown takes no space next to a mark.
        before, words, after = words.partition(words.strip()) if words.strip() else (words, "", "")
        cursor.insertText(f"{before}{mark}{words}{mark}{after}")
        start += len(before) + len(mark)
    cursor.setPosition(start)
    cursor.setPosition(start + qt_offset(words, len(words)), _KEEP)
    return cursor
