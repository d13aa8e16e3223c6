"""A dialog of labelled controls that makes a change, and stays open if that is refused."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from spacekeeper.errors import SpaceError
from spacekeeper.store.change import Outcome
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import announce
from spacekeeper.ui.widgets.plain_text import GrowingText


class FormDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        title: str,
        controls: Mapping[str, QWidget],
        action: str,
        work: Callable[[], Callable[[], Outcome]],
        hint: str = "",
    ) -> None:
        """`work` reads the controls. What it returns runs off the window's thread."""
        self._error = label("", "error", wrap=True)
        parts = [column(label(name, "strong"), part, gap=6) for name, part in controls.items()]
        for name, control in controls.items():
            control.setAccessibleName(name)
        shown: list[QWidget | str] = [*parts, *([hint] if hint else []), self._error]
        super().__init__(parent, title, shown, [(action, self._save)], width=520)
        self.session, self._work = session, work
        self.on_saved: Callable[[Outcome], object] = lambda _outcome: None
        self._error.hide()
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.buttons[-1].click)
        next(iter(controls.values())).setFocus()

    def _choose(self, run: Callable[[], object], _checked: bool = False) -> None:
        run()

    def _save(self) -> None:
        self.buttons[-1].setEnabled(False)
        self.session.change(self._work(), self._finish, self._refuse)

    def _finish(self, outcome: Outcome) -> None:
        if isValid(self):
            self.accept()
        self.on_saved(outcome)

    def _refuse(self, error: SpaceError) -> None:
        if not isValid(self):
            self.session.tasks.failed.emit(error)
            return
        self.buttons[-1].setEnabled(True)
        self._error.setText(error.message)
        self._error.show()
        self.adjustSize()
        announce(self, error.message)


def ask_for_text(
    parent: QWidget,
    session: Session,
    title: str,
    action: str,
    work: Callable[[str], Outcome],
    text: str = "",
) -> FormDialog:
    field = GrowingText("", "body", 5, 5)
    field.setPlainText(text)
    dialog = FormDialog(
        parent, session, title, {"Text": field}, action, lambda: partial(work, field.text())
    )
    dialog.open()
    return dialog
