"""Make the manual's pictures from the demo space, in the real window."""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from spacekeeper.demo import create_demo
from spacekeeper.ui import theme
from spacekeeper.ui.shell.preferences import Preferences
from spacekeeper.ui.shell.window import Window

PROJECT = Path(__file__).resolve().parents[1]
PICTURES: tuple[tuple[str, str, theme.Mode], ...] = (
    ("Home", "", "light"),
    ("Inbox", "", "light"),
    ("Memory", "memory/use-magick-not-convert.md", "dark"),
)


def settle(app: QApplication) -> None:
    end = time.monotonic() + 3
    while time.monotonic() < end:
        app.processEvents()
        time.sleep(0.005)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("SPACEKEEPER_MODELS", str(PROJECT / ".cache/models"))
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"HOME": home, "SPACEKEEPER_HOME": home, "SPACEKEEPER_PERSON": "Noor"}
        with create_demo() as space:
            space.learning.read_queue()
        app = QApplication([])
        theme.install(app, "light")
        window = Window(Preferences(), space.path)
        window.resize(1200, 720)
        window.show()
        settle(app)
        assert window.view
        for page, key, mode in PICTURES:
            if page == "Memory":
                inbox = window.view.session.space.inbox
                window.view.session.change(partial(inbox.apply, inbox.list()[0].id))
                settle(app)
            theme.install(app, mode)
            window.view.go_to(page, key)
            settle(app)
            window.grab().save(str(PROJECT / f"docs/images/{page.lower()}.png"))
        window.close()
        window.wait()


if __name__ == "__main__":
    main()
