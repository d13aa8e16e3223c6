"""Draw the app's icon in the format that a file's name asks for."""

import sys

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QImageReader

from spacekeeper.base.assets import RESOURCES

if __name__ == "__main__":
    app = QGuiApplication(["icon", "-platform", "offscreen"])
    reader = QImageReader(str(RESOURCES / "icons" / "spacekeeper.svg"))
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(sys.argv[1]):
        sys.exit(f"Could not write {sys.argv[1]}.")
