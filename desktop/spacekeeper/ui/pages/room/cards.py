"""Which messages are shown as cards, by the kind of thing that they are `about`."""

import re
from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from spacekeeper.records.team.offers import HEADLINES
from spacekeeper.records.team.setup import OFFERS
from spacekeeper.records.threads.record import Message
from spacekeeper.ui.pages.room.board.task_card import TaskCard
from spacekeeper.ui.pages.room.card import Make, proposal_card
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.session.status import Status


def _task_card(session: Session, message: Message) -> QWidget:
    """A reminder names the task's proposal, and any other message the task itself."""
    tasks = (p.summary.subject for p in session.status.proposals if p.id == message.about)
    return TaskCard(session, message._replace(about=next(tasks, message.about)))


# Where `about` is the id of a waiting proposal, the key is that proposal's kind, and once it is
# decided the message is plain again. Otherwise the key is the word that `about` starts with, as
# "task" for "task-…" or "task:…"; such a card stays, and follows `session.changed` by itself.
CARDS: Mapping[str, Make] = {
    "action": proposal_card("hand", "Held action", "Approve and release", "Refuse", as_code=True),
    "task": _task_card,
    **{k.name: proposal_card("users", HEADLINES[k.name], k.yes, k.no) for k in OFFERS},
}
_ANY_PROPOSAL = proposal_card("inbox", "Waits for your review")


def card_for(message: Message, status: Status) -> Make | None:
    if message.job or not message.about:
        return None
    if proposal := next((p for p in status.proposals if p.id == message.about), None):
        return CARDS.get(proposal.kind, _ANY_PROPOSAL)
    return CARDS.get(re.split(r"[-:/]", message.about)[0])
