"""The editor of a few fields that show one thing after another, such as each agent in turn."""

from collections.abc import Mapping
from functools import partial

from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.editor import Editor, Then
from spacekeeper.ui.editing.field_draft import Field, FieldDraft
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.fields import ChoiceField

Typed = Mapping[str, UnsavedText]  # By the field's name.


class FieldEditor(Editor):
    """An editor whose text is in drafts, so that it can also save what no longer shows."""

    def __init__(
        self, session: Session, prefix: str, fields: Mapping[str, Field | ChoiceField]
    ) -> None:
        """`prefix` and a thing's key make the place of its drafts."""
        super().__init__(session, "text")
        self._prefix, self._key = prefix, ""
        self._fields = [FieldDraft(session.drafts, field, name) for name, field in fields.items()]
        self._compared: tuple[str, str] | None = None
        for field in self._fields:
            field.changed.connect(self._compare)

    def unsaved(self) -> list[str]:
        titles = (draft.title for typed in self._edited().values() for draft in typed.values())
        return list(dict.fromkeys(titles))

    def _write(self, key: str, typed: Typed) -> Outcome:
        """Off the window's thread."""
        raise NotImplementedError

    def _show_saved(self, key: str, title: str, saved: Mapping[str, str]) -> None:
        if key != self._key:
            self.refusal.hide()
        self._key = key
        for field in self._fields:
            field.show_for(self._prefix + key, title, saved[field.name])

    def _can_save_shown(self) -> bool:
        return any(field.draft for field in self._fields) and not self._overtaken()

    def _edited(self) -> dict[str, dict[str, UnsavedText]]:
        drafts, names = self.session.drafts, {field.name for field in self._fields}
        edited: dict[str, dict[str, UnsavedText]] = {}
        for draft_key, draft in drafts.all().items():
            key = draft.place.removeprefix(self._prefix)
            is_ours = key not in ("", draft.place) and draft.field in names
            if is_ours and draft_key not in drafts.strays:
                edited.setdefault(key, {})[draft.field] = draft
        return edited

    def _send(self, then: Then) -> None:
        edited = self._edited()
        key = self._key if self._key in edited else next(iter(edited))

        def done(_outcome: Outcome) -> None:
            for draft in edited[key].values():
                self.session.drafts.note_saved(draft)
            self._set_saving(False)
            self.session.refresh_status()
            then()

        self._set_saving(True)
        typed = "\n".join(draft.text for draft in edited[key].values())
        write = partial(self._write, key, edited[key])
        self.session.change(write, done, partial(self._refuse, typed))

    def _overtaken(self) -> FieldDraft | None:
        return next((field for field in self._fields if field.is_overtaken()), None)

    def _compare(self) -> None:
        field = self._overtaken()
        texts = (field.saved, field.draft.text) if field and field.draft else None
        if texts is None:
            self.collision.hide()
        elif texts != self._compared or self.collision().isHidden():
            self.refusal.hide()
            self.collision().show_texts(*(f"{text.rstrip()}\n" for text in texts))
        self._compared = texts
        self.state_changed.emit()

    def _keep_mine(self) -> None:
        if field := self._overtaken():
            field.keep_mine()
        if self._can_save_shown():
            self.save()

    def _take_theirs(self) -> None:
        if field := self._overtaken():
            field.discard()
