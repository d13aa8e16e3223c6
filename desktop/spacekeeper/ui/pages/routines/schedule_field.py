"""A schedule, picked or typed, above the next runs that it would have."""

from contextlib import suppress
from functools import cache
from itertools import product

from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.records.knowledge import schedule
from spacekeeper.records.tasks.days import WEEKDAYS
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.fields import ChoiceField, line_field
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row

_HOURLY, _TYPED = "every hour", "typed"
_DAILY = (
    "every day",
    "every weekday",
    *(f"every {day.capitalize()}" for day in WEEKDAYS),
    "the first of each month",
    "the last day of each month",
)
_TIMES = [f"{hour:02}:{minute:02}" for hour in range(24) for minute in (0, 30)]


class ScheduleField(QWidget):
    """Picking writes the words, so the text alone is the schedule."""

    def __init__(self, saved: str = "") -> None:
        super().__init__()
        repeats = [(words, wording.sentence_case(words)) for words in (_HOURLY, *_DAILY)]
        self.repeat = ChoiceField(
            [("", "Only when asked"), *repeats, (_TYPED, "As typed")], "Repeat"
        )
        self.time = ChoiceField([(time, time) for time in _TIMES], "Time")
        self.time.set_value("09:00")
        self.words = line_field("Schedule", "Or type it, such as every Monday at 9")
        self._runs = label("", "meta", wrap=True)
        column(row((self.repeat, 1), self.time, gap=8), self.words, self._runs, gap=6, on=self)
        self.setFocusProxy(self.repeat)
        self.repeat.activated.connect(self._write_choice)
        self.time.activated.connect(self._write_choice)
        self.words.textChanged.connect(self._explain)
        self.words.setText(_words(*_choices()[saved]) if saved in _choices() else saved)
        self._explain(self.words.text())

    def saved(self) -> str:
        """As a file would hold it. What cannot be read stays as it is, and saving says why."""
        with suppress(SpaceError):
            return schedule.in_cron(self.words.text())
        return self.words.text()

    def _write_choice(self) -> None:
        if self.repeat.value() == _TYPED:
            self.words.setFocus()
        else:
            self.words.setText(_words(self.repeat.value(), self.time.value()))

    def _explain(self, text: str) -> None:
        try:
            cron = schedule.in_cron(text)
            runs = [wording.moment(t.isoformat()) for t in schedule.next_runs(cron, clock.now())]
            said = schedule.in_words(cron) + (f". Next: {', '.join(runs)}" if runs else "")
        except SpaceError as error:
            cron, said = _TYPED, error.message
        repeat, time = _choices().get(cron, (_TYPED, ""))
        self.repeat.set_value(repeat)
        self.time.set_value(time or self.time.value())
        self.time.setEnabled(repeat in _DAILY)
        self._runs.setText(said)


def _words(repeat: str, time: str) -> str:
    return f"{repeat} at {time}" if repeat in _DAILY else repeat


@cache
def _choices() -> dict[str, tuple[str, str]]:
    """What can be picked, by its cron."""
    pairs = [("", ""), (_HOURLY, ""), *product(_DAILY, _TIMES)]
    return {schedule.in_cron(_words(*pair)): pair for pair in pairs}
