"""A person's own version of what a proposal would write."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.review.proposal import Proposal
from spacekeeper.ui.editing import Collision
from spacekeeper.ui.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.text_editor import TextEditor


class Editable(NamedTuple):
    today: str | None  # What the space has. None where there is no such file.
    proposed: str


@dataclass
class _Edit:
    title: str
    began: dict[str, Editable]
    texts: dict[str, str]
    path: str

    def changed(self) -> dict[str, str]:
        return {p: text for p, text in self.texts.items() if text != self.began[p].proposed}


class _Parts(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.files, self.editor = ChoiceField(), TextEditor("Text to apply")
        self.files.setAccessibleName("File to edit")
        self.editor.setMinimumHeight(px(240))
        self.editor.setProperty("field", True)
        self.collision = Collision(session, can_keep_both=False)
        top = row(label("Your text", "group"), None, self.files, gap=8)
        column(self.collision, top, self.editor, gap=8, on=self)


class OwnText(QWidget):
    """Edits outlast a look at another proposal, and never silently replace a newer text."""

    state_changed = Signal()
    began = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._edits: dict[str, _Edit] = {}
        self._proposal: Proposal | None = None
        self._today: Mapping[str, str | None] = {}
        place = QVBoxLayout(self)
        place.setContentsMargins(0, 16, 0, 0)
        self._parts = Lazy(self._make_parts, place)
        self.hide()

    @property
    def editor(self) -> TextEditor:
        return self._parts().editor

    def show_for(self, proposal: Proposal, today: Mapping[str, str | None]) -> None:
        """`today` has the text that the space has now, for each of the proposal's files."""
        self._keep()
        is_other = proposal != self._proposal
        self._proposal, self._today = proposal, today
        if is_other:
            self._show_edit()
        self._show_collision()

    def begin(self, files: Mapping[str, Editable], path: str) -> None:
        assert self._proposal
        texts = {name: file.proposed for name, file in files.items()}
        self._edits[self._proposal.id] = _Edit(self._proposal.title, dict(files), texts, path)
        self._show_edit()
        self._show_collision()
        self.editor.setFocus(Qt.FocusReason.OtherFocusReason)
        self.began.emit()

    def forget(self, proposal_id: str) -> None:
        self._edits.pop(proposal_id, None)
        if self._proposal and self._proposal.id == proposal_id:
            self._show_edit()
            self._show_collision()

    def is_editing(self) -> bool:
        return self._edit() is not None

    def is_overtaken(self) -> bool:
        return self._overtaken() is not None

    def texts(self) -> dict[str, str]:
        self._keep()
        return dict(edit.texts) if (edit := self._edit()) else {}

    def edited_titles(self) -> list[str]:
        self._keep()
        waiting = {proposal.id for proposal in self._session.status.proposals}
        return [e.title for key, e in self._edits.items() if key in waiting and e.changed()]

    def _make_parts(self) -> _Parts:
        parts = _Parts(self._session)
        parts.files.activated.connect(self._choose_file)
        parts.collision.keep_mine.connect(self._keep_mine)
        parts.collision.take_theirs.connect(self._take_theirs)
        return parts

    def _edit(self) -> _Edit | None:
        return self._edits.get(self._proposal.id) if self._proposal else None

    def _keep(self) -> None:
        if edit := self._edit():
            edit.texts[edit.path] = self.editor.text()

    def _overtaken(self) -> str | None:
        """A file that has changed since its edit began."""
        began = edit.began if (edit := self._edit()) else {}
        return next((p for p, file in began.items() if file.today != self._today.get(p)), None)

    def _show_edit(self) -> None:
        edit = self._edit()
        self.setVisible(edit is not None)
        if edit:
            files = self._parts().files
            files.clear()
            for path in edit.texts:
                files.addItem(reveal(path.split("/", 2)[-1]), path)
            files.set_value(edit.path)
            files.setVisible(len(edit.texts) > 1)
            self.editor.set_text(edit.texts[edit.path], edit.path)

    def _show_collision(self) -> None:
        edit, path = self._edit(), self._overtaken()
        if edit and path:
            if edit.path != path:
                edit.path = path
                self._show_edit()
            self._parts().collision.show_texts(self._today.get(path), edit.texts[path])
        elif self._parts.built:
            self._parts().collision.hide()
        self.state_changed.emit()

    def _choose_file(self) -> None:
        self._keep()
        if edit := self._edit():
            edit.path = self._parts().files.value()
            self.editor.set_text(edit.texts[edit.path], edit.path)

    def _keep_mine(self) -> None:
        self._keep()
        if (edit := self._edit()) and (path := self._overtaken()):
            edit.began[path] = edit.began[path]._replace(today=self._today.get(path))
            self._show_collision()

    def _take_theirs(self) -> None:
        self._keep()
        if self._proposal and (edit := self._edit()) and (path := self._overtaken()):
            del edit.began[path], edit.texts[path]
            edit.path = next(iter(edit.texts), "")
            if not edit.texts:
                del self._edits[self._proposal.id]
            self._show_edit()
            self._show_collision()
