"""A dialog of labelled controls that makes a change, and stays open if that is refused."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget
from shiboken6 import isValid

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.bases import ChangedError, base_of
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.conflicts import Collision
from spacekeeper.ui.editing.field_draft import Field, FieldDraft, takes_prose
from spacekeeper.ui.session.drafts import FORM
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import titled
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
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
        *,
        in_pairs: bool = False,
    ) -> None:
        """`work` reads the controls. What it returns runs off the window's thread."""
        self._error = label("", "error", wrap=True)
        parts = [titled(name, part) for name, part in controls.items()]
        if in_pairs:  # Or a long form would not fit on a small screen.
            halves = [(column(part, None), 1) for part in parts]
            parts = [row(*halves[n : n + 2], gap=16) for n in range(0, len(halves), 2)]
        for name, control in controls.items():
            control.setAccessibleName(name)
        self._restored = label("This is what you typed before. Cancel discards it.", "meta")
        self._collisions = column(collisions := QVBoxLayout())
        shown: list[QWidget | str] = [*parts, *([hint] if hint else [])]
        shown += [self._error, self._restored, self._collisions]
        super().__init__(
            parent, title, shown, [(action, self._save)], width=680 if in_pairs else 520
        )
        self.session, self._work = session, work
        self.on_saved: Callable[[Outcome], object] = lambda _outcome: None
        self._place = ""
        self._drafts: list[FieldDraft] = []
        self._has_long_text = False
        self._theirs = ""
        self._overruled: str | None = None
        for part in (self._error, self._restored, self._collisions):
            part.hide()
        collision = partial(Collision, session, "text", self._keep_mine, self.buttons[0].click)
        self._collision = Lazy(collision, collisions)
        self.buttons[0].clicked.connect(self._discard)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.buttons[-1].click)
        next(iter(controls.values())).setFocus()

    def open(self) -> None:
        """What its fields hold by now is their first text, and says what the form is about."""
        found: list[Field] = [*self.findChildren(GrowingText), *self.findChildren(QLineEdit)]
        fields = list(filter(takes_prose, found))
        title, drafts = self.windowTitle(), self.session.drafts
        self._place = FORM + base_of(repr([title, *(field.text() for field in fields)]))
        self._has_long_text = any(isinstance(field, GrowingText) for field in fields)
        self._drafts = [FieldDraft(drafts, field) for field in fields]
        drafts.note_form(self._place, is_open=True)
        drafts.closed.connect(self.reject)  # It must not outlive the space that it would change.
        for field in self._drafts:
            field.show_for(self._place, f"the form “{title}”", field.saved)
        self._restored.setVisible(any(field.draft for field in self._drafts))
        super().open()

    def done(self, result: int) -> None:
        # A slip onto Esc must not cost a long text, but is how people leave a name as it was.
        if result == self.DialogCode.Accepted or not self._has_long_text:
            self._discard()
        self.session.drafts.note_form(self._place, is_open=False)
        super().done(result)

    def base_for(self, first_text: str) -> str:
        """The hash to save with: that of the newer text, once the person has chosen over it."""
        return base_of(first_text if self._overruled is None else self._overruled)

    def _discard(self) -> None:
        for field in self._drafts:
            self.session.drafts.drop(self._place, field.name)

    def _keep_mine(self) -> None:
        self._overruled = self._theirs
        self._save()

    def _choose(self, run: Callable[[], object]) -> None:
        run()

    def _save(self) -> None:
        self.buttons[-1].setEnabled(False)
        self._collisions.hide()
        self.session.change(self._work(), self._finish, self._refuse)

    def _finish(self, outcome: Outcome) -> None:
        if isValid(self):
            self.accept()
        else:
            self._discard()
        self.on_saved(outcome)

    def _refuse(self, error: SpaceError) -> None:
        if not isValid(self):
            self.session.tasks.failed.emit(error)
            return
        self.buttons[-1].setEnabled(True)
        self._error.setText(error.message)
        self._error.setVisible(not isinstance(error, ChangedError))
        if isinstance(error, ChangedError):
            self._theirs, mine = error.theirs, self.findChildren(GrowingText)[0].text()
            self._collision().show_texts(f"{error.theirs.rstrip()}\n", f"{mine.rstrip()}\n")
            self._collisions.show()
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
