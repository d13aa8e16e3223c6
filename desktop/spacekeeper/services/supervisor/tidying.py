"""Tidying the memories every week, if that is switched on."""

from collections.abc import Iterator
from typing import Any

from spacekeeper.base.text.lines import counted
from spacekeeper.services.supervisor.duty import DutyTurn, ModelWork


def _summary(answer: dict[str, Any]) -> str:
    found = len(answer["proposals"])
    result = f"{counted(found, 'proposal')} for the Inbox" if found else "nothing to change"
    return f"Finished tidying: {result}"


TIDYING = ModelWork(lambda space: space.tidying.run().warnings, ("memory", "tidy"), _summary)


def tidy_weekly(turn: DutyTurn) -> Iterator[ModelWork]:
    # The switch first, which spares loading what tidying needs.
    if turn.store.settings.switch("memory.tidy_weekly") and turn.space.tidying.is_due():
        yield TIDYING
