"""What an agent may do to the record, by whichever door: add to it, and start nothing."""

from collections import Counter

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.lists import Outline
from spacekeeper.records.knowledge import lines
from spacekeeper.records.knowledge.routine import find_routine
from spacekeeper.records.roster import roster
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
            _check_tasks(store, before, edit.content or b"")
        elif not (edit.content or b"").startswith(before):
            _check_lines(before, edit.content)


def without_repeats(store: Store, path: str, base: str | None, edited: bytes) -> bytes:
    """A job's copy of a file, less the tasks and context that it added and the space has."""
    if path not in (task.PATH, lines.PATHS[lines.CONTEXT]):
        return edited
    before, today = store.history.content(base) if base else b"", store.read(path) or b""
    if path != task.PATH:
        old = {entry.id for entry in lines.parse(lines.CONTEXT, before)}
        added = (entry for entry in lines.parse(lines.CONTEXT, edited) if entry.id not in old)
        return lines.rewritten(edited, {e: None for e in added if lines.twin_of(today, e.text)})
    old, board = {found.id for found in tasks_in(before, ())}, tasks_in(today, ())
    repeats = {
        new.line - 1
        for new in tasks_in(edited, ())
        if not (new.id in old or new.is_finished)
        and task.twin_of(board, new.gist, new.assignee, new.source)
    }
    outline = Outline(decode_exactly(edited))
    cuts = ((b.start, b.stop, outline.comments(b)) for b in outline.blocks if b.start in repeats)
    return encode_exactly(outline.edited(*cuts))


def _require_teamwork(store: Store, name: str) -> None:
    if (routine := find_routine(store, name)) and not routine.records_events:
        raise SpaceError("refused", f"The routine {name} has teamwork off, so it writes no events.")


def _check_lines(before: bytes, after: bytes | None) -> None:
    old, new = (Counter(words for _, _, words in lines.items(side)) for side in (before, after))
    if old - new:
        raise SpaceError("refused", "Only a person can correct or prune the record's lines.")


def _check_tasks(store: Store, before: bytes, after: bytes) -> None:
    old, new = ({found.id: found for found in tasks_in(side, ())} for side in (before, after))
    if old.keys() - new.keys():
        raise SpaceError("refused", "Only a person can take a task off the board. Cancel it.")
    for now in new.values():
        was_running = now.id in old and old[now.id].state == task.RUNNING
        if now.agent and now.state == task.RUNNING and not was_running:
            raise task.needs_confirmation(now)
        is_given = now.id not in old or old[now.id].assignee != now.assignee
        if is_given and now.assignee.startswith("person:") and roster.has_team(store):
            roster.person_named(store, now.assignee_name)
