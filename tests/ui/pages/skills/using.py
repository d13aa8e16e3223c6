"""Using the Skills page as a person does."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from spacekeeper.ui.pages.skills.card import part_at
from spacekeeper.ui.pages.skills.card_grid import CardGrid
from spacekeeper.ui.widgets.text_editor import TextEditor
from tests.ui.driver import wait_for


def cards(app):
    """What a screen reader says of each card, by name."""
    models = [grid.model() for grid in app.shown(CardGrid)]
    role = Qt.ItemDataRole.AccessibleTextRole
    spoken = [model.index(n).data(role) for model in models for n in range(model.rowCount())]
    return {text.partition(",")[0]: text for text in spoken}


def click_card(app, name, part=""):
    wait_for(lambda: name in cards(app))
    (grid,) = app.shown(CardGrid)
    index = grid.model().index(list(cards(app)).index(name))
    grid.scrollTo(index)
    box, card = grid.box(index), grid.card(index)
    across, down = range(box.left() + 4, box.right(), 10), range(box.top() + 4, box.bottom(), 10)
    points = (QPoint(x, y) for y in down for x in across)
    point = next(point for point in points if part_at(card, box, point) == part)
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=point)
    app.settle()


def from_menu(app, name, entry):
    click_card(app, name, "menu")
    app.choose(entry)


def click_file(app, path):
    tree = app.page.opened.files().tree
    wait_for(lambda: path in tree.keys())  # noqa: SIM118
    place = tree.visualRect(tree.model().index(tree.keys().index(path), 0)).center()
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    app.settle()


def editor(app):
    return wait_for(lambda: [e for e in app.shown(TextEditor) if not e.is_loading()])[0]


def type_over(app, old, new):
    text = editor(app)
    text.setFocus()
    text.moveCursor(QTextCursor.MoveOperation.Start)
    assert text.find(old)
    app.type(new)


def skills_page(launch, space):
    app = launch(space.path)
    app.click("Skills")
    return app
