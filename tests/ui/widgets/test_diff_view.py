import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLabel

from spacekeeper.base.text.diff import hunks
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.diff_lines import DiffLines
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff


def changes(count):
    before = "".join(f"old {n}\n{n}a\n{n}b\n{n}c\n{n}d\n" for n in range(count))
    return hunks(before, before.replace("old", "new"))


@pytest.fixture
def view(show):
    column, view = ScrollColumn(), DiffView()
    column.body.addWidget(view)
    show(column)
    return view


def test_hunks_are_skipped_by_key_and_click_across_files(qtbot, view):
    view.set_files([FileDiff("a", changes(2)), FileDiff("b", changes(2))], selectable=True)
    qtbot.keyClicks(view, "nnnp ")
    qtbot.waitUntil(lambda: view.findChildren(QCheckBox)[2].width() < 200)
    with qtbot.waitSignal(view.accepted_changed):
        qtbot.mouseClick(view.findChildren(QCheckBox)[2], Qt.MouseButton.LeftButton)
    view.set_split(True)
    assert view.accepted() == {"a": {0}, "b": {1}}


def test_a_long_diff_is_built_as_it_is_read(qtbot, view):
    view.set_files([FileDiff("a", changes(1000))], selectable=True)
    built = len(view.findChildren(QCheckBox))
    assert built < 20
    assert len(view.accepted()["a"]) == 1000
    qtbot.keyClicks(view, "n" * (built + 1))
    box = view.findChildren(QCheckBox)[built]
    qtbot.waitUntil(lambda: not box.visibleRegion().isEmpty())


def test_show_more_reaches_the_end_of_a_very_long_line(qtbot, view):
    text = "word " * 10_000
    view.set_files([FileDiff("a", hunks("", text))])
    while view.more_button.isVisible():
        qtbot.mouseClick(view.more_button, Qt.MouseButton.LeftButton)
    lines = view.findChild(DiffLines)
    assert "".join(row[0].text for row in lines.rows) == text
    assert lines.heightForWidth(300) > lines.heightForWidth(600)


def test_invisible_characters_and_line_ends_are_named(view):
    view.set_files([FileDiff("a", hunks("ab\n", "a\U000e0041b\r\n"))])
    assert "a‹U+E0041›b  (with a Windows line end)" in view.findChild(DiffLines).accessibleName()


def test_files_without_hunks_get_a_message(view):
    view.set_files([FileDiff("logo.png", message="Binary file"), FileDiff("same.md")])
    shown = [label.text() for label in view.findChildren(QLabel) if label.text()]
    assert shown == ["logo.png", "Binary file", "same.md", "No changes"]
