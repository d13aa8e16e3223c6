"""Every page of the demo, for a screen reader, a keyboard and a small window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QTextEdit,
)

from spacekeeper.demo import create_demo
from spacekeeper.ui.widgets.buttons import PaintedButton
from tests.ui.driver import wait_for

CONTROLS = (
    *(QAbstractButton, QAbstractItemView, QAbstractSpinBox),
    *(QComboBox, QLineEdit, QPlainTextEdit, QTextEdit),
)


@pytest.fixture
def app(launch, tmp_path):
    create_demo(tmp_path / "demo").close()
    return launch(tmp_path / "demo")


def places(app):
    for title in app.view.sidebar.items:
        app.go(title)
        yield title
    for key in ("Archived", "What jobs get", "Settings"):
        app.go("Memory", key)
        yield key
    app.go("Room")
    for title, item in app.page.rail.items.items():
        item.click()
        app.settle()
        yield title


def name_of(control):
    spoken = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
    return control.accessibleName() or spoken


def test_every_control_is_named_and_every_page_fits_1024_by_640(app):
    app.window.resize(1024, 640)
    nameless, too_large, seen = set(), [], 0
    for place in places(app):
        controls = [c for c in app.shown() if isinstance(c, CONTROLS)]
        # A field's own parts, such as its clear button, go by the field's name.
        controls = [c for c in controls if not isinstance(c.parent(), CONTROLS)]
        seen += len(controls)
        nameless |= {(place, type(c).__name__) for c in controls if not name_of(c)}
        least = app.window.minimumSizeHint()
        too_large += [place] * (least.width() > 1024 or least.height() > 640)
    assert (nameless, too_large) == (set(), []) and seen > 300


def cut_off(app):
    app.settle()
    parts = (*app.shown(PaintedButton), *app.shown(QLabel))
    narrow = (part for part in parts if part.width() < part.minimumSizeHint().width())
    panes = (pane for pane in app.shown(QScrollArea) if pane.horizontalScrollBar().maximum())
    return [*(part.text() for part in narrow), *("a pane scrolls sideways" for _ in panes)]


def test_nothing_is_cut_off_in_the_smallest_window(app):
    app.window.resize(app.window.minimumSize())
    wait_for(lambda: app.view.session.status.proposals and not app.view.session.status.waiting_jobs)
    found = {place: cut_off(app) for place in places(app)}
    app.go("Memory", "New")
    found["A new memory"] = cut_off(app)
    app.go("Inbox")
    app.click("Edit")
    found["Editing a proposal"] = cut_off(app)
    app.click("Cancel")
    assert {place: names for place, names in found.items() if names} == {}
    app.click("Tags and triggers…")
    assert app.front.height() < app.window.height()


def test_every_button_takes_the_focus_or_is_in_the_palette(app):
    unreachable = set()
    for place in places(app):
        commands = {command.name.rstrip("…") for command in app.view.all_commands()}
        unreachable |= {
            (place, name_of(button))
            for button in app.shown(QAbstractButton)
            if not button.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not (button.group() or button.autoExclusive())  # Arrows move among these.
            and not isinstance(button.parent(), CONTROLS)
            and name_of(button).rstrip("…") not in commands
        }
    assert unreachable == set()


def test_saving_a_memory_never_asks_a_small_window_to_grow(app):
    app.go("Memory")
    editor, widths = app.page.memories.open.current, []
    editor.state_changed.connect(lambda: widths.append(app.window.minimumSizeHint().width()))
    editor.text.setFocus()
    app.type("Note: ")
    app.press("Ctrl+S")
    assert not app.view.unsaved() and max(widths) <= 1024


def test_the_workspace_says_what_to_do_before_a_file_is_open(app):
    app.go("Files")
    assert "Choose one in the tree." in [words.text() for words in app.shown(QLabel)]
