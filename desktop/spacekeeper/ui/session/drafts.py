"""Copying what is typed and not saved to the disk, a moment after each edit.

An editor, which asks before it closes, is watched. Any other field has a `FieldDraft`.
"""

import uuid
from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files.unsaved import UnsavedText
from spacekeeper.space import Space
from spacekeeper.store.core.bases import base_of
from spacekeeper.ui.session.tasks import Tasks

_AFTER = 1000
HAS_DRAFT = "has_draft"  # A property of each field whose text is kept.
# How a draft's place begins. The rest names one thread, agent, proposal or form.
THREAD, AGENT, PROPOSAL, FORM = "thread:", "agent:", "proposal:", "form:"
Look = Callable[[], UnsavedText | None]


class Drafts(QObject):
    changed = Signal()
    loaded = Signal()  # What the last run left has arrived.
    closed = Signal()
    saved = Signal(object)  # A draft whose text is now in the space.

    def __init__(self, space: Space, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._space, self._tasks = space, tasks
        self._editors: dict[str, Look] = {}
        self._texts: dict[str, UnsavedText] = {}  # The fields', and those of the last run.
        self._on_disk: dict[str, UnsavedText] = {}
        self._errors: dict[str, SpaceError] = {}
        self._is_closed = False
        self.open_forms: set[str] = set()
        self.strays: list[str] = []  # The keys of those that have no field to come back in.
        self._timer = QTimer(self, singleShot=True, interval=_AFTER)
        self._timer.timeout.connect(self._write)
        tasks.run("write", self, space.unsaved.all, self._take_loaded)

    def watch(self, editor: QObject, look: Look, *signals: SignalInstance) -> None:
        self._editors[key := uuid.uuid4().hex] = look
        editor.setProperty(HAS_DRAFT, True)
        editor.destroyed.connect(lambda: self._editors.pop(key, None))
        for signal in (*signals, editor.destroyed):
            signal.connect(self._write_soon)

    def all(self) -> dict[str, UnsavedText]:
        """By key, without those of the editors that are open."""
        return dict(self._texts)

    def get(self, place: str, field: str) -> UnsavedText | None:
        return self._texts.get(_key(place, field))

    def put(self, draft: UnsavedText) -> None:
        if self.get(draft.place, draft.field) != draft:
            self._texts[_key(draft.place, draft.field)] = draft
            self._note_change()

    def drop(self, place: str, field: str) -> None:
        self.forget(_key(place, field))

    def forget(self, key: str) -> None:
        if self._texts.pop(key, None):
            self._note_change()

    def note_saved(self, sent: UnsavedText) -> None:
        """What was typed during the save is now an edit of the text that was saved."""
        self.saved.emit(sent)
        now = self.get(sent.place, sent.field)
        if now and now.text != sent.text:
            self.put(now._replace(base=base_of(sent.text)))
        else:
            self.drop(sent.place, sent.field)

    def note_sent(self, place: str, field: str, text: str) -> None:
        """For a field that empties when it is used. What was typed after `text` stays."""
        now = self.get(place, field)
        if now and now.text == text:
            self.drop(place, field)
        elif now:
            self.put(now._replace(text=now.text.removeprefix(text)))

    def note_form(self, place: str, *, is_open: bool) -> None:
        (self.open_forms.add if is_open else self.open_forms.discard)(place)
        self.changed.emit()

    def obstacle(self) -> SpaceError | None:
        """Why a field's text would be lost by closing now."""
        return next((error for key, error in self._errors.items() if key in self._texts), None)

    def close(self, given_up: Collection[str] | None) -> None:
        """`given_up` are the titles that the person chose not to save; None if nobody was asked."""
        if given_up is not None:
            self._editors.clear()
            self._texts = {
                key: draft
                for key, draft in self._texts.items()
                if not (draft.field and draft.title in given_up)
            }
        self._write()
        self._is_closed = True
        self.closed.emit()

    def _take_loaded(self, found: dict[str, UnsavedText]) -> None:
        self._texts, self._on_disk = found | self._texts, found | self._on_disk
        self.changed.emit()
        self.loaded.emit()

    def _note_change(self) -> None:
        self._write_soon()
        self.changed.emit()

    def _write_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _write(self) -> None:
        if self._is_closed:
            return
        texts = self._texts | {key: text for key, look in self._editors.items() if (text := look())}
        for key in texts.keys() | self._on_disk.keys():
            if texts.get(key) != self._on_disk.get(key) or key in self._errors:
                keep = partial(self._space.unsaved.keep, key, texts.get(key))
                done, failed = partial(self._note_written, key), partial(self._note_error, key)
                self._tasks.run("write", self, keep, done, failed)
        self._on_disk = texts

    def _note_written(self, key: str, _result: None) -> None:
        self._errors.pop(key, None)

    def _note_error(self, key: str, error: SpaceError) -> None:
        if not self._errors:
            message = f"No copy can be kept of what you are typing. {error.message}"
            self._tasks.failed.emit(SpaceError(error.code, message))
        self._errors[key] = error


def _key(place: str, field: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, ascii((place, field))).hex
