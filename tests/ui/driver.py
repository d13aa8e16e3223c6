"""Using the real window as a person does: by what its controls say."""

import os
import time

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from spacekeeper.services.supervisor import timetable
from spacekeeper.ui.session.drafts import HAS_DRAFT
from spacekeeper.ui.widgets.row_list import RowList

PATIENCE = int(os.environ.get("PYTEST_PATIENCE", "60"))


def wait_for(condition):
    """Unlike Qt's own waits, this lets the worker threads have Python's lock."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.002)
    return result


def seconds_pass(app, monkeypatch, seconds):
    """For the duties' timer, which then fires."""
    before = timetable.monotonic
    monkeypatch.setattr(timetable, "monotonic", lambda: before() + seconds)
    app.view.session.duties.run_due()
    app.settle()


def unkept_fields(window):
    """The names of the boxes that take several lines, and whose text a kill would lose."""
    boxes = [*window.findChildren(QPlainTextEdit), *window.findChildren(QTextEdit)]
    return [b.accessibleName() for b in boxes if not b.isReadOnly() and not b.property(HAS_DRAFT)]


class Driver:
    def __init__(self, window):
        self.window = window

    @property
    def view(self):
        return self.window.view

    @property
    def page(self):
        return self.view.page

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    def settle(self):
        def is_idle():
            QApplication.processEvents()
            return self.window.tasks.is_idle() and (
                self.view is None or self.view.session.tasks.is_idle()
            )

        wait_for(lambda: is_idle() and is_idle())

    def shown(self, kind=QWidget):
        return [widget for widget in self.front.findChildren(kind) if widget.isVisible()]

    def button(self, name):
        def find():
            named = self.shown(QAbstractButton)
            found = [b for b in named if name in (b.text(), b.accessibleName()) and b.isEnabled()]
            return found and found[-1]

        return wait_for(find)

    def has_button(self, name):
        return any(name in (b.text(), b.accessibleName()) for b in self.shown(QAbstractButton))

    def click(self, name):
        item = self.view and self.front is self.window and self.view.sidebar.items.get(name)
        if item and item.isHidden() and not self.has_button(name):
            self.view.sidebar.more.click()
            self.choose(name)
            return
        QTest.mouseClick(self.button(name), Qt.MouseButton.LeftButton)
        self.settle()

    def choose(self, text):
        menu = wait_for(QApplication.activePopupWidget)
        assert isinstance(menu, QMenu)
        action = next(a for a in menu.actions() if a.text().split("\t")[0] == text)
        place = menu.actionGeometry(action).center()
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=place)
        self.settle()

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.focused(), QKeySequence(key))
            self.settle()

    def type(self, text):
        QTest.keyClicks(self.focused(), text)
        self.settle()

    def focused(self):
        if QApplication.activeWindow() is not self.front:
            self.front.activateWindow()
            wait_for(lambda: QApplication.activeWindow() is self.front)
        return QApplication.focusWidget() or self.front

    def fill(self, name, text):
        field = wait_for(lambda: [f for f in self.shown(QLineEdit) if f.accessibleName() == name])[
            0
        ]
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        self.settle()

    def write(self, name, text):
        """In a box of several lines."""
        found = wait_for(
            lambda: [b for b in self.shown(QPlainTextEdit) if b.accessibleName() == name]
        )
        found[0].setPlainText(text)

    def go(self, *place):
        self.view.go_to(*place)
        self.settle()

    def words(self):
        return "\n".join(label.text() for label in self.shown(QLabel))

    def sees(self, text):
        return wait_for(lambda: text in self.words())

    def rows(self, name):
        """The titles in the list of that name."""
        rows = self._list(name).model()
        texts = (rows.index(n, 0).data(Qt.ItemDataRole.DisplayRole) for n in range(rows.rowCount()))
        return list(texts)

    def click_row(self, name, title, modifier=Qt.KeyboardModifier.NoModifier):
        wait_for(lambda: title in self.rows(name))
        rows = self._list(name)
        index = rows.model().index(self.rows(name).index(title), 0)
        rows.scrollTo(index)
        place = rows.visualRect(index).bottomLeft() + QPoint(80, -20)
        QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, modifier, place)
        self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(self.window, enter := QDragEnterEvent(QPointF(700, 400), *how))
        assert enter.isAccepted()
        QApplication.sendEvent(self.window, QDropEvent(QPointF(700, 400), *how))
        self.settle()

    def _list(self, name):
        return next(rows for rows in self.shown(RowList) if rows.accessibleName() == name)
