"""A person's own version of what a proposal would write."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.bases import base_of
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.editing.conflicts import Collision
from spacekeeper.ui.session.drafts import HAS_DRAFT, PROPOSAL
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row, vertical
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.text_editor import TextEditor


class Editable(NamedTuple):
    today: str | None  # What the space has. None where there is no such file.
    proposed: str


@dataclass
class _Edit:
    proposed: dict[str, str]
    bases: dict[str, str]  # The hash of what the space had when the edit began, by path.
    path: str


class _Parts(QWidget):
    def __init__(self, collision: Collision) -> None:
        super().__init__()
        self.files, self.editor = ChoiceField(), TextEditor("Text to apply")
        self.files.setAccessibleName("File to edit")
        self.editor.setMinimumHeight(px(240))
        self.editor.setProperty("field", True)
        self.editor.setProperty(HAS_DRAFT, True)
        self.collision = collision
        top = row(label("Your text", "group"), None, self.files, gap=8)
        column(self.collision, top, self.editor, gap=8, on=self)


class OwnText(QWidget):
    """Edits outlast a look at another proposal, and never silently replace a newer text."""

    state_changed = Signal()
    began = Signal()
    draft_found = Signal()  # The proposal has an edit from before, which `begin` brings back.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drafts = session.drafts
        self._edits: dict[str, _Edit] = {}
        self._proposal: Proposal | None = None
        self._today: Mapping[str, str | None] = {}
        column(place := vertical(), margins=(0, 16, 0, 0), on=self)
        self._parts = Lazy(self._make_parts, place)
        self.hide()

    @property
    def editor(self) -> TextEditor:
        return self._parts().editor

    def show_for(self, proposal: Proposal, today: Mapping[str, str | None]) -> None:
        """`today` has the text that the space has now, for each of the proposal's files."""
        is_other = self._proposal is None or proposal.id != self._proposal.id
        self._proposal, self._today = proposal, today
        edit = self._edit()
        # The same proposal can be edited on its skill's page too.
        if is_other or (edit and self.editor.text() != self.texts()[edit.path]):
            self._show_edit()
        self._show_collision()
        if not edit and any(map(self._draft, today)):
            self.draft_found.emit()

    def begin(self, files: Mapping[str, Editable], path: str) -> None:
        assert self._proposal
        drafts = {name: draft for name in files if (draft := self._draft(name))}
        bases = {name: _base(file.today) for name, file in files.items()}
        self._edits[self._proposal.id] = _Edit(
            proposed={name: file.proposed for name, file in files.items()},
            bases=bases | {name: draft.base for name, draft in drafts.items()},
            path=next(iter(drafts), path),
        )
        self._show_edit()
        self._show_collision()
        if not drafts:  # One that comes back by itself leaves the keys with the list.
            self.editor.setFocus()
            self.began.emit()

    def forget(self, proposal_id: str) -> None:
        if edit := self._edits.pop(proposal_id, None):
            for path in edit.proposed:
                self._drafts.drop(PROPOSAL + proposal_id, path)
        if self._proposal and self._proposal.id == proposal_id:
            self._show_edit()
            self._show_collision()

    def is_editing(self) -> bool:
        return self._edit() is not None

    def is_overtaken(self) -> bool:
        return self._overtaken() is not None

    def texts(self) -> dict[str, str]:
        proposed = edit.proposed if (edit := self._edit()) else {}
        return proposed | {path: draft.text for path in proposed if (draft := self._draft(path))}

    def _make_parts(self) -> _Parts:
        parts = _Parts(Collision(self._session, "file", self._keep_mine, self._take_theirs))
        parts.editor.edited.connect(self._keep)
        parts.files.activated.connect(self._choose_file)
        return parts

    def _edit(self) -> _Edit | None:
        return self._edits.get(self._proposal.id) if self._proposal else None

    def _draft(self, path: str) -> UnsavedText | None:
        return self._drafts.get(PROPOSAL + self._proposal.id, path) if self._proposal else None

    def _keep(self) -> None:
        if not (self._proposal and (edit := self._edit())):
            return
        place, text = PROPOSAL + self._proposal.id, self.editor.text()
        title = f"the proposal “{self._proposal.title}”"
        if text == edit.proposed[edit.path]:
            self._drafts.drop(place, edit.path)
        else:
            self._drafts.put(
                UnsavedText(place, title, text, edit.bases[edit.path], field=edit.path)
            )

    def _overtaken(self) -> str | None:
        """A file that has changed since its edit began."""
        bases = edit.bases if (edit := self._edit()) else {}
        return next((p for p, base in bases.items() if base != _base(self._today.get(p))), None)

    def _show_edit(self) -> None:
        edit = self._edit()
        self.setVisible(edit is not None)
        if edit:
            files = self._parts().files
            files.clear()
            for path in edit.proposed:
                files.addItem(reveal(path.split("/", 2)[-1]), path)
            files.set_value(edit.path)
            files.setVisible(len(edit.proposed) > 1)
            self.editor.set_text(self.texts()[edit.path], edit.path)

    def _show_collision(self) -> None:
        edit, path = self._edit(), self._overtaken()
        if edit and path:
            if edit.path != path:
                edit.path = path
                self._show_edit()
            self._parts().collision.show_texts(self._today.get(path), self.texts()[path])
        elif self._parts.built:
            self._parts().collision.hide()
        self.state_changed.emit()

    def _choose_file(self) -> None:
        if edit := self._edit():
            edit.path = self._parts().files.value()
            self.editor.set_text(self.texts()[edit.path], edit.path)

    def _keep_mine(self) -> None:
        if (edit := self._edit()) and (path := self._overtaken()):
            edit.bases[path] = _base(self._today.get(path))
            self._keep()
            self._show_collision()

    def _take_theirs(self) -> None:
        if self._proposal and (edit := self._edit()) and (path := self._overtaken()):
            del edit.bases[path], edit.proposed[path]
            self._drafts.drop(PROPOSAL + self._proposal.id, path)
            edit.path = next(iter(edit.proposed), "")
            if not edit.proposed:
                del self._edits[self._proposal.id]
            self._show_edit()
            self._show_collision()


def _base(today: str | None) -> str:
    return "" if today is None else base_of(today)
