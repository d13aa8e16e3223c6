"""What a reader of transcripts is given, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from spacekeeper.agents.conversation import Turn
from spacekeeper.learning.asker import Asker


@dataclass(frozen=True)
class Known:
    """A memory that the space already has."""

    id: str
    title: str
    text: str


# The memories nearest to a text, best first.
Related = Callable[[str], Sequence[Known]]


@dataclass(frozen=True)
class Candidate:
    """Something that a reader would keep. Nothing in it has been checked yet."""

    text: str  # For an update, the memory's whole new text.
    quote: str
    title: str = ""
    type: str = "fact"
    updates: str | None = None


@dataclass(frozen=True)
class Dropped:
    text: str
    reason: str


@dataclass(frozen=True)
class Reading:
    candidates: Sequence[Candidate]
    dropped: Sequence[Dropped] = ()


@dataclass(frozen=True)
class Lessons:
    """What people did with earlier proposals."""

    rejected: Sequence[str] = ()
    edited: Sequence[tuple[str, str]] = ()  # What was proposed, and what was kept instead.


class Reader(Protocol):
    @property
    def part_size(self) -> int:
        """How many characters of transcript one call of `read` takes."""

    @property
    def model(self) -> Asker | None:
        """The language model behind it, if it has one."""

    def read(self, turns: Sequence[Turn], related: Related) -> Reading:
        """Read one part of a transcript; a failure is a `ModelError`."""

    def close(self) -> None: ...
