import pytest

from spacekeeper.ui import theme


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
        widget.resize(width, height)
        with qtbot.waitActive(widget):
            widget.show()
            widget.activateWindow()
        return widget

    return show
