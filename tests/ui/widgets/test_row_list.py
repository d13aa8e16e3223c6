import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex, short_age

Key, Modifier = Qt.Key, Qt.KeyboardModifier
KEYS = [f"k{number}" for number in range(100)]


def to_row(key):
    return Row(key, key, "detail", group="Pinned" if key in KEYS[:2] else "Recent")


@pytest.fixture
def rows(show):
    rows = show(RowList())
    rows.set_rows(KEYS, to_row)
    rows.set_current_key("k0")
    return rows


def click(qtbot, rows, position, y=40, modifier=Modifier.NoModifier):
    point = QPoint(100, rows.rowViewportPosition(position) + y)
    qtbot.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, modifier, point)


def test_keys_move_and_activate_without_type_ahead(qtbot, rows):
    qtbot.keyClicks(rows, "jjjk9")
    with qtbot.waitSignal(rows.key_activated) as opened:
        qtbot.keyClick(rows, Key.Key_Return)
    assert opened.args == ["k2"]
    rows.menu = lambda: [("Open", list)]
    qtbot.keyClick(rows, Key.Key_F10, Modifier.ShiftModifier)
    menu = rows.findChild(QMenu)
    assert [action.text() for action in menu.actions()] == ["Open"]
    menu.close()


def test_clicks_select_many_but_never_a_group_label(qtbot, rows):
    click(qtbot, rows, 2, y=10)
    assert rows.selected_keys() == ["k0"]
    click(qtbot, rows, 2, modifier=Modifier.ShiftModifier)
    click(qtbot, rows, 4, modifier=Modifier.ControlModifier)
    assert rows.selected_keys() == ["k0", "k1", "k2", "k4"]


def test_new_rows_keep_the_place_and_selection_in_silence(qtbot, rows):
    rows.set_current_key("k50")
    qtbot.keyClick(rows, Key.Key_Down, Modifier.ShiftModifier)
    y = rows.rowViewportPosition(50)
    with (
        qtbot.assertNotEmitted(rows.current_key_changed),
        qtbot.assertNotEmitted(rows.selection_changed),
    ):
        rows.set_rows(["new", *KEYS[:51], "between", *KEYS[51:]], to_row)
    assert (rows.current_key(), rows.selected_keys()) == ("k51", ["k50", "k51"])
    assert rows.rowViewportPosition(51) == y


def test_the_next_row_takes_over_from_a_removed_one(rows):
    seen = []
    rows.current_key_changed.connect(seen.append)
    rows.set_rows(KEYS[1:], to_row)
    assert rows.selected_keys() == ["k1"]
    assert [rows.rowHeight(n) > rows.rowHeight(9) for n in range(3)] == [True, True, False]
    rows.set_rows([], to_row)
    assert seen == ["k1", None]


def test_a_long_list_converts_only_what_shows(qtbot, rows):
    keys, converted = [str(number) for number in range(100_000)], set()

    def counting(key):
        converted.add(key)
        return Row(key, key)

    rows.set_rows(keys, counting, RowIndex.of(keys))
    qtbot.keyClick(rows, Key.Key_A, Modifier.ControlModifier)
    rows.grab()
    assert rows.selected_count() == 100_000
    assert len(converted) < 30


def test_a_screen_reader_gets_the_whole_row(rows):
    assert rows.currentIndex().data(Qt.ItemDataRole.AccessibleTextRole) == "k0, detail, Pinned"


def test_ages():
    assert [short_age(age) for age in (-5, 720, 7200, 700_000)] == ["now", "12m", "2h", "1w"]
