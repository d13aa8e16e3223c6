import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from spacekeeper.ui import theme
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.window import Window
from tests.ui.driver import Driver, unkept_fields


@pytest.fixture(autouse=True)
def light_theme(qapp):
    theme.install(qapp, "light")


@pytest.fixture
def show(qtbot):
    """Shows a widget as the active window, and closes it after the test."""
    shown = []

    def show(widget, width=600, height=400):
        shown.append(widget)
        qtbot.addWidget(widget)
        theme.dress(widget)
        widget.resize(width, height)
        with qtbot.waitActive(widget):
            widget.show()
            widget.activateWindow()
        return widget

    return show


@pytest.fixture(autouse=True)
def collect_on_this_thread():
    """As in the app: a Qt object that is collected on a worker thread crashes."""
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture
def launch(qtbot):
    """Starts the real window, with or without a folder, and closes it after the test."""
    drivers = []

    def launch(folder=None):
        window = Window(Preferences.load(), folder)
        drivers.append(Driver(window))
        window.show()
        drivers[-1].settle()
        drivers[-1].focused()
        return drivers[-1]

    yield launch
    unkept = [name for driver in drivers for name in unkept_fields(driver.window)]
    for driver in drivers:
        if dialog := QApplication.activeModalWidget():
            dialog.close()
        driver.window.close()
        for answer in ("Don’t save", "Stop and leave"):
            if driver.has_button(answer):
                driver.click(answer)
        driver.settle()
        driver.window.wait()
        driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not unkept, "Give each a FieldDraft, or put it in a FormDialog."


@pytest.fixture
def app(launch, space):
    return launch(space.path)
