"""Which memory answers a failure, and since when it has been kept."""

import re
from collections.abc import Sequence

from spacekeeper.records.jobs.findings import program_of
from spacekeeper.records.memory import table
from spacekeeper.records.memory.patterns import matching
from spacekeeper.records.memory.record import Memory, holds_in
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.lessons import Sighting, change_in

_NEAREST = 5
_WORD = re.compile(r"[\w./=:-]*\w")


class Answers:
    def __init__(self, homes: Homes) -> None:
        self._homes = homes
        self._with_triggers = homes.select(table.WITH_TRIGGER)

    def to(self, sightings: Sequence[Sighting], project: str) -> Memory | None:
        """`sightings` are of one failure. A memory knows its key, its command or its way round."""
        trap = sightings[0].trap
        here = [memory for memory in self._with_triggers if holds_in(memory.project, project)]
        by_key = (memory for memory in here if memory.failure == trap.key)
        by_command = (m for m in here if not m.failure and matching(m.when, " ".join(trap.culprit)))
        if found := next(by_key, None) or next(by_command, None):
            return found
        solved = next((each.trap for each in sightings if each.trap.remedy), None)
        named = {program_of(solved.culprit), *change_in(solved)} - {"&&"} if solved else set()
        near = self._homes.nearest(" ".join(named), project, _NEAREST)
        return next((m for m in near if len(named) > 1 and named <= {*_WORD.findall(m.text)}), None)

    def kept_since(self, memory: Memory) -> str:
        """When it first stood where it is."""
        holder, own = self._homes.original(memory)
        *_, (revision, _) = holder.timeline.versions(own.path)
        return revision.time
