"""A task, as its line and its section describe it."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.task_line import TaskLine
from spacekeeper.records.team.smriti import gist

PATH = "tasks.md"
STATES = CAPTURED, OPEN, RUNNING, DONE, CANCELLED = (
    *("captured", "open", "running"),
    *("done", "cancelled"),
)
_OTHER_WORDS = {"canceled": CANCELLED, "todo": OPEN, "in progress": RUNNING, "closed": DONE}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)\b")


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    details: str  # The indented lines below it.
    state: str
    assignee: str  # An actor, "routine:NAME", or empty for anyone.
    is_for_agents: bool
    written: TaskLine
    line: int

    @property
    def agent(self) -> str:
        """Who would be started on it."""
        return self.assignee.removeprefix("agent:") if self.assignee.startswith("agent:") else ""

    @property
    def assignee_name(self) -> str:
        return self.assignee.partition(":")[2]

    @property
    def source(self) -> str:
        return self.written.get("source")

    @property
    def assigned_by(self) -> str:
        return self.written.get("by") or self.source

    @property
    def due(self) -> date | None:
        try:
            return date.fromisoformat(day_in(self.written.get("due")))
        except ValueError:
            return None

    @property
    def is_overdue(self) -> bool:
        return bool(self.due and self.due < clock.today() and not self.is_finished)

    @property
    def ended(self) -> str:
        """How its last job ended, if that left it undone: "failed" or "stopped"."""
        said = self.written.get("ended").lower()
        return said if said in ("failed", "stopped") and self.state in (OPEN, CAPTURED) else ""

    @property
    def gist(self) -> str:
        return gist(one_line(self.request))

    @property
    def added(self) -> str:
        return day_in(self.written.get("added"))

    @property
    def finished(self) -> str:
        return day_in(self.written.get("done")) if self.is_finished else ""

    @property
    def run(self) -> str:
        return self.written.get("run")

    @property
    def thread(self) -> str:
        return self.written.get("thread")

    @property
    def is_finished(self) -> bool:
        return self.state in (DONE, CANCELLED)

    @property
    def request(self) -> str:
        """All that its agent is asked."""
        return f"{self.text}\n{self.details}".strip()

    @property
    def seal(self) -> str:
        """Of what a person confirms, so that no consent outlasts a change to it."""
        confirmed = json.dumps([self.id, self.agent.casefold(), self.request])
        return hashlib.sha256(confirmed.encode()).hexdigest()[:20]

    def facts(self) -> dict[str, str | None]:
        """As the command line and the tools give it."""
        optional = {
            "details": self.details,
            "assignee": self.assignee_name,
            "source": self.source,
            "added": self.added,
            "due": self.due.isoformat() if self.due else "",
            "done": self.finished,
            "ended": self.ended,
            "thread": self.thread,
            "run": self.run,
            "seal": self.agent and self.seal,
        }
        owner = "agent" if self.is_for_agents else "person"
        facts = {"id": self.id, "text": self.text, "state": self.state, "owner": owner}
        return {**facts, **{key: value or None for key, value in optional.items()}}

    @property
    def waiting_since(self) -> datetime | None:
        for written in (self.written.get("since"), self.added):
            try:
                moment = datetime.fromisoformat(written)
                return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            except (ValueError, OverflowError):
                continue
        return None


def state_of(line: TaskLine) -> str:
    """The box outweighs the field, as the box is what people change in an editor."""
    said = line.get("state").lower()
    said = _OTHER_WORDS.get(said, said)
    if line.mark in ("-", "~"):
        return CANCELLED
    if line.mark.strip():
        return CANCELLED if said == CANCELLED else RUNNING if line.mark == "/" else DONE
    return said if said in STATES and "done" not in line.fields else OPEN


def in_state(line: TaskLine, state: str) -> TaskLine:
    is_finished = state in (DONE, CANCELLED)
    return line._replace(mark="x" if is_finished else " ").having(
        state="" if state in (OPEN, DONE) else state,
        since=this_moment() if state == CAPTURED else "",
        done=clock.today().isoformat() if is_finished else "",
        ended="",
    )


def twin_of(tasks: Iterable[Task], wanted: str, assignee: str, source: str) -> Task | None:
    """The unfinished task with this gist. The same words for someone else are another task."""
    for task in tasks:
        if not task.is_finished and task.gist == wanted:
            # A routine's next run does not know that a person has handed its task on.
            was_handed_on = (
                source.startswith("agent:") and task.source == source != task.assigned_by
            )
            if was_handed_on or assignee.casefold() in ("", task.assignee.casefold()):
                return task
    return None


def this_moment() -> str:
    """For the field that says since when a task has waited for someone."""
    return f"{clock.now():%Y-%m-%dT%H:%M:%SZ}"


def state_named(word: str) -> str:
    said = word.strip().lower()
    if (state := _OTHER_WORDS.get(said, said)) not in STATES:
        raise SpaceError("invalid", f"A task's state is one of: {', '.join(STATES)}.")
    return state


def day_in(text: str) -> str:
    """As YYYY-MM-DD if the year comes first. Other spellings are ambiguous, and stay."""
    found = _YEAR_FIRST.match(text)
    return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}" if found else text


def needs_confirmation(task: Task) -> SpaceError:
    message = f"An agent starts only when a person confirms its task: `task confirm {task.id}`."
    return SpaceError("needs_confirmation", message)
