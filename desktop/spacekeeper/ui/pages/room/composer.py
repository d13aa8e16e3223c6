"""Where a request is written, and who it is for."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from spacekeeper.base.text.lines import shorten
from spacekeeper.ui.editing.conflicts import Refusal
from spacekeeper.ui.parts.links import ADD_AGENT
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Choice, show_menu
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.plain_text import GrowingText


class _Field(GrowingText):
    entered = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        elif not event.isAutoRepeat():
            self.entered.emit()


class Composer(QWidget):
    send_wanted = Signal()
    stop_wanted = Signal()
    agents_chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._everyone: Sequence[str] = ()
        self.agents: tuple[str, ...] = ()
        self.field = _Field("Message", "prose", 2, 8)
        self.refusal = Refusal(session)
        self.open_profile = self.refusal.add_action("Open its profile")
        self._to = Button("", "quiet", icon="bot", run=self.choose_agents)
        self._to.setAccessibleName("Choose who answers")
        self._note = ElidedLabel("", "meta")
        self.stop = Button("Stop", icon="square", run=self.stop_wanted.emit)
        self.send = Button("Send", "primary", run=self.send_wanted.emit)
        tools = row(self._to, (self._note, 1), self.stop, self.send, gap=8)
        middle = column(self.refusal, self.field, tools, gap=8)
        middle.setMaximumWidth(px(720))
        row(0, (middle, 1), 0, margins=(20, 4, 20, 14), on=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setFocusProxy(self.field)
        self.field.entered.connect(self.send.click)

    def show_agents(self, everyone: Sequence[str], chosen: Sequence[str]) -> None:
        self._everyone, self.agents = everyone, tuple(name for name in chosen if name in everyone)
        names = shorten(", ".join(self.agents), 28)
        self._to.set_content(f"To {names}" if names else "No agent")
        hint = "Post a message that no agent answers" if everyone else "Post, or add an agent below"
        self.field.setPlaceholderText(f"Ask {names}" if names else hint)
        self.field.viewport().update()  # Qt would leave the old hint on the screen.

    def show_state(self, *, is_busy: bool, queued: int) -> None:
        self.stop.setVisible(is_busy)
        note = "What you send waits its turn" if is_busy else "Shift+Enter for a new line"
        self._note.setText(f"{queued:,} waiting" if queued else note)

    def choose_agents(self) -> None:
        choose, chosen = self.agents_chosen.emit, self.agents
        alone: list[Choice] = [(name, partial(choose, (name,))) for name in self._everyone]
        others = (name for name in self._everyone if chosen and name not in chosen)
        also = [(f"Also {name}", partial(choose, (*chosen, name))) for name in others]
        add = ("Add an agent…", partial(self._session.page_wanted.emit, "Agents", ADD_AGENT))
        show_menu(self._to, lambda: [*alone, ("No agent", partial(choose, ())), None, *also, add])
