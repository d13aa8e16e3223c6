"""Every skill as a card, with search and filters."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.skills.shelf import Skill, matching
from spacekeeper.space import Space
from spacekeeper.ui.pages.skills.actions import Actions
from spacekeeper.ui.pages.skills.card_grid import CardGrid, Item
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command, bind, given, show_menu
from spacekeeper.ui.widgets.drop_strip import DropStrip
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.search_field import SearchField

_TABS = {
    "All": ("sparkles", "No skills yet", "A skill tells agents how to do one kind of job."),
    "Not reviewed": ("circle-check", "Nothing to review", "Imported skills wait here to be read."),
    "Removed": ("trash-2", "No removed skills", "A skill that you remove can be restored here."),
}
_FILTERS = (
    *(("", "Any kind"), ("written", "Written here"), ("imported", "Imported")),
    *(("self_evolving", "Self-evolving"), ("off", "Switched off")),
    *(("waiting", "With proposals"), ("problems", "With problems")),
)
_REMOVED = 2


class Gallery(View):
    watched = ("skills", "proposals")
    opened = Signal(str, str)  # A skill's name, and the tab that is wanted, if any.

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self._actions = actions
        self._reads = session.latest(self)
        self._wanted = ""
        self.header, self.grid = PageHeader("Skills", list(_TABS)), CardGrid(session.space.actor)
        self.search, self.filter = SearchField("Search skills", self.grid), ChoiceField(_FILTERS)
        self.search.setMaximumWidth(px(220))
        self.search.setMinimumWidth(px(80))
        self.header.title.setMinimumWidth(self.header.title.sizeHint().width())
        self.filter.setAccessibleName("Filter")
        new = Button("New skill", "primary", icon="plus", keys="Ctrl+N")
        for control in (self.filter, self.search, new):
            self.header.add_action(control)
        self.strip = DropStrip(
            "Drop skills anywhere on this window",
            "A folder, a .zip or .skill archive, or a SKILL.md. Installing runs nothing.",
            "Install…",
        )
        self._body = QStackedWidget()
        self._body.addWidget(self.grid)
        self._empty = Lazy(partial(EmptyState, "sparkles", ""), self._body)
        cards = column(self._body, margins=(20, 0, 0, 0))
        column(self.header, column(self.strip, margins=(20, 20, 26, 16)), (cards, 1), on=self)

        bind(self, self.commands())
        new.clicked.connect(actions.new)
        self.grid.chosen.connect(self._choose)
        self.grid.menu_requested.connect(self._show_menu)
        for signal in (self.header.changed, self.search.textChanged, self.filter.activated):
            signal.connect(self._show_from_top)
        session.decided_here.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("Search skills", self._search, "/"),
            Command("Find", self._search, "Ctrl+F"),
            Command(
                "Rename this skill…", given(self._skill, self._actions.rename), "F2", self.grid
            ),
            Command(
                "Remove this skill", given(self._skill, self._actions.remove), "Del", self.grid
            ),
        ]

    def panes(self) -> list[QWidget]:
        return [self.grid, self.strip.button, self.search]

    def reveal(self, name: str) -> None:
        """Go to a card, whatever was hiding it."""
        self.search.clear()
        self.filter.set_value("")
        self.header.set_current(0)
        self._wanted = name
        self.invalidate()

    def reload(self) -> None:
        asked = (self.header.current(), self.search.text(), self.filter.value())
        self._reads.run(partial(_listed, self.session.space, *asked), self._show)

    def _show_from_top(self) -> None:
        self.filter.setEnabled(self.header.current() != _REMOVED)
        self.grid.verticalScrollBar().setValue(0)
        self.grid.setCurrentIndex(self.grid.model().index(-1, 0))
        self.invalidate()

    def _show(self, found: tuple[Sequence[Item], list[int]]) -> None:
        items, counts = found
        for position, count in enumerate(counts):
            self.header.set_count(position, count)
        if items != self.grid.items:
            self.grid.set_items(items)
        if items and not self.grid.set_current(self._wanted) and not self.grid.current():
            self.grid.set_current(items[0].name)
        self._wanted, tab = "", self.header.current()
        if not items:
            no_match = ("search-x", "No skill matches", "Try other words, or another filter.")
            self._empty().set_content(*(no_match if counts[tab] else list(_TABS.values())[tab]))
        had_focus = self.grid.hasFocus() or self.strip.button.hasFocus()
        was_empty = self._body.currentWidget() is not self.grid
        self._body.setCurrentWidget(self.grid if items else self._empty())
        if had_focus and was_empty == bool(items):
            (self.grid if items else self.strip.button).setFocus()

    def _search(self) -> None:
        self.search.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.search.selectAll()

    def _skill(self) -> Skill | None:
        return item if isinstance(item := self.grid.current(), Skill) else None

    def _choose(self, item: Item, part: str) -> None:
        if part == "restore":
            self._actions.restore(item.name)
        elif part == "switch" and isinstance(item, Skill):
            self._actions.evolve(item.name, not item.self_evolving)
        else:
            self.opened.emit(item.name, part if isinstance(item, Skill) else "History")

    def _show_menu(self, item: Item, place: QPoint) -> None:
        if isinstance(item, Skill):
            commands = self._actions.commands(item)
        else:
            commands = [Command("Restore", partial(self._actions.restore, item.name))]
        show_menu(self, lambda: [("Open", partial(self._choose, item, "")), None, *commands], place)


def _listed(space: Space, tab: int, query: str, only: str) -> tuple[Sequence[Item], list[int]]:
    every = space.skills.list()
    removed = space.skills.removed() if space.actor.is_person else []
    counts = [len(every), sum(not skill.reviewed for skill in every), len(removed)]
    if tab == _REMOVED:
        words = query.casefold().split()
        return [skill for skill in removed if all(word in skill.name for word in words)], counts
    found = matching(every, query, only)
    return [skill for skill in found if not tab or not skill.reviewed], counts
