"""What one sync that a person asked for has done."""

from dataclasses import dataclass

from spacekeeper.base.text.lines import counted
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.history import BRANCHES
from spacekeeper.store.core.losses import as_one


@dataclass(frozen=True)
class Synced:
    branches: tuple[str, ...]
    received: int
    sent: int
    conflicts: tuple[str, ...]  # Proposals' ids.
    refused: tuple[Problem, ...]
    notices: tuple[str, ...]
    unrecorded: tuple[Problem, ...] = ()  # Files here that history, and so the remote, lacks.

    @property
    def summary(self) -> str:
        counts = (("received", self.received), ("sent", self.sent))
        deeds = " and ".join(f"{verb} {counted(n, 'change')}" for verb, n in counts if n)
        what = "" if self.branches == BRANCHES else "Only the record: "
        left = {p.path for p in (*self.refused, *self.unrecorded) if p.code != "untracked"}
        said = f"{what}{deeds or ('nothing was exchanged' if left else 'already up to date')}."
        said += f" {counted(len(left), 'file')} could not be synced." if left else ""
        waiting = (
            f" {counted(len(self.conflicts), 'conflict')} in the Inbox." if self.conflicts else ""
        )
        return said[0].upper() + said[1:] + waiting

    @property
    def warnings(self) -> tuple[str, ...]:
        left = (*self.refused, *as_one(self.unrecorded))
        return (*(f"{p.path}: Not synced. {p.message}" for p in left), *self.notices)
