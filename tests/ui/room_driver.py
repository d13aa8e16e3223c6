"""The Room, as a person uses it."""

import shlex
import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from spacekeeper.ui.widgets.markdown_view import MarkdownText
from tests.ui.driver import wait_for

FAKE_ACP_AGENT = shlex.join(
    [sys.executable, str(Path(__file__).parents[1] / "adapters/agents/programs/fake_acp_agent.py")]
)


def box(app, name):
    return wait_for(lambda: [b for b in app.shown(QPlainTextEdit) if b.accessibleName() == name])[0]


def send(app, text):
    box(app, "Message").setPlainText(text)
    box(app, "Message").setFocus()
    app.press("Return")


def ask(app, text):
    """Send it, and wait until its job has ended and is shown."""
    send(app, text)
    finish(app)


def finish(app):
    wait_for(lambda: not app.view.session.running.count())
    app.settle()


def prose(app):
    return sorted(
        app.shown(MarkdownText), key=lambda v: v.mapTo(app.window, v.rect().topLeft()).y()
    )


def said(app):
    return [view.toPlainText().strip() for view in prose(app)]


def hears(app, text):
    wait_for(lambda: text in said(app))


def click_link(app, words):
    view = wait_for(lambda: [view for view in prose(app) if words in view.toPlainText()])[-1]
    cursor = QTextCursor(view.document())
    cursor.setPosition(view.toPlainText().index(words) + 2)
    QTest.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect(cursor).center()
    )
    app.settle()
