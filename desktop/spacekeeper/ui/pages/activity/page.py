"""The Activity page: every change to the space, and the way back from each."""

from datetime import date, timedelta
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.store.core.activity import Filter, day_of
from spacekeeper.store.core.change import Revision
from spacekeeper.ui.editing.history.differences import first_diffs, plain_diff
from spacekeeper.ui.editing.history.view import HistoryView, Past
from spacekeeper.ui.editing.short_dialogs import ask_for_values
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader

_BETWEEN = "between"
_PERIODS = (("", "Any date"), ("1", "Today"), ("7", "Last 7 days"), ("30", "Last 30 days"))


class ActivityPage(Page):
    title, icon = "Activity", "activity"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads = session.latest(self)
        self._days: tuple[date | None, date | None] = (None, None)
        self.history = HistoryView(session, "Undo this", is_page=True)
        self.actor, self.kind = ChoiceField([("", "Anyone")]), ChoiceField([("", "Any kind")])
        self.period = ChoiceField([*_PERIODS, (_BETWEEN, "Between…")])
        header = PageHeader(self.title)
        for name, field in (("Actor", self.actor), ("Kind", self.kind), ("Date", self.period)):
            field.setAccessibleName(name)
            field.setFixedWidth(px(140))
            header.add_action(field)
        self.actor.currentIndexChanged.connect(self._filter)
        self.kind.currentIndexChanged.connect(self._filter)
        self.period.activated.connect(self._choose_days)
        self._filter()
        session.changed.connect(self.history.invalidate)
        session.changed.connect(self.invalidate)
        column(header, (self.history, 1), on=self)

    def panes(self) -> list[QWidget]:
        return [self.history.list, self.history.diff, self.actor]

    def reload(self) -> None:
        self._reads.run(self.session.space.activity.choices, self._offer)

    def _offer(self, choices: tuple[tuple[str, ...], tuple[str, ...]]) -> None:
        for field, values in zip((self.actor, self.kind), choices, strict=True):
            for value in values:
                name = (
                    wording.who(value, self.session.space.actor) if field is self.actor else value
                )
                if field.findData(value) < 0:
                    field.addItem(wording.sentence_case(name), value)

    def _choose_days(self) -> None:
        if (period := self.period.value()) == _BETWEEN:
            since, until = (day or clock.today() for day in self._days)
            fields = {"From": since.isoformat(), "To": until.isoformat()}
            ask_for_values(self, "Show the days", fields, "Show", self._set_days)
        else:
            self._days = (clock.today() - timedelta(int(period) - 1) if period else None, None)
            self._filter()

    def _set_days(self, since: str, until: str) -> None:
        try:
            self._days = (day_of(since), day_of(until))
        except SpaceError as error:
            self.session.tasks.failed.emit(error)
        self._filter()

    def _filter(self) -> None:
        wanted = Filter(self.actor.value(), self.kind.value(), *self._days)
        revisions = partial(self.session.space.activity.list, wanted)
        past = Past(revisions, self._compare, self._undo, own_change=self._own_change)
        self.history.show_past(past)

    def _own_change(self, revision: Revision) -> list[FileDiff]:
        return self._compare(self.session.space.activity.before(revision), revision)

    def _compare(self, older: Revision | None, newer: Revision) -> list[FileDiff]:
        changed = self.session.space.differences(older, newer)
        return first_diffs(changed, lambda file: plain_diff(file.path, *file.contents()))

    def _undo(self, revision: Revision) -> None:
        self.session.undo(revision.revision)
