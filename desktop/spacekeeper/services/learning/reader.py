"""What a reader of transcripts is given, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.services.learning.asker import Asker
from spacekeeper.services.learning.parts import Part


@dataclass(frozen=True)
class Known:
    """A memory, a waiting proposal, a line of an instruction file, or another job's remark."""

    id: str
    title: str  # Of instructions, the file's name; of a remark, its job's run file.
    text: str
    kind: Literal["memory", "waiting", "instructions", "remark"] = "memory"


# What is nearest to a text, best first.
Related = Callable[[str], Sequence[Known]]


@dataclass(frozen=True)
class Candidate:
    """Something that a reader would keep. Nothing in it has been checked yet."""

    text: str  # For an update, the memory's whole new text.
    quote: str
    title: str = ""
    type: str = "fact"
    updates: str | None = None  # The id of the memory that it corrects.
    repeats: Known | None = None  # What says the same already.
    worked: str = ""  # Of a lesson, whose quote is the command that failed.
    cues: tuple[str, ...] = ()
    when: str = ""  # A pattern for the command that it is about.
    is_general: bool | None = None  # It holds in every project; None where the reader cannot say.


@dataclass(frozen=True)
class Reading:
    candidates: Sequence[Candidate]
    dropped: Sequence[Dropped] = ()
    remarks: Sequence[str] = ()  # The person's sentences that count only if a later job has them.


@dataclass(frozen=True)
class Reviews:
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

    def read(self, part: Part, related: Related) -> Reading:
        """Read one part of a transcript; a failure is a `ModelError`."""

    def close(self) -> None: ...
