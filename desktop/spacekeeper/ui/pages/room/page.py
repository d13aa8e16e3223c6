"""The Room page: the threads, or in their place something from the rail."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.room import cards
from spacekeeper.ui.pages.room.chat import Chat
from spacekeeper.ui.pages.room.rail import Rail
from spacekeeper.ui.pages.room.rail_entries import ENTRIES
from spacekeeper.ui.parts.links import citation_in
from spacekeeper.ui.parts.review.queue import Queue
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.shown_stack import ShownStack

_CHAT, _REPOSITORY, _NEW = "Chat", "Repository", "New thread"


class RoomPage(Page):
    title, icon = "Room", "messages-square"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._place = _CHAT
        self._barrier: cards.Barrier | None = None
        self._barrier_reads = session.latest(self)
        self._stack = ShownStack()
        self.chat = Lazy(partial(Chat, session), self._stack)
        self._views: dict[object, QWidget] = {}
        self.rail = Rail([(_CHAT, self.icon), *((entry.title, entry.icon) for entry in ENTRIES)])
        back = Button("Back to chat", "quiet", icon="arrow-left", keys="Esc")
        self._back = column(row(back, None, margins=(8, 4, 8, 4)), hairline())
        row((column(self._back, (self._stack, 1)), 1), hairline(vertical=True), self.rail, on=self)
        self._back.hide()
        self.rail.items[_CHAT].setChecked(True)
        back.clicked.connect(self.back_to_chat)
        self.rail.chosen.connect(self.open)
        session.status_changed.connect(self.invalidate)

    @property
    def shown(self) -> QWidget:
        if self._barrier:
            return self._view(self._barrier, self._barrier.make)
        makers = (entry.make for entry in ENTRIES if entry.title == self._place)
        return self._view(self._place, make) if (make := next(makers, None)) else self.chat()

    def commands(self) -> list[Command]:
        back = [Command("Back to chat", self.back_to_chat)] if self._place != _CHAT else []
        return [*back, *(self.shown.commands() if isinstance(self.shown, Page) else [])]

    def anywhere_commands(self) -> list[Command]:
        go = partial(self.session.page_wanted.emit, self.title)
        places = (Command(f"Room: {entry.title}", partial(go, entry.title)) for entry in ENTRIES)
        return [Command("Ask an agent…", partial(go, _NEW), "Ctrl+T"), *places]

    def panes(self) -> list[QWidget]:
        self._stack.setCurrentWidget(self.shown)
        own = self.shown.panes() if isinstance(self.shown, Page) else []
        return [*own, self.rail.items[self._place]]

    def reveal(self, key: str) -> None:
        """`key` is a citation, a thread, or a title on the rail with any key after a colon."""
        title, _, inside = key.partition(":")
        if citation_in(key):
            title, inside = _REPOSITORY, key
        elif key == _NEW:
            title = _CHAT
            self.chat().begin_new()
        elif title not in self.rail.items:
            title, inside = _CHAT, key
        self.open(title)
        if inside and isinstance(self.shown, Page) and not self._barrier:
            self.shown.reveal(inside)

    def later_parts(self) -> list[Callable[[], object]]:
        large = (entry for entry in ENTRIES if entry.title in ("Board", "Activity"))
        return [self.chat, *(partial(self._view, entry.title, entry.make) for entry in large)]

    def left_open(self) -> list[str]:
        thread = self.chat.built and self.chat.built.pane.shown
        inside = (f"{t}:{key}" for t, page in self._pages().items() for key in page.left_open())
        return [
            *([thread.path] if thread else []),
            *inside,
            *[self._place] * (self._place != _CHAT),
        ]

    def reopen(self, keys: Sequence[str]) -> None:
        super().reopen(keys)
        if keys and keys[-1] not in self.rail.items:
            self.back_to_chat()

    def open(self, title: str) -> None:
        self._place = title
        self._show_place()
        panes = (pane for pane in self.panes() if pane.isVisibleTo(self))
        if self.isVisible():
            next(panes, self).setFocus(Qt.FocusReason.OtherFocusReason)

    def back_to_chat(self) -> None:
        self.open(_CHAT)

    def take_dropped(self, paths: Sequence[Path]) -> list[Path]:
        shown = self._stack.currentWidget()
        if self.isVisible() and isinstance(shown, Page):
            return shown.take_dropped(paths)
        return list(paths)

    def show_drag(self, is_over: bool) -> None:
        if isinstance(self.shown, Page):
            self.shown.show_drag(is_over)

    def bring_forward(self, part: QWidget) -> None:
        self.open(next(title for title, page in self._pages().items() if page.isAncestorOf(part)))

    def stop(self) -> None:
        for page in self._pages().values():
            page.stop()

    def reload(self) -> None:
        space = self.session.space
        if inbox := self.rail.items.get("Inbox"):
            inbox.set_count(len(self.session.status.proposals))
        self._barrier_reads.run(
            lambda: next((b for b in cards.BARRIERS if b.applies(space)), None), self._show_barrier
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # No shortcut, so that a find bar or a search field inside gets its own Esc first.
        if event.key() == Qt.Key.Key_Escape and self._place != _CHAT:
            self.back_to_chat()
        else:
            super().keyPressEvent(event)

    def _show_barrier(self, barrier: cards.Barrier | None) -> None:
        self._barrier = barrier
        self._show_place()

    def _show_place(self) -> None:
        self._stack.setCurrentWidget(self.shown)
        self._back.setVisible(self._place != _CHAT and not self._barrier)
        self.rail.setEnabled(not self._barrier)
        self.rail.items[self._place].setChecked(True)

    def _view(self, key: object, make: Callable[[Session], QWidget]) -> QWidget:
        if key not in self._views:
            view = self._views[key] = make(self.session)
            self._stack.addWidget(view)
            for queue in view.findChildren(Queue):
                queue.escaped.connect(self.back_to_chat)
        return self._views[key]

    def _pages(self) -> dict[str, Page]:
        built = {_CHAT: self.chat.built, **self._views}
        return {k: v for k, v in built.items() if isinstance(k, str) and isinstance(v, Page)}
