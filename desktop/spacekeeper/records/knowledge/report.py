"""Saying what the record holds as a colleague would: in sentences, with names and no ids."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.list_fields import escaped
from spacekeeper.records.knowledge.lines import RUN, KnowledgeLine
from spacekeeper.records.tasks import days
from spacekeeper.records.tasks.task import CANCELLED, DONE, Task

_TASK_ID = re.compile(r"`?(task-\d{8}-\d+)`?")


@dataclass(frozen=True)
class Report:
    events: Sequence[KnowledgeLine]
    tasks: Sequence[Task]
    context: Sequence[KnowledgeLine]
    names: Mapping[str, str]  # What people call each routine and task, by its id.

    def opening(self, *, is_first: bool) -> str:
        done, cancelled = (len(self._in(state)) for state in (DONE, CANCELLED))
        counts = (
            (done, "task was finished", "tasks were finished"),
            (cancelled, "task was cancelled", "tasks were cancelled"),
            (len(self.tasks) - done - cancelled, "task came up", "tasks came up"),
            (len(self.events), "event was recorded", "events were recorded"),
            (len(self.context), "thing was noted for later", "things were noted for later"),
        )
        *first, last = [counted(*count) for count in counts if count[0]]
        said = f"{', '.join(first)} and {last}" if first else last
        return f"{'So far' if is_first else 'Since the last check-in'}, {said}."

    def __str__(self) -> str:
        """In Markdown."""
        waiting = [task for task in self.tasks if not task.is_finished]
        sections = {
            "For people to do": [_task(task) for task in waiting if not task.is_for_agents],
            "For agents to do": [_task(task) for task in waiting if task.is_for_agents],
            "Finished": list(map(_task, self._in(DONE))),
            "Cancelled": list(map(_task, self._in(CANCELLED))),
            "What happened": list(self._told([e for e in self.events if not e.found_nothing])),
            "Looked, and found nothing": list(self._quiet()),
            "Worth knowing": list(self._told(self.context)),
        }
        return "\n\n".join(
            f"## {heading}\n\n" + "\n".join(f"- {escaped(line)}" for line in listed)
            for heading, listed in sections.items()
            if listed
        )

    def _in(self, state: str) -> list[Task]:
        return [task for task in self.tasks if task.state == state]

    def _told(self, entries: Sequence[KnowledgeLine]) -> Iterator[str]:
        """What a routine says at every run is said once."""
        alike = defaultdict(list)
        for entry in entries:
            alike[entry.source, self._plain(entry.text)].append(entry)
        for (source, text), same in alike.items():
            day = _day(same[-1].day)
            when = f"{len(same):,} times, last on {day}" if same[1:] else day
            said = ": ".join(filter(None, (self.names.get(source, source), text)))
            yield f"{said} ({when})" if when else said

    def _quiet(self) -> Iterator[str]:
        quiet = defaultdict(list)
        for event in self.events:
            if event.found_nothing:
                quiet[self.names.get(event.source, event.source)].append(event)
        for name, found in quiet.items():
            times = f"{len(found):,} times. The last time" if found[1:] else "once"
            yield f"{name} looked {times}: {self._plain(found[-1].text)}"

    def _plain(self, text: str) -> str:
        return _TASK_ID.sub(lambda found: self.names.get(found[1], "a task"), RUN.sub("", text))


def _task(task: Task) -> str:
    day = None if task.is_finished else task.due
    due = f"due {days.in_words(day, is_kept=True)}" if day else ""
    ended = {"failed": "its job failed", "stopped": "its job was stopped"}.get(task.ended)
    facts = ", ".join(filter(None, (task.assignee_name, due, ended)))
    return f"{task.text} ({facts})" if facts else task.text


def _day(written: str) -> str:
    try:
        return days.in_words(date.fromisoformat(written), is_kept=True)
    except ValueError:
        return written
