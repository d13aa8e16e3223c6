"""Writing a task, and reading all of it before confirming it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.records.roster.profile import Profile
from spacekeeper.records.tasks.task import Task
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.parts import task_wording
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.plain_text import GrowingText, PlainText


class TaskDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, members: Sequence[str], task: Task | None = None
    ) -> None:
        """`members` are actors."""
        self._task, self.text = task, GrowingText("", "body", 4, 4)
        owners = dict.fromkeys(["", *members, task.assignee if task else ""])
        self.assignee = ChoiceField([(owner, named(owner)) for owner in owners])
        self.due = line_field("Due", "No date, or one such as Friday or 2027-03-05")
        title, action = ("Edit the task", "Save") if task else ("New task", "Add")
        controls = {"What to do": self.text, "Assignee": self.assignee, "Due": self.due}
        super().__init__(parent, session, title, controls, action, self._change)
        if task:
            self.text.setPlainText(task.request)
            self.assignee.set_value(task.assignee)
            self.due.setText(str(task.due or ""))

    def _change(self) -> Callable[[], Outcome]:
        board, text, owner = self.session.space.board, self.text.text(), self.assignee.value()
        due = self.due.text().strip()
        if not (task := self._task):
            return partial(board.add, text, owner, due=due)
        # Only what was changed here, so that a teammate's change to the other part stays.
        return partial(
            board.set,
            task.id,
            text=None if text == task.request else text,
            assignee=None if owner == task.assignee else owner,
            due=None if due == str(task.due or "") else due,
            base=self.base_for(task.request),
        )


def ask_to_start(parent: QWidget, session: Session, task: Task) -> None:
    confirm = partial(session.change, partial(session.space.board.confirm, task.id, seen=task.seal))

    def ask(profile: Profile) -> None:
        note = f"{task.agent} starts on this machine. {profile.conduct}"
        parts: list[QWidget | str] = [PlainText("What the agent is asked", task.request), note]
        choice = (task_wording.start_label(task), confirm)
        Dialog(parent, f"Start {task.agent}?", parts, [choice]).open()

    session.tasks.run("read", parent, partial(session.space.profiles.get, task.agent), ask)


def named(actor: str) -> str:
    kind, _, name = actor.partition(":")
    return "Anyone" if not actor else name if kind == "person" else f"{name} ({kind})"
