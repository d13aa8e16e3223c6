"""The duties that are one call to the area that owns the work."""

from collections.abc import Iterator

from spacekeeper.base.text.lines import counted
from spacekeeper.records.knowledge import retention
from spacekeeper.services.supervisor.duty import DutyTurn, Notice


def tend(turn: DutyTurn) -> None:
    turn.space.tend()


def trim_record(turn: DutyTurn) -> None:
    if retention.is_due(turn.store):
        retention.trim(turn.store)


def expire_transcripts(turn: DutyTurn) -> None:
    turn.space.past_jobs.expire()


def look_for_missed_jobs(turn: DutyTurn) -> None:
    turn.space.connections.look_for_missed_jobs()


def remind(turn: DutyTurn) -> Iterator[Notice]:
    turn.space.pending.raise_overdue()
    if items := turn.space.pending.take_announcements():
        what = items[0].headline if len(items) == 1 else counted(len(items), "item")
        yield Notice(f"Still waiting for you after 48 hours: {what}")


def sync(turn: DutyTurn) -> None:
    turn.space.sync.automatic.keep_up(turn.is_closing)


def repack(turn: DutyTurn) -> None:
    turn.space.repack()
