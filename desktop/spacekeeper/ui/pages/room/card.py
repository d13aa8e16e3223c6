"""A card in a conversation: something that waits for a person, with the ways to answer it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.team.offers import MEMBER
from spacekeeper.records.threads.record import Message
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button, ButtonKind, LinkButton
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import ElidedLabel, Icon, label, prose
from spacekeeper.ui.widgets.layout import column, horizontal, row, vertical
from spacekeeper.ui.widgets.notices import announce
from spacekeeper.ui.widgets.plain_text import PlainText

Make = Callable[[Session, Message], QWidget]


class Card(QFrame):
    """A `heading`, a `text`, whatever is added to `body`, and a foot of buttons."""

    def __init__(self, session: Session, icon: str, heading: str, text: str = "") -> None:
        super().__init__()
        self.session = session
        self.buttons: list[Button] = []
        self.setProperty("card", True)
        self.setAccessibleName(heading)
        self.heading = ElidedLabel(heading, "card")
        self.text, self._error = prose(reveal(text)), label("", "error", wrap=True)
        self.body, self.foot = vertical(gap=8), horizontal(None, gap=8)
        top = row(Icon(icon, "accent"), (self.heading, 1), gap=8)
        parts = (top, self.text, self.body, self._error, self.foot)
        column(*parts, margins=(16, 14, 16, 14), gap=8, on=self)
        self._error.hide()

    def add_choice(
        self, text: str, work: Callable[[], Outcome], kind: ButtonKind = "normal"
    ) -> Button:
        """A button that makes a change. A refusal is shown on the card."""
        self.buttons.append(button := Button(text, kind, run=partial(self._choose, work)))
        self.foot.addWidget(button)
        return button

    def _choose(self, work: Callable[[], Outcome]) -> None:
        self._error.hide()
        self._enable(False)
        self.session.change(work, lambda _outcome: self._enable(True), self._refuse)

    def _enable(self, is_on: bool) -> None:
        for button in self.buttons if isValid(self) else ():
            button.setEnabled(is_on)

    def _refuse(self, error: SpaceError) -> None:
        self._enable(True)
        if isValid(self):
            self._error.setText(error.message)
            self._error.show()
            announce(self, error.message)
        else:
            self.session.tasks.failed.emit(error)


def proposal_card(
    icon: str, heading: str, accept: str = "", refuse: str = "", *, as_code: bool = False
) -> Make:
    """For a message about a waiting proposal. With no `accept`, it only leads to the Inbox."""

    def make(session: Session, message: Message) -> QWidget:
        proposal = next(p for p in session.status.proposals if p.id == message.about)
        text = proposal.text if accept and not as_code else ""
        if text and proposal.kind == MEMBER:  # Its text is only a note from whoever asks.
            text = f"{proposal.title}: {text}"
        card, inbox = Card(session, icon, heading, text or proposal.title), session.space.inbox
        if as_code:
            card.body.addWidget(PlainText("What would be done", proposal.text))
        link = LinkButton("Open in the Inbox")
        link.clicked.connect(lambda: session.page_wanted.emit("Inbox", proposal.id))
        card.foot.insertWidget(0, link)
        if accept:
            card.add_choice(refuse, partial(inbox.reject, proposal.id))
            card.add_choice(accept, partial(inbox.apply, proposal.id), "primary")
        return card

    return make
