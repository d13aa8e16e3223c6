"""Starting the window."""

import signal
from pathlib import Path

from PySide6.QtWidgets import QApplication

from spacekeeper.ui import theme
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.window import Window
from spacekeeper.ui.smoothness import Collector


def run_window(folder: Path | None) -> int:
    # Python's own handler would never run inside Qt's loop; every write outlives a kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = QApplication(["spacekeeper"])
    app.setDesktopFileName("spacekeeper")
    preferences = Preferences.load()
    theme.install(app, preferences.appearance)
    app.setWindowIcon(theme.app_icon())
    Collector(app)
    window = Window(preferences, folder)
    window.show()
    exit_code = app.exec()
    window.wait()
    return exit_code
