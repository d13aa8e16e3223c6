"""One search over all that a space holds. Call it off the window's thread."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.context.recall.citations import Citation
from spacekeeper.context.recall.passages import Passage
from spacekeeper.space import Space
from spacekeeper.ui.parts.links import citation_target
from spacekeeper.ui.widgets.rows import Row

_MOST_OF_A_KIND = 6


class SearchHit(NamedTuple):
    row: Row
    page: str
    key: str  # What the page is to reveal.


class _Hit(NamedTuple):
    page: str
    key: str
    title: str
    detail: str


def search(space: Space, query: str) -> list[SearchHit]:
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
            found += [
                _found(hit, group, icon) for hit in islice(find(space, query), _MOST_OF_A_KIND)
            ]
    return found


def close_in_meaning(space: Space, answer: Mapping[str, Any]) -> list[SearchHit]:
    """From what the search process answered."""
    memories = filter(None, map(space.memory.find, answer["memories"][:_MOST_OF_A_KIND]))
    jobs = filter(None, map(space.jobs.find, answer["jobs"][:_MOST_OF_A_KIND]))
    hits = [
        *(_Hit("Memory", memory.id, memory.title, memory.summary) for memory in memories),
        *(_cited(Passage(*row)) for row in answer["files"][:_MOST_OF_A_KIND]),
        *(_Hit("Jobs", job.id, job.title, job.outcome or job.agent) for job in jobs),
    ]
    return [_found(hit, "Close in meaning", "sparkles") for hit in hits]


def _found(hit: _Hit, group: str, icon: str) -> SearchHit:
    row = Row(f"{hit.page} {hit.key}", hit.title, shorten(hit.detail, 200), icon, group=group)
    return SearchHit(row, hit.page, hit.key)


def _cited(passage: Passage) -> _Hit:
    cited = Citation("", passage.path, passage.start_line, passage.end_line)
    return _Hit("Workspace", citation_target(cited), passage.citation, passage.text)


def _has_all(query: str, text: str) -> bool:
    return all(word in text.casefold() for word in query.casefold().split())


def _memories(space: Space, query: str) -> Iterator[_Hit]:
    personal = space.workspace.root_memories(query, _MOST_OF_A_KIND // 2)
    for row in space.memory.rows_as_typed(query, _MOST_OF_A_KIND - len(personal))[0]:
        yield _Hit("Memory", row.id, row.title, row.summary)
    for row in personal:
        yield _Hit("Memory", row.id, row.title, row.path)


def _skills(space: Space, query: str) -> Iterator[_Hit]:
    for skill in space.skills.list():
        if _has_all(query, f"{skill.name} {skill.description}"):
            yield _Hit("Skills", skill.name, skill.name, skill.description)


def _passages(space: Space, query: str) -> Iterator[_Hit]:
    return map(_cited, space.passages.search(query, _MOST_OF_A_KIND, as_typed=True))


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
