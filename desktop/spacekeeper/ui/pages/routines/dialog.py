"""Writing a routine."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.records.knowledge.routine import Routine
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.pages.routines.schedule_field import ScheduleField
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.plain_text import GrowingText

_TEAMWORK = (
    ("full", "Are recorded as events"),
    ("events", "The same; a side fact in OpenRoutines"),
    ("off", "Leave no events"),
)


class RoutineDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, agents: Sequence[str], old: Routine | None = None
    ) -> None:
        self._old = old
        self.name = line_field("Name", "Such as Weekly link check")
        self.prompt = GrowingText("", "body", 5, 5)
        when = self.schedule = ScheduleField(old.schedule if old else "")
        names = dict.fromkeys([*([old.agent] if old and old.agent else []), *agents])
        self.agent, self.teamwork = ChoiceField([(n, n) for n in names]), ChoiceField(_TEAMWORK)
        controls: dict[str, QWidget] = {} if old else {"Name": self.name}
        if old and old.is_built_in:
            controls["Schedule"] = when
        else:
            controls |= {"Prompt": self.prompt, "Schedule": when}
            controls |= {"Agent": self.agent, "Its runs": self.teamwork}
        title, action = (f"Edit {old.title}", "Save") if old else ("New routine", "Add")
        super().__init__(parent, session, title, controls, action, self._change)
        self.schedule.words.textChanged.connect(self.adjustSize)
        if old:
            self.prompt.setPlainText(old.prompt)
            self.teamwork.set_value(old.teamwork)

    def _change(self) -> Callable[[], Outcome]:
        routines, old = self.session.space.routines, self._old
        keys = {"schedule": self.schedule.saved()}
        if old and old.is_built_in:
            return partial(routines.edit, old.name, None, base=None, **keys)
        keys |= {"agent": self.agent.currentText(), "teamwork": self.teamwork.value()}
        if old:
            # Only what was changed here, so that a teammate's change to another part stays.
            keys = {key: value for key, value in keys.items() if value != getattr(old, key)}
            prompt = None if self.prompt.text() == old.prompt else self.prompt.text()
            return partial(routines.edit, old.name, prompt, base=self.base_for(old.prompt), **keys)
        return partial(routines.add, self.name.text().strip(), self.prompt.text(), **keys)
