"""What every editor does: saving on request, and keeping its text when that cannot be done."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.editing.conflicts import Collision, Refusal
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.lazy import Lazy

Then = Callable[[], object]


class Editor(View):
    """A view with text to save. Wherever it stands, closing finds it and asks."""

    state_changed = Signal()  # What it is called, or whether it is saved.

    def __init__(self, session: Session, what: str, keep_both: Then | None = None) -> None:
        """A subclass gives `notices` and `collisions` their places."""
        super().__init__(session)
        self.is_saving = False
        self.notices, self.collisions = QVBoxLayout(), QVBoxLayout()
        self.refusal = Lazy(partial(Refusal, session), self.notices)
        collision = partial(Collision, session, what, self._keep_mine, self._take_theirs, keep_both)
        self.collision = Lazy(collision, self.collisions)

    def unsaved(self) -> list[str]:
        """The titles of what is edited and not saved."""
        raise NotImplementedError

    def save(self, _checked: bool = False, *, then: Then = lambda: None) -> None:
        """`then` is called only if the text is saved."""
        if self.collision.built and not self.collision.built.isHidden():
            self._point_out()
            self.session.said.emit("Choose which text to keep first", None)
        elif self.is_saving:
            self.session.write(self, lambda: None, lambda _: self.unsaved() or then())
        elif self.unsaved():
            self._send(then)
        else:
            then()

    def _send(self, then: Then) -> None:
        raise NotImplementedError

    def _keep_mine(self) -> None:
        raise NotImplementedError

    def _take_theirs(self) -> None:
        raise NotImplementedError

    def _point_out(self) -> None:
        """A refusal or a collision needs to be seen."""

    def _set_saving(self, is_saving: bool) -> None:
        self.is_saving = is_saving
        if is_saving:
            self.refusal.hide()
            self.collision.hide()
        self.state_changed.emit()

    def _refuse(self, typed: str, error: SpaceError) -> None:
        self._set_saving(False)
        self._point_out()
        self.refusal().show_error(error, typed, self.save)
        if not self.isVisible():
            self.session.tasks.failed.emit(error)
        self.reload()


def unsaved_in(holder: QWidget) -> list[str]:
    return sorted(title for editor in holder.findChildren(Editor) for title in editor.unsaved())


def save_all_in(holder: QWidget, then: Then) -> None:
    """Each editor is shown as it saves. `then` is called only if everything was saved."""
    editor = next((editor for editor in holder.findChildren(Editor) if editor.unsaved()), None)
    if editor is None:
        then()
        return
    above: QWidget | None = editor
    while above := above and above.parentWidget():
        if isinstance(above, View):
            above.bring_forward(editor)
    editor.save(then=partial(save_all_in, holder, then))
