"""A job's conversation, whichever agent it came from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

# "injected" is context that a program added (instructions, hooks, our own brief and tools).
Speaker = Literal["person", "assistant", "tool", "injected"]


@dataclass(frozen=True)
class Turn:
    speaker: Speaker
    text: str  # Can be empty where there is a command, a failure, a file or a skill.
    files: tuple[str, ...] = ()  # What a tool call wrote, as the agent spelled the paths.
    skills: tuple[str, ...] = ()  # The names of the skills that it loaded.
    tool: str = ""  # As the agent names it, such as "Bash".
    command: str = ""  # The shell line that the tool ran; empty for any other tool.
    failed: bool = False  # It ran and failed. A call that the person refused did not.
    # Where it stands in all that the agent saved, from 1. Turns that were taken back leave a gap.
    # What has been read or deleted is remembered by place, so a reader must keep its numbering.
    place: int = field(default=0, compare=False)
    # The rest is not stored. A turn that a reader has come to tell apart takes no new place.
    shares_place: bool = field(default=False, compare=False, repr=False)
    is_taken_back: bool = field(default=False, compare=False, repr=False)
    record: str = field(default="", compare=False, repr=False)  # An id that a fork's copy keeps.

    @property
    def size(self) -> int:
        """The characters by which a reader's place in a transcript is counted."""
        return len(self.command) + len(self.text)

    def masked(self, mask: Callable[[str], str]) -> "Turn":
        return replace(
            self,
            text=mask(self.text),
            files=tuple(map(mask, self.files)),
            skills=tuple(map(mask, self.skills)),
            tool=self.tool and mask(self.tool),
            command=self.command and mask(self.command),
        )


# Stands for turns that were taken back and have left no gap.
REWIND = Turn("injected", "Rewind", shares_place=True, is_taken_back=True)


@dataclass(frozen=True)
class Transcript:
    agent: str  # Such as "claude-code"; "chat" for a plain list of messages.
    session: str  # The agent's id for the conversation; empty where it has none.
    started: str  # ISO 8601; empty where unknown.
    folder: str  # Where the agent worked; empty where unknown.
    turns: Iterator[Turn]  # Streamed from the file, once.
    parent: str = ""  # The session that it was forked from, where the agent says so.
    # After which place each rewind went on. It fills as `turns` is read.
    rewinds: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class EarlierJob:
    """A conversation on disk. `open_transcript(job.path, job.session)` reads it, unless it is
    a chat of an export."""

    path: Path
    agent: str
    session: str
    modified: float  # Seconds since the epoch.
    size: int  # Bytes, of this conversation alone.
    folder: str = ""  # Where the agent worked, if it keeps its jobs apart from the project.
    number: int = 0  # Its place in an export, from 1.
