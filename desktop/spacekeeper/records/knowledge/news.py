"""What has changed in the record, read from history."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from spacekeeper.records.knowledge import lines
from spacekeeper.records.knowledge.lines import CONTEXT, EVENT, PATHS, KnowledgeLine
from spacekeeper.records.knowledge.report import Report
from spacekeeper.records.knowledge.routine import all_routines
from spacekeeper.records.tasks import task as tasks
from spacekeeper.records.tasks.task import Task
from spacekeeper.records.tasks.task_file import tasks_in
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.commit_message import TRIM
from spacekeeper.store.core.store import Store

NOTHING_NEW = "Nothing has changed."


class ListChange(NamedTuple):
    """What one revision did to one of the record's two lists."""

    revision: Revision
    before: bytes | None
    after: bytes | None


class Gone(NamedTuple):
    entry: KnowledgeLine
    revision: Revision  # It took the line out.


def editions(store: Store, kind: str, after: int = 0) -> Iterator[ListChange]:
    """Oldest first, from after the revision of that number. A run of additions counts as one."""
    read = store.history.content
    versions = store.timeline.versions_after(PATHS[kind], after)
    start: str | None = None
    for place, (revision, touch) in enumerate(versions):
        adds = revision.action == f"record.{kind}"
        start = (touch.before or "") if start is None else start
        goes_on = (
            place + 1 < len(versions) and versions[place + 1].revision.action == revision.action
        )
        if not (adds and goes_on):
            yield ListChange(revision, *(read(h) if h else None for h in (start, touch.after)))
            start = None


def gone(store: Store, kind: str) -> list[Gone]:
    """The lines that history has and the file has not, the last to go first."""
    found: dict[str, Gone] = {}
    for revision, before, after in editions(store, kind):
        kept = {entry.id for entry in lines.parse(kind, after)}
        found = {key: item for key, item in found.items() if key not in kept}
        found |= {e.id: Gone(e, revision) for e in lines.parse(kind, before) if e.id not in kept}
    return [*reversed(found.values())]


def added(kind: str, steps: Iterable[ListChange]) -> list[KnowledgeLine]:
    """A line that was trimmed since is still news. One that someone took out is not."""
    found: list[KnowledgeLine] = []
    trimmed: set[str] = set()
    for revision, before, after in steps:
        old, new = (Counter(words for *_, words in lines.items(side)) for side in (before, after))
        if revision.action == TRIM:
            trimmed.update(old - new)
            continue
        found = _without(found, old - new)
        fresh = Counter({w: n for w, n in (new - old).items() if w not in trimmed})
        if fresh and not revision.undoes:
            entries = lines.parse(kind, after)
            found += _without(entries, new - fresh)
    return found


def since(store: Store, number: int) -> str:
    """In Markdown: all that came after the revision of that number."""
    events, context = (added(kind, editions(store, kind, number)) for kind in (EVENT, CONTEXT))
    versions = store.timeline.versions_after(tasks.PATH, number)
    then = versions[0].touch.before if versions else None
    old = {t.id: t for t in tasks_in(store.history.content(then) if then else b"", ())}
    now = tasks_in(store.read(tasks.PATH) or b"", ()) if versions else []
    changed = [t for t in now if t.id not in old or _standing(t) != _standing(old[t.id])]
    names = {routine.name: routine.title for routine in all_routines(store)}
    names |= {task.id: f"“{task.text}”" for task in tasks_in(store.read(tasks.PATH) or b"", ())}
    report = Report(events, changed, context, names)
    return f"{report.opening(is_first=not number)}\n\n{report}" if str(report) else NOTHING_NEW


def summary(files: Mapping[str, bytes]) -> str:
    """In Markdown: all that the record holds now, but for finished tasks and ledgers."""
    events, context = (lines.parse(kind, files.get(PATHS[kind])) for kind in (EVENT, CONTEXT))
    waiting = [task for task in tasks_in(files.get(tasks.PATH, b""), ()) if not task.is_finished]
    return str(Report(events, waiting, context, {})) or "The record is empty."


def _without(entries: Iterable[KnowledgeLine], words: Counter[str]) -> list[KnowledgeLine]:
    kept, left = [], Counter(words)
    for entry in entries:
        if left[entry.written] > 0:
            left[entry.written] -= 1
        else:
            kept.append(entry)
    return kept


def _standing(task: Task) -> tuple[object, ...]:
    return task.request, task.is_finished, task.assignee, task.is_for_agents, task.due, task.ended
