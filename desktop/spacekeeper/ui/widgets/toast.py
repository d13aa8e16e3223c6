"""The passing note of what just happened, with its way back."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.labels import ElidedLabel, Icon, key_text, label
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.notices import announce


class Toast(QFrame):
    """Floats `bottom` pixels above the foot of `pane`, centred to the right of `left`."""

    undo_requested = Signal()

    def __init__(
        self, pane: QWidget, bottom: int = 56, milliseconds: int = 6000, left: int = 0
    ) -> None:
        super().__init__(pane)
        self._bottom, self._left = px(bottom), px(left)
        self.setProperty("toast", True)
        self.message = ElidedLabel("", "toast")
        self.undo_button = LinkButton("Undo", "strong", "bg", run=self.hide)
        self.undo_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.undo_button.clicked.connect(self.undo_requested)
        self._keys = label("", "group", tone="handle")
        parts = (Icon("check", "bg", 14), self.message, self.undo_button, self._keys)
        row(*parts, margins=(14, 7, 14, 7), gap=8, on=self)
        self._timer = QTimer(self, singleShot=True, interval=milliseconds)
        self._timer.timeout.connect(self._expire)
        pane.installEventFilter(self)
        self.hide()

    def show_message(self, text: str, *, undo: bool = False, is_undoing: bool = False) -> None:
        """The way back from an undoing is Redo. Ctrl+Z would go further back."""
        self.message.setText(text)
        self.undo_button.setText("Redo" if is_undoing else "Undo")
        self.undo_button.setFixedWidth(self.undo_button.sizeHint().width())
        self._keys.setText(key_text("Ctrl+Shift+Z" if is_undoing else "Ctrl+Z"))
        self.undo_button.setVisible(undo)
        self._keys.setVisible(undo)
        self.show()
        self._place()
        self.raise_()
        self._timer.start()
        announce(self, text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _expire(self) -> None:
        if self.underMouse():
            self._timer.start()
        else:
            self.hide()

    def _place(self) -> None:
        if pane := self.parentWidget():
            room = pane.width() - self._left
            width, height = min(self.sizeHint().width(), room - 32, px(560)), px(24) + 14
            top = pane.height() - self._bottom - height
            self.setGeometry(self._left + (room - width) // 2, top, width, height)
