"""The cases that a trial can run, and their editor."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.skills.cases import Case
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.editing.form_dialog import FormDialog
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.plain_text import GrowingText
from spacekeeper.ui.widgets.rows import Row
from spacekeeper.ui.widgets.tick_list import TickList

_SHOULD = {True: "Should load the skill", False: "Should not load it"}


class CaseList(QWidget):
    changed = Signal()

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session, self._name = session, name
        self._cases: Sequence[Case] = ()
        self._triggers = self._can_save = False
        self.list, self._typed = TickList("Cases"), line_field("Request", "Or type a request")
        self._should = _should_field()
        self._none = label("It has no cases yet.", "description")
        self._add = Button("Add…", run=partial(self._edit, None))
        self._change = Button("Edit…", run=lambda: self._edit(self._current()))
        self._remove = Button("Remove", run=self._remove_current)
        buttons = row(self._add, self._change, self._remove, None, gap=6)
        column(self._none, (self.list, 1), buttons, self._typed, self._should, gap=8, on=self)
        for signal in (self.list.ticks_changed, self._typed.textChanged, self._should.activated):
            signal.connect(lambda *_: self.changed.emit())
        self.list.current_key_changed.connect(self._show_buttons)
        self.list.key_activated.connect(self._change.click)

    def show_cases(self, cases: Sequence[Case], *, triggers: bool, can_save: bool) -> None:
        self._triggers, self._can_save = triggers, can_save
        self._should.setVisible(triggers)
        self._none.setVisible(not cases)
        if cases != self._cases:
            self._cases = cases
            self.list.offer(list(enumerate(cases)), lambda numbered: _row(*numbered))
        self._show_buttons()

    def chosen(self) -> list[Case]:
        """A typed request is run in place of the list."""
        if typed := self._typed.text().strip():
            should = self._should.value() == "yes" if self._triggers else None
            return [Case(typed, should_trigger=should)]
        return [case for n, case in enumerate(self._cases) if str(n) not in self.list.unticked]

    def _current(self) -> Case | None:
        return item[1] if (item := self.list.current_item()) else None

    def _show_buttons(self) -> None:
        case = self._current()
        self._add.setEnabled(self._can_save)
        self._change.setEnabled(self._can_save and case is not None)
        self._change.set_content("Keep…" if case and case.origin else "Edit…")
        self._remove.setEnabled(self._can_save and case is not None and not case.origin)

    def _remove_current(self) -> None:
        skills = self._session.space.skills
        self._session.change(partial(skills.set_case, self._name, self._current(), None))

    def _edit(self, case: Case | None) -> None:
        start, old = case or Case(self._typed.text()), case if case and not case.origin else None
        prompt, expected = _box(start.prompt, 3), _box(start.expected, 2)
        assertions, files = _box("\n".join(start.assertions), 3), _box("\n".join(start.files), 1)
        should, triggers = _should_field(), self._triggers
        should.set_value("no" if start.should_trigger is False else "yes")
        controls: dict[str, QWidget] = {"Request to run": prompt}
        if triggers:
            controls["Expected"] = should
        else:
            controls |= {"Expected result": expected, "Assertions, one to a line": assertions}
            controls["Input files in the skill, one to a line"] = files

        def read() -> Callable[[], Outcome]:
            new = Case(prompt.text(), expected.text(), _lines(assertions), _lines(files))
            if triggers:
                new = Case(new.prompt, should_trigger=should.value() == "yes")
            return partial(self._session.space.skills.set_case, self._name, old, new)

        title = f"A case of {self._name}"
        dialog = FormDialog(self, self._session, title, controls, "Save", read)
        dialog.on_saved = lambda _outcome: self._typed.clear()
        dialog.open()


def _should_field() -> ChoiceField:
    return ChoiceField(
        [("yes", _SHOULD[True]), ("no", _SHOULD[False])], "Should it load the skill?"
    )


def _box(text: str, lines: int) -> GrowingText:
    box = GrowingText("", "body", lines, lines)
    box.setPlainText(text)
    return box


def _lines(box: GrowingText) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, box.text().splitlines())))


def _row(number: int, case: Case) -> Row:
    checks = counted(len(case.assertions), "assertion") if case.assertions else "You judge it"
    about = checks if case.should_trigger is None else _SHOULD[case.should_trigger]
    detail = " · ".join(filter(None, [case.origin, about]))
    return Row(str(number), reveal(shorten(case.prompt, 200)), detail)
