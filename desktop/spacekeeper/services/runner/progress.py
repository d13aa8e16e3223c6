"""A running job as others see it, in this process or another."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state
from spacekeeper.records.jobs.jobs import RejectedFile, WrittenFile
from spacekeeper.services.runner.held import HeldAction

Phase = Literal["preparing", "working", "held", "stopping", "handing_back"]


class JobStep(NamedTuple):
    """A message of the agent's, or with a title, one of its tool calls."""

    text: str
    title: str = ""
    state: str = ""  # "running", "done" or "failed", for a tool call.
    files: tuple[str, ...] = ()
    command: str = ""


@dataclass(frozen=True)
class JobProgress:
    job: str
    session: str  # Ours, which the job's id is made of.
    thread: str  # Its id.
    agent: str
    prompt: str
    about: str  # The message that it answers.
    started: str
    project: str = ""
    routine: str = ""
    phase: Phase = "preparing"
    steps: tuple[JobStep, ...] = ()
    # Set once the agent has ended.
    ending: str = ""
    error: str = ""
    tokens: int = 0
    written: tuple[WrittenFile, ...] = ()
    rejected: tuple[RejectedFile, ...] = ()
    # The rendered folder holds a job's work only in between these two.
    has_begun: bool = False
    is_handed_back: bool = False

    @property
    def answer(self) -> str:
        return "\n\n".join(s.text.strip("\n") for s in self.steps if not s.title and s.text.strip())

    def having_failed(self, error: str) -> "JobProgress":
        """Unless the agent had already ended in its own way."""
        return self if self.ending else replace(self, ending="failed", error=error)

    def save(self, file: Path) -> None:
        write_atomically(file, json.dumps(asdict(self)).encode(), private=True)

    @classmethod
    def load(cls, file: Path) -> "JobProgress | None":
        return read_state(file, cls._from_json, "It held a job's progress. Run that job again.")

    @classmethod
    def _from_json(cls, stored: Any) -> "JobProgress":
        found = cls(**stored)
        return replace(
            found,
            steps=tuple(JobStep(*step[:3], tuple(step[3]), *step[4:]) for step in found.steps),
            written=tuple(WrittenFile(*row) for row in found.written),
            rejected=tuple(RejectedFile(*row) for row in found.rejected),
        )


@dataclass(frozen=True)
class Watch:
    """How the door that started a job follows it. Its calls come on the job's thread."""

    on_progress: Callable[[JobProgress], object] = lambda _progress: None
    on_held: Callable[[HeldAction], object] = lambda _held: None
    on_warning: Callable[[str], object] = lambda _warning: None
    # Seconds that an action may wait. The job then ends, and approving it resumes the thread.
    patience: float = 3600.0
    # Once true, the job stops. An action that waits stays pending.
    is_closing: Callable[[], bool] = lambda: False
    time_limit: float = math.inf  # Seconds, after which the job has failed.
