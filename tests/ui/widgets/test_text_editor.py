import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.ui import theme
from spacekeeper.ui.widgets.find_bar import FindBar
from spacekeeper.ui.widgets.text_editor import TextEditor

Key, Modifier = Qt.Key, Qt.KeyboardModifier
AWKWARD = [*"a \n\r\t\0\xa0\u2028\u2029\ufeff\ufdd0\ufffc␍😀`*", "\r\n"]


@pytest.fixture
def editor(show):
    window, editor = QWidget(), TextEditor()
    QVBoxLayout(window).addWidget(editor)
    show(window)
    editor.setFocus()
    return editor


def colour_at(editor, line, column):
    spans = editor.document().findBlockByNumber(line).layout().formats()
    found = (span for span in spans if span.start <= column < span.start + span.length)
    return next((span.format.foreground().color().name().upper() for span in found), None)


@given(text=st.lists(st.sampled_from(AWKWARD)).map("".join))
def test_any_text_comes_back_with_only_the_edit(qtbot, editor, text):
    editor.set_text(text)
    assert (editor.text(), editor.is_modified()) == (text, False)
    qtbot.keyClick(editor, Key.Key_End, Modifier.ControlModifier)
    qtbot.keyClicks(editor, "x")
    assert (editor.text(), editor.is_modified()) == (text + "x", True)


def test_new_lines_take_the_texts_ending(qtbot, editor):
    editor.set_text("\ufeffa\r\n")
    qtbot.keyClick(editor, Key.Key_Return, Modifier.ShiftModifier)
    assert editor.text() == "\ufeff\r\na\r\n"


def test_only_typing_counts_as_an_edit(qapp, qtbot, editor):
    with (
        qtbot.assertNotEmitted(editor.edited, wait=20),
        qtbot.assertNotEmitted(editor.modified_changed),
    ):
        editor.set_text("😀 **bold**")
        theme.install(qapp, "dark")
    assert [colour_at(editor, 0, n) for n in (4, 5)] == [theme.DARK.text3, theme.DARK.text]
    with qtbot.waitSignals([editor.edited, editor.modified_changed]):
        qtbot.keyClicks(editor, "x")


def test_a_long_text_is_whole_while_it_loads(qtbot, editor):
    text = "A line of text.\r\n" * 8000
    with qtbot.waitSignal(editor.loaded, timeout=60_000):
        editor.set_text(text)
        assert (editor.is_loading(), editor.isReadOnly(), editor.text()) == (True, True, text)
    assert (editor.is_modified(), editor.isReadOnly(), editor.text()) == (False, False, text)


def test_a_very_long_line_is_shown_in_parts_and_stays_one_line(qtbot, editor):
    text = "↳" + "word " * 9000 + "\r\nend"
    with qtbot.waitSignal(editor.loaded):
        editor.set_text(text)
    qtbot.keyClicks(editor, "x")
    assert editor.document().blockCount() > 2
    assert editor.text() == "x" + text


def test_undo_passes_to_the_window_once_the_editor_has_none(qtbot, editor):
    calls = []
    QShortcut(QKeySequence.StandardKey.Undo, editor.window(), lambda: calls.append(editor.text()))
    editor.set_text("kept")
    qtbot.keyClicks(editor, "x")
    for _ in range(2):
        qtbot.keyClick(editor, Key.Key_Z, Modifier.ControlModifier)
    assert calls == ["kept"]


@pytest.mark.parametrize(
    ("name", "code", "token"),
    [("a.py", '"""a\nif\n"""\nif', "added"), ("a.js", "/* a\nif\n*/\nif", "text3")],
)
def test_code_is_coloured_across_lines(editor, name, code, token):
    editor.set_text(code, name)
    expected = [getattr(theme.LIGHT, token), theme.LIGHT.accent]
    assert [colour_at(editor, line, 0) for line in (1, 3)] == expected


def test_find_wraps_and_replace_all_is_one_undo(qtbot, editor):
    bar = FindBar(editor)
    editor.window().layout().addWidget(bar)
    editor.set_text("cat Cat cat")
    bar.open()
    qtbot.keyClicks(bar.query, "cat")
    qtbot.keyClick(bar.query, Key.Key_Return, Modifier.ShiftModifier)
    assert editor.textCursor().selectionStart() == 8
    qtbot.keyClicks(bar.replacement, "cats")
    bar.replace()
    bar.replace_all()
    assert editor.text() == "cats cats catss"
    editor.undo()
    assert editor.text() == "cat Cat cats"
    qtbot.keyClick(bar.query, Key.Key_Escape)
    assert (bar.isHidden(), editor.hasFocus()) == (True, True)
