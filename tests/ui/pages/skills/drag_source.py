"""A window that offers a folder for dragging, and proposes to move it as a file manager does."""

import sys

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication, QLabel


class Source(QLabel):
    def mousePressEvent(self, event):
        data, drag = QMimeData(), QDrag(self)
        data.setUrls([QUrl.fromLocalFile(sys.argv[1])])
        drag.setMimeData(data)
        print("dragging", flush=True)
        move = Qt.DropAction.MoveAction
        print(drag.exec(move | Qt.DropAction.CopyAction, move).name, flush=True)


if __name__ == "__main__":
    app, source = QApplication([]), Source("Drag me")
    source.setWindowTitle("Source")
    source.setGeometry(1400, 100, 150, 150)
    source.show()
    app.exec()
