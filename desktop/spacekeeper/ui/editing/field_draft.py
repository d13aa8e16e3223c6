"""A field whose unsaved text outlasts a look at something else, closing and a kill."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit

from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.bases import base_of
from spacekeeper.ui.session.drafts import HAS_DRAFT, Drafts
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.plain_text import GrowingText

Field = QLineEdit | GrowingText


def takes_prose(field: Field) -> bool:
    is_secret = isinstance(field, QLineEdit) and field.echoMode() != QLineEdit.EchoMode.Normal
    return not is_secret and not field.isReadOnly()


class FieldDraft(QObject):
    """It fills its field: with the draft for the place that is shown, or else the saved text."""

    changed = Signal()

    def __init__(self, drafts: Drafts, field: Field | ChoiceField, name: str = "") -> None:
        """`name` tells it from the other fields of the same place."""
        assert isinstance(field, ChoiceField) or takes_prose(field)
        super().__init__(field)
        self._drafts, self._field = drafts, field
        self.name = name or field.accessibleName()
        self.saved = self._shown = self._text()
        self._place = self._title = ""
        self._is_filling = False
        field.setProperty(HAS_DRAFT, True)
        edited = field.currentIndexChanged if isinstance(field, ChoiceField) else field.textChanged
        edited.connect(self._note_typing)
        drafts.changed.connect(self._fill)
        drafts.saved.connect(self._take_saved)

    @property
    def draft(self) -> UnsavedText | None:
        return self._drafts.get(self._place, self.name)

    def show_for(self, place: str, title: str, saved: str = "") -> None:
        """`title` says what the text is, such as "a message in “Release”"."""
        self._place, self._title, self.saved = place, title, saved
        if self.draft and self.is_overtaken() and self.draft.text.strip() == saved.strip():
            self.discard()
        self._fill()

    def is_overtaken(self) -> bool:
        return self.draft is not None and self.draft.base != base_of(self.saved)

    def keep_mine(self) -> None:
        if draft := self.draft:
            self._drafts.put(draft._replace(base=base_of(self.saved)))

    def discard(self) -> None:
        self._drafts.drop(self._place, self.name)

    def _text(self) -> str:
        return self._field.value() if isinstance(self._field, ChoiceField) else self._field.text()

    def _note_typing(self) -> None:
        if self._is_filling or not self._place:
            return
        text = self._shown = self._text()
        if text == self.saved:
            self.discard()
        else:
            base = self.draft.base if self.draft else base_of(self.saved)
            self._drafts.put(UnsavedText(self._place, self._title, text, base, field=self.name))

    def _take_saved(self, sent: UnsavedText) -> None:
        if (sent.place, sent.field) == (self._place, self.name):
            self.saved = sent.text

    def _fill(self) -> None:
        text = self.draft.text if self.draft else self.saved
        if self._place and text != self._shown:
            self._shown, self._is_filling = text, True
            if isinstance(self._field, ChoiceField):
                self._field.set_value(text)
            elif isinstance(self._field, QLineEdit):
                self._field.setText(text)
            else:
                self._field.setPlainText(text)
                self._field.moveCursor(self._field.textCursor().MoveOperation.End)
            self._is_filling = False
        self.changed.emit()
