"""The Room page: the threads, or in their place something from the rail."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.room.board.page import BoardPage
from spacekeeper.ui.pages.room.chat import Chat
from spacekeeper.ui.pages.room.rail import Rail
from spacekeeper.ui.pages.room.team.decision_pages import DecisionLogPage, PendingPage
from spacekeeper.ui.pages.room.team.handbook_page import HandbookPage
from spacekeeper.ui.pages.room.team.memory_page import TeamMemoryPage
from spacekeeper.ui.pages.room.team.outsider import Outsider
from spacekeeper.ui.pages.room.team.roster_page import RosterPage
from spacekeeper.ui.pages.room.team.shared_page import SharedPage
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.shown_stack import ShownStack

_CHAT = "Chat"
# The rail, from top to bottom. `session.page_wanted.emit("Room", title)` opens one from anywhere.
PLACES: dict[str, type[Page]] = {
    _CHAT: Chat,
    "Handbook": HandbookPage,
    "Roster": RosterPage,
    "Team memory": TeamMemoryPage,
    "Board": BoardPage,
    "Decisions": DecisionLogPage,
    "Pending": PendingPage,
    "Shared": SharedPage,
}


class RoomPage(Page):
    title = "Room"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._place, self._stack, self._reads = _CHAT, ShownStack(), session.latest(self)
        self._pages = {
            title: Lazy(partial(make, session), self._stack) for title, make in PLACES.items()
        }
        self._outsider = Lazy(partial(Outsider, session), self._stack)
        self._is_member = session.status.is_member
        self.rail = Rail([(title, page.icon) for title, page in PLACES.items()])
        back = Button("Back to chat", "quiet", icon="arrow-left", keys="Esc", run=self.back_to_chat)
        self._back = column(row(back, None, margins=(8, 4, 8, 4)), hairline())
        row((column(self._back, (self._stack, 1)), 1), hairline(vertical=True), self.rail, on=self)
        self._back.hide()
        self.rail.chosen.connect(self.open)
        session.status_changed.connect(self.invalidate)

    @property
    def shown(self) -> Page:
        return self._pages[self._place]() if self._is_member else self._outsider()

    def commands(self) -> list[Command]:
        places = (Command(f"Room: {title}", partial(self.open, title)) for title in PLACES)
        return [*self.shown.commands(), Command("Ask an agent…", self._ask), *places]

    def panes(self) -> list[QWidget]:
        self._show_place(self._is_member)
        return [*self.shown.panes(), self.rail.items[self._place]]

    def reveal(self, key: str) -> None:
        """`key` is a thread, or a title on the rail with any key after a colon."""
        title, _, inside = key.partition(":")
        if title not in PLACES:
            title, inside = _CHAT, key
        self.open(title)
        if inside:
            self.shown.reveal(inside)

    def left_open(self) -> list[str]:
        chat = self._pages[_CHAT].built
        return [*(chat.left_open() if chat else []), self._place]

    def open(self, title: str) -> None:
        self._place = title
        panes = [pane for pane in self.panes() if pane.isVisibleTo(self)]
        if self.isVisible():
            next(iter(panes), self).setFocus()

    def back_to_chat(self) -> None:
        self.open(_CHAT)

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        return self.shown.take_dropped(paths)

    def bring_forward(self, part: QWidget) -> None:
        built = ((title, page.built) for title, page in self._pages.items())
        self.open(next(title for title, page in built if page and page.isAncestorOf(part)))

    def reload(self) -> None:
        self._reads.run(self.session.space.team.is_member, self._show_place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # No shortcut, so that a find bar or a search field inside gets its own Esc first.
        if event.key() == Qt.Key.Key_Escape and self._place != _CHAT:
            self.back_to_chat()
        else:
            super().keyPressEvent(event)

    def _ask(self) -> None:
        self.back_to_chat()
        if isinstance(self.shown, Chat):
            self.shown.begin_new()

    def _show_place(self, is_member: bool) -> None:
        self._is_member = is_member
        self._stack.setCurrentWidget(self.shown)
        self._back.setVisible(is_member and self._place != _CHAT)
        self.rail.setEnabled(is_member)
        self.rail.items[self._place].setChecked(True)
