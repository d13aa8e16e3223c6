"""Reading `tasks.md`, and changing one task in it while every other byte stays."""

import re
import zlib
from collections.abc import Container
from dataclasses import replace
from functools import lru_cache

from spacekeeper.base.text import task_line
from spacekeeper.base.text.codec import decode, decode_exactly, encode_exactly
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.lists import HEADING, ITEM, Outline
from spacekeeper.base.text.task_line import TaskLine
from spacekeeper.records.tasks.task import CAPTURED, OPEN, PATH, Task, state_of
from spacekeeper.store.core.content import check_record

_HEADINGS = {True: "## Agent-owned", False: "## Human-owned"}
_SECTION = re.compile(r"(?:(agent)|human|person|people)s?[- ]owned", re.IGNORECASE)
_QUOTE = re.compile(r"^[ \t]+(?:> ?)?")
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
    check_record(PATH, content or b"")
    outline = Outline(decode_exactly(content) or _NEW_FILE)
    block = next((b for b in outline.blocks if old and b.start == old.line - 1), None)
    stays = bool(old and old.is_for_agents == for_agents)
    line = line if stays else line._replace(bullet=line.bullet.lstrip())
    indent = line.bullet.removesuffix(line.bullet.lstrip())
    notes = [f"{indent}  > {note}".rstrip() for note in details.split("\n")] if details else []
    if old and block:
        is_same = details == old.details
        notes = outline.lines[old.line : block.stop] if is_same else notes + outline.comments(block)
    if block and stays:
        return encode_exactly(outline.edited((block.start, block.stop, [str(line), *notes])))
    outline = Outline(outline.edited((block.start, block.stop, []))) if block else outline
    place, lead = _room(outline, for_agents)
    return encode_exactly(outline.edited((place, place, [*lead, str(line), *notes])))


@lru_cache(maxsize=2)
def _parsed(content: bytes) -> tuple[Task, ...]:
    outline = Outline(decode(content))
    tasks: dict[str, Task] = {}
    repeats: dict[str, int] = {}
    for_agents = False
    for block in outline.blocks:
        line = task_line.parse(outline.lines[block.start]) if block.kind == ITEM else None
        if block.kind == HEADING and (section := _SECTION.match(block.text)):
            for_agents = bool(section[1])
        elif line and (line.id or line.text):
            # One that was typed without an id, or copied with one, gets its own when next changed.
            task_id = first = line.id or f"task-00000000-{zlib.crc32(line.text.encode())}"
            while task_id in tasks:
                repeats[first] = repeats.get(first, 1) + 1
                task_id = f"{first}-{repeats[first]}"
            details = "\n".join(_QUOTE.sub("", note).rstrip() for note in outline.notes(block))
            owner = (_assignee(line, for_agents), for_agents)
            facts = (one_line(line.text), details, state_of(line), *owner)
            tasks[task_id] = Task(task_id, *facts, line._replace(id=task_id), block.start + 1)
    return tuple(tasks.values())


def _assignee(line: TaskLine, for_agents: bool) -> str:
    if name := re.sub(r"^(?:agent:|person:|@)", "", line.get("assignee")):
        return f"{'agent' if for_agents else 'person'}:{name}"
    return f"routine:{line.get('routine')}" if for_agents and line.get("routine") else ""


def _room(outline: Outline, for_agents: bool) -> tuple[int, list[str]]:
    """The end of the section, and the lines that must go there first."""
    is_inside, last = False, None
    for block in outline.blocks:
        if block.kind == HEADING:
            section = _SECTION.match(block.text)
            is_inside = bool(section and bool(section[1]) == for_agents)
        if is_inside:
            last = block
    if last is None:
        return len(outline.lines), ["", _HEADINGS[for_agents], ""]
    return last.stop, [""] if last.kind == HEADING else []
