"""Starting the window."""

import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from spacekeeper.base.program import VERSION
from spacekeeper.base.system import log
from spacekeeper.ui import theme
from spacekeeper.ui.session.smoothness import Collector
from spacekeeper.ui.shell.one_window import OneWindow
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.signals import EndSignals
from spacekeeper.ui.shell.window import Window


def run_window(folder: Path | None) -> int:
    app = QApplication(["spacekeeper"])
    app.setDesktopFileName("spacekeeper")
    preferences = Preferences.load()
    one, first = OneWindow(), folder or next(map(Path, preferences.recent), None)
    if first and not one.claim(first):
        return 0
    log.note(f"window: started, version {VERSION}")
    sys.excepthook = _report
    theme.install(app, preferences.appearance)
    app.setWindowIcon(theme.app_icon())
    Collector(app)
    window = Window(preferences, folder, one)
    # In the tray there is no window, and yet the app goes on.
    app.setQuitOnLastWindowClosed(False)
    window.finished.connect(app.quit, Qt.ConnectionType.QueuedConnection)
    signals = EndSignals(app)
    signals.heard.connect(window.close_unasked)
    window.show()
    exit_code = app.exec()
    signals.close()
    one.release()
    window.wait()
    return exit_code


def _report(_kind: object, error: BaseException, _traceback: object) -> None:
    """Qt hands over what a slot has raised, and goes on."""
    print(log.explained(error, "window").message, file=sys.stderr)
