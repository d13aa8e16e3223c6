"""The Board page: a column for each state, above the chosen task's details."""

from datetime import date
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.tasks.task import (
    CANCELLED,
    CAPTURED,
    DONE,
    OPEN,
    PATH,
    RUNNING,
    STATES,
    Task,
)
from spacekeeper.space import Space
from spacekeeper.ui.pages.room.board.column import Column
from spacekeeper.ui.pages.room.board.dialogs import TaskDialog, ask_to_start, named
from spacekeeper.ui.parts import task_wording
from spacekeeper.ui.parts.links import open_file
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command, bind, given
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.rows import RowIndex
from spacekeeper.ui.widgets.search_field import SearchField

_TABS = ("All", "Mine", "Agents’")
_NO_TASKS = "Tasks for people and agents go here. An instruction in a team’s room becomes one."
_HINT = "Drag a card to another column, or move it with Shift+← and Shift+→."


class _Listing(NamedTuple):
    tasks: dict[str, Task]
    columns: dict[str, tuple[list[Task], RowIndex]]
    members: list[str]


class BoardPage(Page):
    title, icon = "Board", "square-kanban"
    watched = (PATH, "roster.md", "decisions", "agents")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listing = _Listing({}, {}, [])
        self._chosen = ""
        self._is_listing = self._must_focus = False
        self._reads = session.latest(self)
        self.columns = {state: Column(state, session.space.actor) for state in STATES}
        self.header, self.search = PageHeader(self.title, _TABS), SearchField("Search tasks")
        self.search.setMaximumWidth(px(200))
        self._new = Button("New task", "primary", icon="plus", run=self._add)
        self.person = ChoiceField([("", "Everyone")], "Show the tasks of")
        self.person.setSizeAdjustPolicy(ChoiceField.SizeAdjustPolicy.AdjustToContents)
        self.person.setMaximumWidth(px(150))
        self.header.add_action(self.person, self.search, self._new)
        self._text, self._facts = ElidedLabel("", "strong"), ElidedLabel(_HINT, "meta")
        self._thread, self._run = (
            Button("Open its thread", "quiet"),
            Button("Open its run", "quiet"),
        )
        self._edit, self._start = Button("Edit", keys="E"), Button("Confirm and start", keys="C")
        buttons = (self._thread, self._run, self._edit, self._start)
        words = column(None, self._text, self._facts, None, gap=2)
        foot = row((words, 1), *buttons, margins=(20, 0, 16, 0), gap=8)
        foot.setFixedHeight(px(60))
        lanes = row(*((lane, 1) for lane in self.columns.values()), margins=(12,) * 4, gap=8)
        self._body = QStackedWidget()
        self._body.addWidget(column((lanes, 1), hairline(), foot))
        self._body.addWidget(EmptyState(self.icon, "No tasks yet", _NO_TASKS))
        column(self.header, (self._body, 1), on=self)

        self._on_tasks = self._task_commands(lanes)
        self._moves = [
            Command("Previous column", partial(self._step, -1), "Left", lanes),
            Command("Next column", partial(self._step, 1), "Right", lanes),
            Command("Move the task left", partial(self._shift, -1), "Shift+Left", lanes),
            Command("Move the task right", partial(self._shift, 1), "Shift+Right", lanes),
        ]
        bind(self, self.commands())
        deeds = (self._open_thread, self._open_run, self._ask_to_edit, self._ask_to_start)
        for button, deed in zip(buttons, deeds, strict=True):
            button.clicked.connect(given(self._task, deed))
        for lane in self.columns.values():
            lane.list.current_key_changed.connect(self._choose)
            lane.list.key_activated.connect(given(self._task, self._ask_to_edit))
            lane.list.menu = self._menu
            lane.list.dragged.connect(self._show_target)
            lane.list.dropped.connect(self._drop)
        self.header.changed.connect(self._choose_tab)
        self.person.currentIndexChanged.connect(self._choose_person)
        self.search.textChanged.connect(self.reload)
        self.search.left.connect(self._focus_board)
        self._show_chosen()

    def commands(self) -> list[Command]:
        return [
            Command("New task", self._add, "Ctrl+N"),
            Command("Search tasks", self.search.setFocus, "/"),
            *self._on_tasks,
            *self._moves,
        ]

    def panes(self) -> list[QWidget]:
        chosen = self._task()
        filled = (state for state, lane in self.columns.items() if lane.list.keys())
        state = chosen.state if chosen else next(filled, OPEN)
        return [self.columns[state].list, self.search, self._new]

    def reveal(self, key: str) -> None:
        self._chosen, self._must_focus = key, True
        self.search.clear()
        self.header.set_current(0)
        self.person.setCurrentIndex(0)
        self.invalidate()

    def reload(self) -> None:
        wanted = (self.header.current(), self.person.value(), self.search.text())
        self._reads.run(partial(_listing, self.session.space, *wanted), self._show)

    def _choose_tab(self, position: int) -> None:
        if position:
            self.person.setCurrentIndex(0)
        self.reload()

    def _choose_person(self, position: int) -> None:
        if position:
            self.header.set_current(0)
        self.reload()

    def _task_commands(self, scope: QWidget) -> list[Command]:
        do = partial(given, self._task)
        return [
            Command("Confirm and start…", do(self._ask_to_start), "C", scope),
            Command("Edit the task…", do(self._ask_to_edit), "E", scope),
            Command("Mark as done, or reopen", do(self._tick), "Space", scope),
            Command("Cancel the task", do(lambda task: self._move(task, CANCELLED)), "Del", scope),
            Command("Open its run", do(self._open_run), "R", scope),
            Command("Open its thread", do(self._open_thread), "T", scope),
        ]

    def _show(self, listing: _Listing) -> None:
        has_focus = any(lane.list.hasFocus() for lane in self.columns.values())
        self._listing, self._is_listing = listing, True
        for actor in dict.fromkeys(
            [*listing.members, *(t.assignee for t in listing.tasks.values())]
        ):
            if self.person.findData(actor) < 0:
                self.person.addItem(named(actor), actor)
        for state, (tasks, index) in listing.columns.items():
            self.columns[state].list.show_tasks(tasks, index)
            self.columns[state].count.setText(f"{len(tasks):,}")
        self._is_listing = False
        self._body.setCurrentIndex(not listing.tasks)
        self._choose(self._chosen)
        if (has_focus or self._must_focus) and listing.tasks:
            self._focus_board()
        self._must_focus = False

    def _choose(self, key: str | None) -> None:
        if key is None or self._is_listing:
            return
        self._is_listing = True
        for lane in self.columns.values():
            if lane.list.current_key() != key:
                lane.list.set_current_key(key)
        self._is_listing = False
        self._chosen = key if any(c.list.current_key() for c in self.columns.values()) else ""
        self._show_chosen()

    def _show_chosen(self) -> None:
        task = self._task()
        for part in (self._text, self._edit):
            part.setVisible(bool(task))
        self._thread.setVisible(bool(task and task.thread))
        self._run.setVisible(bool(task and task.run))
        self._start.setVisible(bool(task and task_wording.can_start(task)))
        self._facts.setText(self._facts_of(task) if task else _HINT)
        if task:
            self._text.setText(reveal(task.text[:500]))
            self._start.set_content(task_wording.start_label(task), "C")

    def _facts_of(self, task: Task) -> str:
        raised = task_wording.raised_by(task, self.session.space.actor)
        return " · ".join(filter(None, (task_wording.standing(task), raised, task.id)))

    def _focus_board(self) -> None:
        self.panes()[0].setFocus()

    def _step(self, way: int) -> None:
        lists = [lane.list for lane in self.columns.values()][::way]
        here = next((n for n, cards in enumerate(lists) if cards.hasFocus()), 0)
        if target := next((cards for cards in lists[here + 1 :] if cards.keys()), None):
            position = min(max(lists[here].currentIndex().row(), 0), len(target.keys()) - 1)
            target.set_current_key(target.keys()[position])
            target.setFocus(Qt.FocusReason.TabFocusReason)

    def _shift(self, way: int) -> None:
        if task := self._task():
            place = STATES.index(task.state) + way
            # Only its own job makes an agent's task run.
            place += way if task.agent and (task.state, way) == (DONE, -1) else 0
            if 0 <= place < len(STATES):
                self._move(task, STATES[place])

    def _tick(self, task: Task) -> None:
        self._move(task, OPEN if task.is_finished else DONE)

    def _move(self, task: Task, state: str) -> None:
        if state != task.state and task_wording.can_start(task) and state in (OPEN, RUNNING):
            self._ask_to_start(task)
        elif state != task.state:
            self.session.change(partial(self.session.space.board.set, task.id, state))

    def _state_at(self, point: QPoint | None) -> str:
        lanes = self.columns.items()
        under = (
            s for s, lane in lanes if point and lane.rect().contains(lane.mapFromGlobal(point))
        )
        return next(under, "")

    def _show_target(self, point: QPoint | None) -> None:
        target = self._state_at(point)
        for state, lane in self.columns.items():
            lane.set_target(state == target)

    def _drop(self, key: str, point: QPoint) -> None:
        if (state := self._state_at(point)) and (task := self._listing.tasks.get(key)):
            self._move(task, state)

    def _add(self) -> None:
        dialog = TaskDialog(self, self.session, self._listing.members)
        dialog.on_saved = lambda outcome: self.reveal(outcome.id)
        dialog.open()

    def _ask_to_edit(self, task: Task) -> None:
        TaskDialog(self, self.session, self._listing.members, task).open()

    def _ask_to_start(self, task: Task) -> None:
        if task_wording.can_start(task):
            ask_to_start(self, self.session, task)

    def _open_run(self, task: Task) -> None:
        if task.run:
            open_file(self.session, task.run)

    def _open_thread(self, task: Task) -> None:
        if task.thread:
            self.session.page_wanted.emit("Room", f"threads/{task.thread}")

    def _task(self) -> Task | None:
        return self._listing.tasks.get(self._chosen)

    def _menu(self) -> list[Command]:
        if (task := self._task()) is None:
            return []
        applies = (task_wording.can_start(task), True, True, True, task.run, task.thread)
        return [command for command, fits in zip(self._on_tasks, applies, strict=True) if fits]


def _listing(space: Space, tab: int, person: str, search: str) -> _Listing:
    tasks, words, team = space.board.list(), search.casefold().split(), space.team.members()
    me = next((member.actor for member in team if member.is_actor(space.actor)), str(space.actor))
    columns: dict[str, list[Task]] = {state: [] for state in STATES}
    for task in tasks:
        is_in_tab = (True, task.assignee.casefold() == me.casefold(), task.is_for_agents)[tab]
        said = f"{task.id} {task.request} {task.assignee} {task.source}".casefold()
        is_theirs = person.casefold() in ("", task.assignee.casefold())
        if is_in_tab and is_theirs and all(word in said for word in words):
            columns[task.state].append(task)
    for state in (CAPTURED, OPEN):
        columns[state].sort(key=lambda task: task.due or date.max)
    for state in (DONE, CANCELLED):
        columns[state].sort(key=lambda task: (task.finished, task.line), reverse=True)
    people = (member.actor for member in team if member.kind == "person")
    return _Listing(
        {task.id: task for task in tasks},
        {s: (shown, RowIndex.of([task.id for task in shown])) for s, shown in columns.items()},
        [me, *people, *(f"agent:{profile.name}" for profile in space.profiles.list())],
    )
