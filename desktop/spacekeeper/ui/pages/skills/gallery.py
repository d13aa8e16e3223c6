"""Every skill, as cards or as a list, with search, filters and what can be done to several."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.skills.shelf import Skill
from spacekeeper.ui.pages.skills.actions import Actions
from spacekeeper.ui.pages.skills.card_grid import CardGrid, Item
from spacekeeper.ui.pages.skills.listing import (
    REMOVED,
    Asked,
    Listing,
    Shelf,
    key_of,
    listed,
    row_of,
)
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.commands import Choice, Command, bind, given, show_menu
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.drop_strip import DropStrip
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader, SegmentedControl
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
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
    *(("never_used", "Never used"), ("overlaps", "Overlaps with another")),
    ("clashes", "Clashes with your own"),
)
_ORDERS = (("", "By name"), ("use", "By use"), ("changed", "Last changed"), ("cost", "By tokens"))
_GROUPS = (("", "No groups"), ("source", "Group by source"), ("tag", "Group by tag"))


class Gallery(View):
    watched = ("skills", "proposals", "runs")
    opened = Signal(str, str)  # A skill's name, and the tab that is wanted, if any.

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(session)
        self._actions = actions
        self._reads, self._searches = session.latest(self, "index"), session.latest(self)
        self._shelf: Shelf | None = None
        self._listing: Listing | None = None
        self._wanted = ""
        self.header, self.grid = PageHeader("Skills", list(_TABS)), CardGrid(session.space.actor)
        self.search, self.filter = SearchField("Search skills", self.grid), ChoiceField(_FILTERS)
        self.search.setMaximumWidth(px(220))
        self.search.setMinimumWidth(px(80))
        self.header.title.setMinimumWidth(self.header.title.sizeHint().width())
        self.filter.setAccessibleName("Filter")
        new = Button("New skill", "primary", icon="plus", keys="Ctrl+N")
        self.header.add_action(self.search, new)
        self.strip = DropStrip(
            "Drop skills anywhere on this window",
            "A folder, a .zip or .skill archive, or a SKILL.md. Installing runs nothing.",
            "Install…",
        )
        self.views = SegmentedControl(["Cards", "List"])
        self.order, self.groups = ChoiceField(_ORDERS, "Order"), ChoiceField(_GROUPS, "Groups")
        updates = Button("Check for updates", "quiet", icon="refresh-cw", run=actions.check_all)
        self._tools = row(self.views, self.filter, self.order, self.groups, None, updates, gap=8)
        self._bars, self._body = QStackedWidget(), QStackedWidget()
        self._bars.addWidget(self._tools)
        self._bars.setFixedHeight(px(32))
        self._many = Lazy(self._make_many, self._bars)
        self._body.addWidget(self.grid)
        self.list = Lazy(self._make_list, self._body)
        self._empty = Lazy(partial(EmptyState, "sparkles", ""), self._body)
        self._cost = ElidedLabel("", "meta")
        top = column(self.strip, self._bars, margins=(20, 20, 26, 12), gap=12)
        cards = column(self._body, margins=(20, 0, 0, 0))
        foot = row(self._cost, margins=(20, 6, 20, 6))
        column(self.header, top, (cards, 1), hairline(), foot, on=self)
        bind(self, self.commands())
        new.clicked.connect(actions.new)
        self.grid.chosen.connect(self._choose)
        self.grid.menu_requested.connect(lambda _item, place: show_menu(self, self._menu, place))
        self.grid.selection_changed.connect(self._show_selection)
        self.views.changed.connect(self._change_view)
        self.groups.activated.connect(self._show_groups)
        choices = (choice.activated for choice in (self.filter, self.order, self.groups))
        for signal in (self.header.changed, self.search.textChanged, *choices):
            signal.connect(self._show_from_top)
        session.decided_here.connect(self.invalidate)

    def commands(self) -> list[Command]:
        actions, body = self._actions, self._body
        return [
            Command("Search skills", self._search, "/"),
            Command("Find", self._search, "Ctrl+F"),
            Command("Rename this skill…", given(self._skill, actions.rename), "F2", body),
            Command("Remove this skill", given(self._chosen, actions.remove), "Del", body),
            Command("Switch this skill on or off", given(self._chosen, actions.toggle), "O", body),
            Command("Check for updates", actions.check_all),
        ]

    def panes(self) -> list[QWidget]:
        return [self.list() if self._is_list() else self.grid, self.strip.button, self.search]

    def reveal(self, name: str) -> None:
        """Go to a skill, whatever was hiding it."""
        self.search.clear()
        self.filter.set_value("")
        self.header.set_current(0)
        self._searches.cancel()
        self._wanted = name
        self.invalidate()

    def reload(self) -> None:
        self._reads.run(partial(Shelf.of, self.session.space), self._take)

    def _take(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._narrow()

    def _narrow(self) -> None:
        if self._shelf:
            choices = (choice.value() for choice in (self.filter, self.order, self.groups))
            asked = Asked(self.header.current(), self.search.text(), *choices)
            self._searches.run(partial(listed, self.session.space, self._shelf, asked), self._show)

    def _is_list(self) -> bool:
        return bool(self.views.current()) and self.header.current() != REMOVED

    def _show_groups(self) -> None:
        if self.groups.value():  # Only the list has headings.
            self.views.set_current(1)

    def _change_view(self) -> None:
        if not self.views.current():
            self.groups.set_value("")
        self._clear_selection()
        self._narrow()

    def _show_from_top(self) -> None:
        self._tools.setEnabled(self.header.current() != REMOVED)
        self.grid.verticalScrollBar().setValue(0)
        self.grid.setCurrentIndex(self.grid.model().index(-1, 0))
        if rows := self.list.built:
            rows.set_current_key(None)
            rows.scrollToTop()
        self._narrow()

    def _show(self, listing: Listing) -> None:
        items, tab, shown = listing.items, self.header.current(), self.panes()[0]
        self._listing = listing
        for position, count in enumerate(listing.counts):
            self.header.set_count(position, count)
        self._cost.setText(listing.cost)
        if self._is_list():
            wanted = (key_of(line) for line in listing.lines if line[1].name == self._wanted)
            self.list().wanted = next(wanted, "")
            self.list().show_rows(listing.lines, row_of, listing.lookup)
        elif items != self.grid.items:
            self.grid.set_items(items)
        if self.grid.items and not self.grid.set_current(self._wanted) and not self.grid.current():
            self.grid.set_current(self.grid.items[0].name)
        self._wanted = ""
        if not items:
            no_match = ("search-x", "No skill matches", "Try other words, or another filter.")
            self._empty().set_content(
                *(no_match if listing.counts[tab] else [*_TABS.values()][tab])
            )
        before = self._body.currentWidget()
        had_focus = (before and before.hasFocus()) or self.strip.button.hasFocus()
        self._body.setCurrentWidget(shown if items else self._empty())
        if had_focus and before is not self._body.currentWidget():
            (shown if items else self.strip.button).setFocus()
        self._show_selection()

    def _make_list(self) -> RowList:
        rows = RowList("Skills")
        rows.menu = self._menu
        rows.key_activated.connect(lambda key: self.opened.emit(key.partition("/")[0], ""))
        rows.selection_changed.connect(self._show_selection)
        return rows

    def _make_many(self) -> QWidget:
        self._count = label("", "strong")
        buttons = [Button(text, run=partial(self._do, text)) for text in self._actions.for_many([])]
        clear = IconButton("x", "Clear the selection", run=self._clear_selection)
        return row(clear, self._count, None, *buttons, gap=6)

    def _do(self, text: str) -> None:
        if skills := self._chosen():
            self._actions.for_many(skills)[text]()

    def _clear_selection(self) -> None:
        self.grid.select(set())
        if rows := self.list.built:
            rows.set_current_key(rows.current_key())

    def _show_selection(self) -> None:
        count = len(self._selected())
        is_many = count > self._is_list()  # In a list, the current row is always selected.
        self._bars.setCurrentWidget(self._many() if is_many else self._tools)
        if is_many:
            self._count.setText(f"{count:,} selected")

    def _search(self) -> None:
        self.search.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.search.selectAll()

    def _current(self) -> Item | None:
        if not self._is_list():
            return self.grid.current()
        return line[1] if (line := self.list().current_item()) else None

    def _skill(self) -> Skill | None:
        return item if isinstance(item := self._current(), Skill) else None

    def _selected(self) -> list[Skill]:
        names = self.grid.selected
        if self._is_list():
            names = {key.partition("/")[0] for key in self.list().selected_keys()}
        items = self._listing.items if self._listing and names else ()
        return [item for item in items if item.name in names and isinstance(item, Skill)]

    def _chosen(self) -> list[Skill] | None:
        return self._selected() or ([skill] if (skill := self._skill()) else None)

    def _choose(self, item: Item, part: str) -> None:
        if part == "restore":
            self._actions.restore(item.name)
        elif part == "switch" and isinstance(item, Skill):
            self._actions.evolve(item.name, not item.self_evolving)
        elif part == "on" and isinstance(item, Skill):
            self._actions.toggle([item])
        else:
            self.opened.emit(item.name, part if isinstance(item, Skill) else "History")

    def _menu(self) -> list[Command | Choice | None]:
        if not (item := self._current()):
            return []
        if len(selected := self._selected()) > 1 and item in selected:
            return [*self._actions.for_many(selected).items()]
        if isinstance(item, Skill):
            commands = self._actions.commands(item)
        else:
            restore = Command("Restore", partial(self._actions.restore, item.name))
            commands = [restore, *self._actions.for_original(item.name)]
        return [("Open", partial(self._choose, item, "")), None, *commands]
