import gc
import weakref

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from spacekeeper.ui.widgets.buttons import Button, IconButton, LinkButton, Switch
from spacekeeper.ui.widgets.containers import QuoteBlock, ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.diff_view import DiffView
from spacekeeper.ui.widgets.document_tabs import DocumentTabs
from spacekeeper.ui.widgets.drop_strip import DropStrip
from spacekeeper.ui.widgets.labels import Badge, ElidedLabel, KeyHint, label
from spacekeeper.ui.widgets.markdown_view import MarkdownView
from spacekeeper.ui.widgets.navigation import PageHeader, SegmentedControl, SidebarItem
from spacekeeper.ui.widgets.notices import Banner, EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.search_field import SearchField
from spacekeeper.ui.widgets.text_editor import TextEditor
from spacekeeper.ui.widgets.toast import Toast

LEFT = Qt.MouseButton.LeftButton


def button(parent, name):
    return next(
        b for b in parent.findChildren(QPushButton) if name in (b.text(), b.accessibleName())
    )


def test_markup_in_a_persons_text_stays_text():
    markup = "<img src='x'> & <b>bold</b>"
    assert label(markup).textFormat() == Qt.TextFormat.PlainText
    assert QTextDocumentFragment.fromHtml(IconButton("x", markup).toolTip()).toPlainText() == markup
    assert LinkButton("R&D").shortcut().isEmpty()


def test_a_row_names_its_switch_which_toggles_by_click_and_space(qtbot, show):
    switch, section = Switch(), SettingsSection("Memory")
    section.add_row(SettingsRow("Give memory to jobs", "In every brief.", switch))
    show(section)
    qtbot.mouseClick(switch, LEFT)
    assert (switch.isChecked(), switch.accessibleName()) == (True, "Give memory to jobs")
    qtbot.keyClick(switch, Qt.Key.Key_Space)
    assert not switch.isChecked()


@pytest.mark.parametrize("make", [SegmentedControl, lambda tabs: PageHeader("Memory", tabs)])
def test_choices_change_by_click_and_arrow(qtbot, show, make):
    chooser, seen = show(make(["Edit", "Preview", "History"])), []
    chooser.changed.connect(seen.append)
    qtbot.mouseClick(button(chooser, "History"), LEFT)
    qtbot.keyClick(button(chooser, "History"), Qt.Key.Key_Left)
    assert (seen, chooser.current()) == ([2, 1], 1)


def test_escape_clears_the_search_and_down_leaves_it(qtbot, show):
    window, results = QWidget(), RowList()
    field, column = SearchField("Search", results), QVBoxLayout(window)
    column.addWidget(field)
    column.addWidget(results)
    show(window)
    qtbot.keyClicks(field, "deploy")
    qtbot.keyClick(field, Qt.Key.Key_Escape)
    qtbot.keyClick(field, Qt.Key.Key_Down)
    assert (field.text(), results.hasFocus()) == ("", True)


def test_tabs_report_keys_and_only_ask_to_close(qtbot, show):
    tabs, seen = show(DocumentTabs()), []
    tabs.current_key_changed.connect(seen.append)
    for key in "aba":
        tabs.open(key, key.upper())
    tabs.set_unsaved("b", True)
    with qtbot.waitSignal(tabs.close_requested) as closing:
        qtbot.mouseClick(button(tabs, "Close (not saved)"), LEFT)
    assert (closing.args, tabs.keys()) == (["b"], ["a", "b"])
    tabs.remove("b")
    tabs.remove("a")
    assert seen == ["a", "b", "a", None]


def test_a_banner_is_dismissed(qtbot, show):
    banner = show(Banner("No model", "warn", dismissible=True))
    with qtbot.waitSignal(banner.dismissed):
        qtbot.mouseClick(button(banner, "Dismiss"), LEFT)
    assert banner.isHidden()


def test_a_toast_fits_its_pane_offers_undo_and_expires(qtbot, show):
    pane = show(QWidget())
    toast = Toast(pane, milliseconds=20)
    toast.show_message("Archived " * 100, undo=True)
    assert pane.rect().contains(toast.geometry())
    with qtbot.waitSignal(toast.undo_requested):
        qtbot.mouseClick(toast.undo_button, LEFT)
    toast.show_message("Restored")
    assert toast.isVisible()
    assert toast.undo_button.isHidden()
    qtbot.waitUntil(toast.isHidden)


def test_the_drop_strip_has_a_button_too(qtbot, show):
    strip = show(DropStrip("Drop a skill", "It needs a SKILL.md."))
    with qtbot.waitSignal(strip.choose_requested):
        qtbot.mouseClick(strip.button, LEFT)


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        *[(kind, ["Text"]) for kind in (Button, LinkButton, Switch, Badge, ElidedLabel, KeyHint)],
        *[(kind, ["pin", "Text"]) for kind in (IconButton, SidebarItem, EmptyState, DropStrip)],
        *[(kind, []) for kind in (RowList, TextEditor, MarkdownView, DiffView, DocumentTabs)],
        *[(kind, []) for kind in (SearchField, QuoteBlock, ScrollColumn, Banner)],
        (PageHeader, ["Title", ["Tab"]]),
    ],
)
def test_a_painted_widget_is_freed_without_the_cycle_collector(kind, arguments):
    gc.disable()
    try:
        widget = kind(*arguments)
        widget.grab()
        reference = weakref.ref(widget)
        del widget
        assert reference() is None
    finally:
        gc.enable()
