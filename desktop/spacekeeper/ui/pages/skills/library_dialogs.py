"""The questions about one skill or several: reviewing, tags and projects, personal copies."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.inspection import SkillInspection
from spacekeeper.records.skills.names import called, some_of
from spacekeeper.records.skills.personal import MOVING, Original, effect_of
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme.fonts import px
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.layout import row
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.tick_list import TickList

_FINDS = {
    "invisible": ("piece of invisible text", "pieces of invisible text"),
    "unrecorded": ("file that could not be inspected", "files that could not be inspected"),
    "secrets": ("key", ""),
    "comments": ("hidden comment", ""),
    "scripts": ("script", ""),
    "tools": ("tool grant", ""),
    "addresses": ("address", "addresses"),
    "dead_links": ("dead link", ""),
}
_MOST_NAMED = 4


def ask_to_review(parent: QWidget, session: Session, skills: Sequence[Skill]) -> None:
    shelf = session.space.skills

    def ask(found: dict[str, SkillInspection]) -> None:
        ticks = TickList("Skills to review")
        ticks.setFixedHeight(px(56) * min(len(found), 6))

        def mark() -> None:
            seen = {name: one.state for name, one in found.items() if name not in ticks.unticked}
            session.change(partial(shelf.review_many, seen))

        note = "This is what each holds beside its text. Open a skill to read it."
        parts: list[QWidget | str] = [note, ticks, row(ticks.all_or_none, None)]
        title = f"Review {called(list(found))}"
        dialog = Dialog(parent, title, parts, [("Mark as reviewed", mark)], width=600)
        ticks.ticks_changed.connect(
            lambda: dialog.buttons[-1].setEnabled(len(ticks.unticked) < len(found))
        )
        ticks.offer(list(found), lambda name: Row(name, name, _finds(found[name])))
        dialog.open()

    session.tasks.run("slow", parent, lambda: {s.name: shelf.inspect(s.name) for s in skills}, ask)


def ask_for_labels(parent: QWidget, session: Session, skills: Sequence[Skill]) -> None:
    names = [skill.name for skill in skills]
    # Several start from what they all have, and a field that is left alone changes nothing.
    first = {
        "Tags": _shared([skill.tags for skill in skills]),
        "Projects that get it": _shared([skill.projects for skill in skills]),
    }

    def assign(*typed: str) -> Outcome:
        pairs = zip(typed, first.values(), strict=True)
        tags, projects = (None if new == old else new.split(",") for new, old in pairs)
        if tags is projects:
            return Outcome("applied", names[0], note="Nothing needed changing")
        return session.space.library.assign(names, tags=tags, projects=projects)

    def ask(known: list[str]) -> None:
        hint = "Put commas between several. With no project, all get it."
        hint += f" This space knows {some_of(known, 12)}." if known else ""
        title = f"Tags and projects of {called(names)}"
        ChangeDialog(parent, session, title, first, "Save", assign, hint=hint).open()

    session.tasks.run("read", parent, lambda: session.space.library.projects(), ask)


def ask_to_move_aside(parent: QWidget, session: Session, originals: Sequence[Original]) -> Dialog:
    names = list(dict.fromkeys(original.name for original in originals))

    def move() -> Outcome:
        session.space.skills.move_originals(names)
        return Outcome("applied", names[0], note=f"Moved your own {called(names)} aside")

    said = [reveal(effect_of(original.path)) for original in originals[:_MOST_NAMED]]
    said += [f"And {more:,} more."] if (more := len(originals) - len(said)) else []
    choice = ("Move aside", partial(session.change, move))
    title = "Move the originals aside?"
    return Dialog(parent, title, [*said, MOVING], [choice], leave="Leave them", width=560)


def _shared(labels: list[tuple[str, ...]]) -> str:
    return ", ".join(word for word in labels[0] if all(word in others for others in labels))


def _finds(found: SkillInspection) -> str:
    counts = ((len(getattr(found, kind)), words) for kind, words in _FINDS.items())
    return ", ".join(counted(count, *words) for count, words in counts if count) or "Only text"
