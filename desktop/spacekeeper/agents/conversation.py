"""A job's conversation, whichever agent it came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

# "injected" is context that a program added (instructions, hooks, our own brief and tools).
Speaker = Literal["person", "assistant", "tool", "injected"]


@dataclass(frozen=True)
class Turn:
    speaker: Speaker
    text: str  # Can be empty where there are files or skills.
    files: tuple[str, ...] = ()  # What a tool call wrote, as the agent spelled the paths.
    skills: tuple[str, ...] = ()  # The names of the skills that it loaded.
    tool: str = ""  # As the agent names it, such as "Bash".
    command: str = ""  # The shell line that the tool ran; empty for any other tool.
    failed: bool = False  # It ran and failed. A call that the person refused did not.

    @property
    def size(self) -> int:
        """The characters by which a reader's place in a transcript is counted."""
        return len(self.command) + len(self.text)


@dataclass(frozen=True)
class Transcript:
    agent: str  # Such as "claude-code"; "chat" for a plain list of messages.
    session: str  # The agent's id for the conversation; empty where it has none.
    started: str  # ISO 8601; empty where unknown.
    folder: str  # Where the agent worked; empty where unknown.
    turns: Iterator[Turn]  # Streamed from the file, once.


@dataclass(frozen=True)
class EarlierJob:
    """A conversation on disk. `open_transcript(job.path, job.session)` reads it."""

    path: Path
    agent: str
    session: str
    modified: float  # Seconds since the epoch.
    size: int  # Bytes, of this conversation alone.
