"""What an editor shows when a save is refused, or its file changes under unsaved text."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.diff import hunks
from spacekeeper.store.secrets.gate import SecretError
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.diff_view import DiffView, FileDiff
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import Banner


class Refusal(Banner):
    """Why a text was not saved. Where a secret may be a false alarm, the person can say so."""

    def __init__(self, session: Session) -> None:
        super().__init__(dismissible=True)
        self._session = session
        self._text = ""
        self._again: Callable[[], object] = self.hide
        self.false_alarm = self.add_action("Not a secret", self._allow)

    def show_error(self, error: SpaceError, text: str, again: Callable[[], object]) -> None:
        self._text, self._again = text, again
        self.false_alarm.setVisible(isinstance(error, SecretError) and error.may_be_false_alarm)
        self.show_message(error.message, "error")

    def _allow(self) -> None:
        text, secrets = self._text, self._session.space.secrets
        self.hide()
        self._session.write(self, lambda: secrets.allow(text), lambda _count: self._again())


class Collision(QWidget):
    """Both texts stay until the person chooses: theirs in the file, the person's in the editor."""

    def __init__(
        self,
        session: Session,
        what: str,
        keep_mine: Callable[[], object],
        take_theirs: Callable[[], object],
        keep_both: Callable[[], object] | None = None,
    ) -> None:
        super().__init__()
        self._what = what
        self._diffs = session.latest(self)
        self._can_keep_both = keep_both is not None
        self.banner = Banner()
        self.diff = DiffView()
        self._scroller = ScrollColumn(self.diff, width=1200, margins=(0, 0))
        self._scroller.setMinimumHeight(px(96))
        self._scroller.setMaximumHeight(px(170))
        self._theirs, self._mine = Button("", run=take_theirs), Button("", run=keep_mine)
        self._both = Button("Keep both", run=keep_both)
        choices = row(None, self._theirs, self._both, self._mine, gap=8)
        column(self.banner, self._scroller, choices, gap=8, margins=(0, 0, 0, 12), on=self)
        self.hide()

    def show_texts(self, theirs: str | None, mine: str) -> None:
        """`theirs` is None where the file is gone."""
        is_gone = theirs is None
        self.banner.show_message(
            "This file was removed while you were editing. Your text is still here."
            if is_gone
            else f"This {self._what} changed while you were editing. Theirs is marked −, yours +.",
            "warn",
        )
        self._theirs.setText("Discard mine" if is_gone else "Take theirs")
        self._mine.setText("Save mine" if is_gone else "Keep mine")
        self._both.setVisible(self._can_keep_both and not is_gone)
        self._scroller.setVisible(not is_gone)
        self._diffs.run(lambda: [FileDiff("", hunks(theirs or "", mine))], self.diff.set_files)
        self.show()


def ask_to_save(
    parent: QWidget, titles: list[str], save: Callable[[], object], discard: Callable[[], object]
) -> None:
    named = ", ".join(f"“{title}”" for title in titles)
    text = f"Your changes to {named} are lost unless you save them."
    Dialog(parent, "Save your changes?", [text], [("Don’t save", discard), ("Save", save)]).open()
