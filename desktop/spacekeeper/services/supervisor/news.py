"""Telling this person of what has come into their Inbox for them."""

from collections.abc import Iterator

from spacekeeper.services.supervisor.duty import DutyTurn, Notice


def tell(turn: DutyTurn) -> Iterator[Notice]:
    yield from map(Notice, turn.space.inbox.take_news())
