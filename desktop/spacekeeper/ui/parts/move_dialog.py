"""Asking where a memory or a proposal should move to."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.store.care.known_spaces import KnownSpace
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.roots import AGENT, USER
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.fields import ChoiceField

_ROOTS = ((USER, "User/memory/: yours alone, in every space"), (AGENT, "Agent/memory/"))


def ask_to_move(parent: QWidget, session: Session, move: Callable[[str], Outcome]) -> None:
    def ask(spaces: dict[str, KnownSpace]) -> None:
        others = (space for space in spaces.values() if space.folder != session.space.path)
        place = ChoiceField([*_ROOTS, *((str(space.folder), space.name) for space in others)])
        controls = {"Move to": place}
        FormDialog(
            parent, session, "Move it", controls, "Move", lambda: partial(move, place.value())
        ).open()

    session.tasks.run("read", parent, session.space.workspace.spaces, ask)
