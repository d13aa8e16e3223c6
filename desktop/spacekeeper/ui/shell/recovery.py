"""Offering the text that was unsaved when the app last stopped without closing."""

from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.space import Space
from spacekeeper.store.change import Outcome
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.dialogs import Choice, Dialog
from spacekeeper.ui.widgets.plain_text import PlainText
from spacekeeper.workspace.unsaved import UnsavedText

_LONGEST_SHOWN = 20_000


def offer_unsaved(parent: QWidget, session: Session) -> None:
    session.write(parent, session.space.unsaved.all, partial(_offer, parent, session))


def _offer(parent: QWidget, session: Session, found: dict[str, UnsavedText]) -> None:
    if not found:
        return
    (key, unsaved), *others = found.items()

    def forget(_outcome: object = None) -> None:
        work = partial(session.space.unsaved.keep, key, None)
        session.write(parent, work, lambda _: _offer(parent, session, dict(others)))

    save = partial(session.change, partial(_save, session.space, unsaved), forget)
    parts: list[QWidget | str] = [
        f"Spacekeeper stopped while you were editing “{unsaved.title}”. This is what you had. "
        "If the original has changed since, yours is saved beside it.",
        PlainText("Unsaved text", unsaved.text[:_LONGEST_SHOWN]),
    ]
    choices: list[Choice] = [("Discard it", forget), ("Save it", save)]
    Dialog(parent, "Unsaved text", parts, choices, leave="Later", width=600).open()


def _save(space: Space, unsaved: UnsavedText) -> Outcome:
    place, title, text, base, is_memory = unsaved
    if is_memory:
        if (old := space.memory.find(place)) and old.hash == base:
            return space.memory.edit(place, text, None if title == old.title else title, base=base)
        return space.memory.add(text, title if place or title != "New memory" else "")
    holder, path = space.holder_of(place)
    now = next(
        (f.hash for f in holder.documents.list(path.rpartition("/")[0]) if f.path == path), ""
    )
    if now and now != base:
        holder, path = space, f"artifacts/unsaved-{base[:8]}-{path.rpartition('/')[2]}"
    return holder.documents.write(path, text, reason=f"Recovered the unsaved text of {place}")
