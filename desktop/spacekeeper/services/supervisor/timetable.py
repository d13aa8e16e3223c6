"""When each duty is next due, in a host that stays open."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from time import monotonic

from spacekeeper.services.supervisor.duty import Duty


@dataclass
class Slot:
    """One duty's place in the timetable."""

    duty: Duty
    regular: float
    after_change: float = math.inf
    tried: set[object] = field(default_factory=set)

    def seconds_left(self) -> float:
        return max(min(self.regular, self.after_change) - monotonic(), 0)

    def begin(self) -> None:
        now = monotonic()
        if self.regular <= now:
            self.regular, self.tried = now + self.duty.every, set()
        if self.after_change <= now:
            self.after_change = math.inf

    def note_change(self) -> None:
        self.after_change = monotonic() + self.duty.after_change

    def try_again(self) -> None:
        self.regular = monotonic()


def timetable(duties: Iterable[Duty]) -> dict[str, Slot]:
    return {duty.name: Slot(duty, regular=monotonic() + duty.first) for duty in duties}
