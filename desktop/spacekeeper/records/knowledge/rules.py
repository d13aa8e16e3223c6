"""What an agent may do to the record, by whichever door: add to it, and start nothing."""

from collections import Counter

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.knowledge import lines
from spacekeeper.records.knowledge.routine import find_routine
from spacekeeper.records.tasks import task
from spacekeeper.records.tasks.task_file import tasks_in
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.store import Store


def admit(store: Store, change: Change) -> None:
    for edit in change.edits:
        if edit.path == lines.PATHS[lines.EVENT] and change.actor.routine:
            _require_teamwork(store, change.actor.routine)
        if change.actor.kind != "agent" or edit.path not in (task.PATH, *lines.PATHS.values()):
            continue
        before = store.history.content(edit.base) if edit.base else b""
        if edit.path == task.PATH:
            _check_tasks(before, edit.content or b"")
        elif not (edit.content or b"").startswith(before):
            _check_lines(before, edit.content)


def _require_teamwork(store: Store, name: str) -> None:
    if (routine := find_routine(store, name)) and not routine.records_events:
        raise SpaceError("refused", f"The routine {name} has teamwork off, so it writes no events.")


def _check_lines(before: bytes, after: bytes | None) -> None:
    old, new = (Counter(words for _, _, words in lines.items(side)) for side in (before, after))
    if old - new:
        raise SpaceError("refused", "Only a person can correct or prune the record's lines.")


def _check_tasks(before: bytes, after: bytes) -> None:
    old, new = ({found.id: found for found in tasks_in(side, ())} for side in (before, after))
    if old.keys() - new.keys():
        raise SpaceError("refused", "Only a person can take a task off the board. Cancel it.")
    for now in new.values():
        was_running = now.id in old and old[now.id].state == task.RUNNING
        if now.agent and now.state == task.RUNNING and not was_running:
            raise task.needs_confirmation(now)
