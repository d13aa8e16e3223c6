"""Dialogs of one-line fields."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from spacekeeper.errors import SpaceError
from spacekeeper.store.change import Outcome
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import line_field, titled
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.notices import announce


class ChangeDialog(Dialog):
    """It makes a change from what is typed, and stays open if that is refused."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        title: str,
        fields: Mapping[str, str],
        action: str,
        work: Callable[..., Outcome],
        done: Callable[..., object] | None = None,
        hint: str = "",
    ) -> None:
        """`fields` has each one's first text. `work` and `done` are given what they then hold."""
        self.fields = [line_field(name) for name in fields]
        self._error = label("", "error", wrap=True)
        parts: list[QWidget | str] = []
        for field, (name, text) in zip(self.fields, fields.items(), strict=True):
            field.setText(text)
            field.selectAll()
            parts += [label(name, "strong"), field]
        parts += [hint] if hint else []
        super().__init__(parent, title, [*parts, self._error], [(action, self._change)])
        self._session, self._work, self._done = session, work, done
        self._error.hide()
        self.fields[0].setFocus()

    def _choose(self, run: Callable[[], object], _checked: bool = False) -> None:
        run()

    def _change(self) -> None:
        values = [field.text().strip() for field in self.fields]
        work, done = self._work, self._done

        def finish(outcome: Outcome) -> None:
            if isValid(self):
                self.accept()
            if done and outcome.status == "applied":
                done(*values)

        self.buttons[-1].setEnabled(False)
        self._session.change(lambda: work(*values), finish, self._refuse)

    def _refuse(self, error: SpaceError) -> None:
        if not isValid(self):
            self._session.tasks.failed.emit(error)
            return
        self.buttons[-1].setEnabled(True)
        self._error.setText(error.message)
        self._error.show()
        self.adjustSize()
        announce(self, error.message)


def ask_for_values(
    parent: QWidget,
    title: str,
    fields: Mapping[str, str],
    action: str,
    then: Callable[..., object],
    hint: str = "",
) -> None:
    """For what changes nothing in the space. `then` is given the fields' texts."""
    lines = {name: line_field(name) for name in fields}
    for name, line in lines.items():
        line.setText(fields[name])
    parts: list[QWidget | str] = [titled(name, line) for name, line in lines.items()]
    choice = (action, lambda: then(*(line.text().strip() for line in lines.values())))
    Dialog(parent, title, parts + ([hint] if hint else []), [choice], width=520).open()
    next(iter(lines.values())).setFocus()
