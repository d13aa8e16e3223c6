"""Dialogs of one-line fields."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import line_field, titled


class ChangeDialog(FormDialog):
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
        self.fields = [line_field(name, text=text) for name, text in fields.items()]
        for field in self.fields:
            field.selectAll()
        controls = dict(zip(fields, self.fields, strict=True))
        super().__init__(parent, session, title, controls, action, self._prepare, hint)
        self._change, self._done = work, done

    def _prepare(self) -> Callable[[], Outcome]:
        values, done = [field.text().strip() for field in self.fields], self._done
        self.on_saved = lambda outcome: done and outcome.status == "applied" and done(*values)
        return partial(self._change, *values)


def ask_for_values(
    parent: QWidget,
    title: str,
    fields: Mapping[str, str],
    action: str,
    then: Callable[..., object],
    hint: str = "",
) -> None:
    """For what changes nothing in the space. `then` is given the fields' texts."""
    lines = {name: line_field(name, text=text) for name, text in fields.items()}
    parts: list[QWidget | str] = [titled(name, line) for name, line in lines.items()]
    choice = (action, lambda: then(*(line.text().strip() for line in lines.values())))
    Dialog(parent, title, parts + ([hint] if hint else []), [choice], width=520).open()
    next(iter(lines.values())).setFocus()
