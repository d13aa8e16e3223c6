"""Reading `tasks.md`, and changing one task in it while every other byte stays."""

import re
import zlib
from collections.abc import Container
from dataclasses import replace
from functools import lru_cache

from spacekeeper.errors import SpaceError
from spacekeeper.team.board.task import CAPTURED, OPEN, PATH, Task, state_of
from spacekeeper.text import task_line
from spacekeeper.text.fences import open_fence, unfenced
from spacekeeper.text.lines import one_line, split_lines
from spacekeeper.text.task_line import TaskLine

_HEADINGS = {True: "## Agent-owned", False: "## Human-owned"}
_SECTION = re.compile(r"#+\s*(?:(agent)|human|person|people)s?[- ]owned", re.IGNORECASE)
_QUOTE = re.compile(r"[ \t]+(?:> ?)?")
_NEW_FILE = f"""# Tasks

```
- [ ] `task-YYYYMMDD-N` What to do (source: who raised it; added YYYY-MM-DD; assignee: name)
```

{_HEADINGS[True]}

{_HEADINGS[False]}
"""


def tasks_in(content: bytes, confirmed: Container[str]) -> list[Task]:
    """`confirmed` holds seals. It, and not the file, says whether an agent's task waits."""
    return [
        replace(task, state=OPEN if task.seal in confirmed else CAPTURED)
        if task.agent and task.state in (OPEN, CAPTURED)
        else task
        for task in _parsed(content)
    ]


def with_task(
    content: bytes | None, old: Task | None, line: TaskLine, details: str, for_agents: bool
) -> bytes:
    """`old` is replaced where it stands, or moved if its owner changes."""
    text = _text(content or b"") or _NEW_FILE
    if "\0" in text:
        raise SpaceError("not_utf8", f"{PATH} is not UTF-8 text. Save it again as UTF-8.")
    mark, end = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
    lines = split_lines(text.removeprefix(mark))
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += end
    notes = [f"  > {note}".rstrip() + end for note in details.split("\n")] if details else []
    if old:
        start, stop = old.line - 1, _end_of(lines, old.line - 1)
        notes = lines[start + 1 : stop] if details == old.details else notes
        del lines[start:stop]
    place = start if old and old.is_for_agents == for_agents else _room(lines, for_agents, end)
    lines[place:place] = [f"{line}{end}", *notes]
    return (mark + "".join(lines)).encode(errors="surrogateescape")


def _text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


@lru_cache(maxsize=2)
def _parsed(content: bytes) -> tuple[Task, ...]:
    lines = split_lines(content.decode(errors="replace"))
    tasks: dict[str, Task] = {}
    repeats: dict[str, int] = {}
    for_agents = False
    for index, text in unfenced(lines):
        if section := _SECTION.match(text):
            for_agents = bool(section[1])
        elif (line := task_line.parse(text)) and (line.id or line.text):
            # One that was typed without an id, or copied with one, gets its own when next changed.
            task_id = first = line.id or f"task-00000000-{zlib.crc32(line.text.encode())}"
            while task_id in tasks:
                repeats[first] = repeats.get(first, 1) + 1
                task_id = f"{first}-{repeats[first]}"
            notes = lines[index + 1 : _end_of(lines, index)]
            details = "\n".join(_QUOTE.sub("", note, count=1).rstrip() for note in notes)
            owner = (_assignee(line, for_agents), for_agents)
            facts = (one_line(line.text), details, state_of(line), *owner)
            tasks[task_id] = Task(task_id, *facts, line._replace(id=task_id), index + 1)
    return tuple(tasks.values())


def _assignee(line: TaskLine, for_agents: bool) -> str:
    if name := re.sub(r"^(?:agent:|person:|@)", "", line.get("assignee")):
        return f"{'agent' if for_agents else 'person'}:{name}"
    return f"routine:{line.get('routine')}" if for_agents and line.get("routine") else ""


def _end_of(lines: list[str], start: int) -> int:
    stop = start + 1
    while stop < len(lines) and lines[stop].startswith(("  ", "\t")) and lines[stop].strip():
        stop += 1
    return stop


def _room(lines: list[str], for_agents: bool, end: str) -> int:
    """After the last line of the section, which is added if it is missing."""
    is_inside, last = False, -1
    for index, text in unfenced(lines):
        if text.startswith("#"):
            section = _SECTION.match(text)
            is_inside = bool(section and bool(section[1]) == for_agents)
        if is_inside and text.strip():
            last = index
    if last < 0:
        lines += [fence + end] if (fence := open_fence(lines)) else []
        lines += [end, _HEADINGS[for_agents] + end]
        last = len(lines) - 1
    if lines[last].startswith("#"):
        lines.insert(last := last + 1, end)
    return last + 1
