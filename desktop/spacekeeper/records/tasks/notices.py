"""What the Inbox holds for one person alone: their tasks, their mentions, their stopped work.

None has a file. They follow from the board and the threads, so each leaves once it is dealt with
anywhere, and only having seen one is noted on this machine.
"""

import hashlib
from collections.abc import Iterator

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.mentions import Mentions
from spacekeeper.records.roster.roster import Member
from spacekeeper.records.tasks import days
from spacekeeper.records.tasks.board import Board
from spacekeeper.records.tasks.task import OPEN, PATH, Task
from spacekeeper.records.threads import table
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary

ASSIGNED, MENTION, UNFINISHED = "assigned", "mention", "unfinished"
_TITLE = 120
# Writing in a thread answers what was said there before.
_UNANSWERED = """
    WHERE text LIKE '%@%' AND sender NOT IN (?2, ?3, 'supervisor')
    AND time > coalesce((
        SELECT max(own.time) FROM messages own
        WHERE own.thread = messages.thread AND own.sender IN (?2, ?3)), '')
"""


def _assigned(store: Store, me: Member) -> Iterator[Proposal]:
    """One that they gave themselves comes only when it is due. Any other then comes again."""
    for task in _open_tasks(store, b"assignee"):
        is_due = bool(task.due and task.due <= clock.today())
        if _is_me(store, me, task.assignee) and (is_due or not _is_me(store, me, task.assigned_by)):
            reason = f"It is due {days.in_words(task.due)}." if task.due else "It has no due date."
            state = (task.assigned_by, is_due and task.due, task.written.get("failures"))
            yield _of_task(store, task, _id(me, task.id, *state), ASSIGNED, reason)


def _unfinished(store: Store, me: Member) -> Iterator[Proposal]:
    """For whoever raised the task, and whoever started it."""
    board = Board(store)
    for task in (task for task in _open_tasks(store, b"ended") if task.agent and task.ended):
        if any(
            _is_me(store, me, who) for who in (task.source, *board.confirmations.given_by(task))
        ):
            reason = (
                f"The job of {task.agent} {'failed' if task.ended == 'failed' else 'was stopped'}."
            )
            yield _of_task(store, task, _id(me, task.seal, task.run), UNFINISHED, reason)


def _mentions(store: Store, me: Member) -> Iterator[Proposal]:
    db = store.cache.db
    messages = table.messages(db, _UNANSWERED, me.actor, str(store.actor))
    names = Mentions.of(store) if messages else Mentions(())
    # A post that gives several tasks has a card for each.
    for message in {(message.thread, message.text): message for message in messages}.values():
        is_my_task = message.about.startswith("task-") and me in names.addressed(message.text)[0]
        if is_my_task or me not in names.named_in(message.text):
            continue
        for thread in table.threads(db, "WHERE name = ?", message.thread):
            text = store.own_secrets.mask(message.text)
            summary = Summary(MENTION, shorten(text, _TITLE), thread.name, text)
            said = (message.time, message.sender, "thread.post", f"Said in “{thread.title}”")
            yield Proposal(_id(me, message.path), f"{thread.path}#", *said, summary, ())


def _open_tasks(store: Store, field: bytes) -> list[Task]:
    """The Inbox is listed after every change, and most boards need not be parsed for it."""
    return Board(store).list(OPEN) if field in (store.read(PATH) or b"").lower() else []


def _of_task(store: Store, task: Task, notice_id: str, kind: str, reason: str) -> Proposal:
    text, run = store.own_secrets.mask(task.request), task.run
    summary = Summary(
        kind, shorten(text.partition("\n")[0], _TITLE), task.id, text, Evidence(job=run)
    )
    actor = task.assignee if kind == UNFINISHED else task.assigned_by or "outside"
    said = (_time_of(store, task), actor, f"task.{kind}", reason)
    return Proposal(notice_id, f"{PATH}#{task.id}", *said, summary, ())


def _time_of(store: Store, task: Task) -> str:
    if task.run and (last := next(store.timeline.versions(task.run), None)):
        return last.revision.time
    since = task.waiting_since
    return clock.timestamp(since) if since else next(store.timeline.versions(PATH)).revision.time


def _is_me(store: Store, me: Member, actor: str) -> bool:
    kind, _, name = actor.partition(":")
    return me.is_named(kind, name) or actor == str(store.actor)


def _id(me: Member, *facts: object) -> str:
    return hashlib.sha256(ascii((me.key, facts)).encode()).hexdigest()[:12]


_SOURCES = {ASSIGNED: _assigned, MENTION: _mentions, UNFINISHED: _unfinished}


def waiting(store: Store, kind: str) -> list[Proposal]:
    me = roster.member_of(store)
    found = list(_SOURCES[kind](store, me)) if me else []
    seen = store.local.get("offered") if found else ()
    return [notice for notice in found if notice.id not in seen]


def answer(store: Store, kind: str, notice_id: str, is_yes: bool) -> Outcome:
    with store.writing():
        notice = next((found for found in waiting(store, kind) if found.id == notice_id), None)
        if notice is None:
            raise SpaceError("not_found", f"No proposal {notice_id!r} is waiting.")
        if is_yes and kind == UNFINISHED:
            return Board(store).confirm(notice.summary.subject)
        store.local.add("offered", notice_id)
    where = "in its thread" if kind == MENTION else "on the Board"
    return Outcome("applied", notice.summary.subject, note=f"Marked as seen. It stays {where}")
