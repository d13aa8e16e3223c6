"""One search over all that a space holds. Call it off the window's thread."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from spacekeeper.errors import SpaceError
from spacekeeper.jobs.citations import Citation
from spacekeeper.space import Space
from spacekeeper.text.lines import shorten
from spacekeeper.ui.links import citation_target
from spacekeeper.ui.widgets.rows import Row

_MOST_OF_A_KIND = 6


class Found(NamedTuple):
    row: Row
    page: str
    key: str  # What the page is to reveal.


class _Hit(NamedTuple):
    page: str
    key: str
    title: str
    detail: str


def search(space: Space, query: str) -> list[Found]:
    kinds = (
        ("Memories", "brain", _memories),
        ("Skills", "sparkles", _skills),
        ("Files", "file-text", _passages),
        ("Threads", "message-square", _threads),
        ("Tasks", "square-kanban", _tasks),
        ("Record", "book-open", _record),
        ("Jobs", "circle-play", _jobs),
    )
    found = []
    for group, icon, find in kinds:
        with suppress(SpaceError):  # Someone who is not on the team has no threads to search.
            for page, key, title, detail in islice(find(space, query), _MOST_OF_A_KIND):
                row = Row(f"{group} {key}", title, shorten(detail, 200), icon, group=group)
                found.append(Found(row, page, key))
    return found


def _has_all(query: str, text: str) -> bool:
    return all(word in text.casefold() for word in query.casefold().split())


def _memories(space: Space, query: str) -> Iterator[_Hit]:
    personal = space.workspace.root_memories(query, _MOST_OF_A_KIND // 2)
    for row in space.memory.rows(query, limit=_MOST_OF_A_KIND - len(personal)):
        yield _Hit("Memory", row.id, row.title, row.summary)
    for row in personal:
        yield _Hit("Workspace", row.path, row.title, row.path)


def _skills(space: Space, query: str) -> Iterator[_Hit]:
    for skill in space.skills.list():
        if _has_all(query, f"{skill.name} {skill.description}"):
            yield _Hit("Skills", skill.name, skill.name, skill.description)


def _passages(space: Space, query: str) -> Iterator[_Hit]:
    for passage in space.passages.search(query, _MOST_OF_A_KIND, as_typed=True):
        cited = Citation("", passage.path, passage.start_line, passage.end_line)
        yield _Hit("Room", citation_target(cited), passage.citation, passage.text)


def _threads(space: Space, query: str) -> Iterator[_Hit]:
    for thread in space.threads.list():
        if _has_all(query, thread.title):
            yield _Hit("Room", thread.path, thread.title, thread.path)


def _tasks(space: Space, query: str) -> Iterator[_Hit]:
    for task in reversed(space.board.list()):
        if _has_all(query, f"{task.id} {task.request}"):
            yield _Hit("Room", f"Board:{task.id}", task.text, task.state.capitalize())


def _record(space: Space, query: str) -> Iterator[_Hit]:
    for entry in space.knowledge.search(query, _MOST_OF_A_KIND):
        yield _Hit("Knowledge", entry.id, entry.text, f"{entry.day} {entry.source}")


def _jobs(space: Space, query: str) -> Iterator[_Hit]:
    for job in space.jobs.list():
        if _has_all(query, f"{job.title} {job.request} {job.outcome}"):
            yield _Hit("Jobs", job.id, job.title, job.outcome or job.agent)
