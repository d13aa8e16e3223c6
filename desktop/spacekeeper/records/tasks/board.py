"""`space.board`: adding, changing and confirming tasks."""

import builtins
import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import is_utf8, one_line, shorten
from spacekeeper.base.text.task_line import TaskLine
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.mentions import Mentions
from spacekeeper.records.roster.profile import find_profile
from spacekeeper.records.tasks.confirmations import Confirmations
from spacekeeper.records.tasks.days import day_named
from spacekeeper.records.tasks.instructions import work_in
from spacekeeper.records.tasks.table import confirmed_seals
from spacekeeper.records.tasks.task import (
    CANCELLED,
    CAPTURED,
    OPEN,
    PATH,
    RUNNING,
    Task,
    in_state,
    needs_confirmation,
    state_named,
    this_moment,
    twin_of,
)
from spacekeeper.records.tasks.task_file import tasks_in, with_task
from spacekeeper.records.team.smriti import gist
from spacekeeper.records.threads.record import Message
from spacekeeper.records.threads.threads import (
    LONGEST_MESSAGE,
    Threads,
    checked_message,
    draft_message,
)
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.bases import require_unchanged
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.review.submission import Submission, changing

_LONGEST_LINE = 500


class Board:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.confirmations = Confirmations(store)

    def list(self, state: str = "", assignee: str = "") -> list[Task]:
        """In the file's order."""
        state, name = state and state_named(state), self._actor(assignee).casefold()
        with suppress(SpaceError):  # Someone who has left the team may still have tasks.
            name = self._assignee(assignee).casefold()
        return [
            task
            for task in self._tasks(self._store.read(PATH))
            if state in ("", task.state) and name in ("", task.assignee.casefold())
        ]

    def find(self, task_id: str) -> Task | None:
        return next((task for task in self.list() if task.id == task_id.strip("` ")), None)

    def get(self, task_id: str) -> Task:
        if task := self.find(task_id):
            return task
        raise SpaceError("not_found", f"There is no task {task_id!r}.")

    def add(self, text: str, assignee: str = "", thread: str = "", due: str = "") -> Outcome:
        """A task for an agent waits for a person's confirmation, whoever adds it.

        One that is open already is not filed again, and the answer names that one.
        """
        actor, threads = self._store.actor, Threads(self._store)
        thread, day = threads.given_or_own(thread), _day(due)
        with self.changing() as draft:
            place = threads.get(thread) if thread else None
            if twin := self._twin(text, assignee):
                is_news = day and not twin.due
                outcome = self.set(twin.id, due=day) if is_news else Outcome("applied", twin.id)
                return replace(outcome, warnings=("That task is on the board already.",))
            fields = {"thread": place.name if place else "", "due": day}
            task = self.draft_new(draft, actor, text, assignee, **fields)
            if place and task.agent:
                said = f"Filed a task for {task.agent}: {shorten(task.text, 120)}"
                draft_message(draft, place, actor, said, about=task.id)
            return self.land(draft, task, "add", "Added the task")

    def answerers(self, post: str, chosen: Sequence[str]) -> builtins.list[str]:
        """The agents that a post is for: those chosen, unless it is said to others with an @."""
        names = Mentions.of(self._store)
        names.require_clear(post)
        named, _ = names.addressed(post)
        return [m.name for m in named if m.kind == roster.AGENT] if named else [*chosen]

    def post(self, thread: str, post: str, agents: Sequence[str]) -> Message:
        """In a team, work that a post gives to someone becomes a task, which it is then `about`.

        `agents` are its `answerers`. They answer a post that is about no task at once.
        """
        store, threads = self._store, Threads(self._store)
        with self.changing() as draft:
            place, post = threads.get(thread), checked_message(store, post)
            given = work_in(store, place, post, agents) if roster.has_team(store) else []
            tasks = [
                self._twin(text, owner)
                or self.draft_new(draft, store.actor, text, owner, thread=place.name)
                for owner, text in given
            ]
            if not tasks:
                return threads.post(thread, post, to=agents)
            # One Change, so that one Undo takes back the words with the work.
            message = threads.draft_post(draft, place, post, agents, tasks[0].id)
            for task in tasks[1:]:
                draft_message(draft, place, store.actor, message.text, about=task.id)
            self.land(draft, tasks[0], "capture", "Captured the task")
        return message

    def set(
        self,
        task_id: str,
        state: str | None = None,
        *,
        text: str | None = None,
        assignee: str | None = None,
        due: str | None = None,
        base: str | None = None,
    ) -> Outcome:
        """An empty `due` takes the date away.

        With `base`, the hash of the text that the edit began from, a newer one stays.
        """
        with self.changing() as draft:
            old = self.get(task_id)
            line, details = old.written, old.details
            if text is not None:
                require_unchanged(base, old.request, "this task")
                first, details = self.checked(text)
                # Without fields of our own after it, a text could bring its own.
                line = line._replace(text=first).having(source=old.source or "unknown")
            line = line if due is None else line.having(due=_day(due))
            owner = old.assignee if assignee is None else self._assignee(assignee)
            for_agents = old.is_for_agents if assignee is None else owner.startswith("agent:")
            if owner != old.assignee:
                by = str(self._store.actor)
                line = line.having(assignee=owner.partition(":")[2], routine="", by=by, ended="")
            wanted = state_named(state) if state else old.state
            is_agents = owner.startswith("agent:")
            is_same = (line.text, details, owner) == (old.written.text, old.details, old.assignee)
            if is_agents and state and wanted != old.state:
                self._check_move(old, wanted)
            if is_agents and (wanted == CAPTURED or not is_same):
                self._withdraw(old, draft)
            if wanted in (OPEN, CAPTURED) and (wanted != old.state or not is_same):
                wanted = CAPTURED if is_agents else wanted if state else OPEN
                self._withdraw(old, draft)
            if wanted != old.state:
                line = in_state(line, wanted)
            task = self.draft_line(draft, old, line, details, for_agents)
            if task.is_finished:
                self.confirmations.use_up(old.seal)
            if is_same and task.due == old.due:
                return self.land(draft, task, "set", "Marked the task", f" as {task.state}")
            return self.land(draft, task, "edit", "Changed the task")

    def confirm(self, task_id: str, *, seen: str | None = None) -> Outcome:
        """Let its agent start, once, on this machine. `seen` is the seal of what was shown."""
        self._store.actor.require_person("confirm a task")
        with self.changing() as draft:
            task = self.get(task_id)
            if seen not in (None, task.seal):
                raise SpaceError("conflict", "The task has changed since it was shown. Look again.")
            self._confirm(task, draft)
            return self.land(draft, task, "confirm", "Confirmed the task", f" for {task.agent}")

    def decide(self, proposal: Proposal, is_confirmed: bool, draft: Draft) -> None:
        """The Inbox calls this just before its decision lands."""
        task = next((t for t in self._tasks(draft.read(PATH)) if t.seal == proposal.id), None)
        if task is None:
            raise SpaceError("conflict", "The task has changed since it was shown. Look again.")
        if is_confirmed:
            self._confirm(task, draft)
        else:
            self.draft_line(draft, task, in_state(task.written, CANCELLED))

    def changing(self) -> AbstractContextManager[Submission]:
        return changing(self._store, PATH)

    def draft_new(self, draft: Draft, by: Actor, text: str, assignee: str, **fields: str) -> Task:
        first, details = self.checked(text)
        owner, today, taken = self._assignee(assignee), clock.today(), draft.read(PATH) or b""
        # Random, so that two machines do not pick the same.
        while (task_id := f"task-{today:%Y%m%d}-{_number()}").encode() in taken:
            pass
        line = TaskLine("-", " ", task_id, first, {}).having(
            source=str(by), added=today.isoformat(), assignee=owner.partition(":")[2], **fields
        )
        for_agents = owner.startswith("agent:")
        if for_agents:
            line = in_state(line, CAPTURED)
        elif owner not in ("", str(by)):
            line = line.having(since=this_moment())
        return self.draft_line(draft, None, line, details, for_agents)

    def draft_line(
        self,
        draft: Draft,
        old: Task | None,
        line: TaskLine,
        details: str | None = None,
        for_agents: bool | None = None,
    ) -> Task:
        details = (old.details if old else "") if details is None else details
        for_agents = bool(old and old.is_for_agents) if for_agents is None else for_agents
        draft.write(PATH, content := with_task(draft.read(PATH), old, line, details, for_agents))
        return next(task for task in tasks_in(content, ()) if task.id == line.id)

    def land(
        self,
        draft: Submission,
        task: Task,
        action: str,
        deed: str,
        how: str = "",
        by: Actor | None = None,
    ) -> Outcome:
        reason = f"{deed} “{shorten(task.text, 80)}”{how}"
        return draft.submit(f"task.{action}", reason, task.id, by=by)

    def checked(self, text: str) -> tuple[str, str]:
        if not text.strip() or not is_utf8(text):
            raise SpaceError("invalid", "A task needs some text, in UTF-8.")
        if len(text) > LONGEST_MESSAGE:
            raise SpaceError("too_large", f"A task can have {LONGEST_MESSAGE:,} characters.")
        self._store.gate().check(text, "The task")
        return line_and_details(text)

    def _tasks(self, content: bytes | None) -> builtins.list[Task]:
        return tasks_in(content or b"", confirmed_seals(self._store.cache.db))

    def _confirm(self, task: Task, draft: Draft) -> None:
        if not task.agent:
            raise SpaceError("invalid", "Only a task that is assigned to an agent is confirmed.")
        if task.state not in (CAPTURED, OPEN):
            raise SpaceError("already_started", f"The task is {task.state} already.")
        self._actor(task.assignee)
        self.draft_line(draft, task, in_state(task.written, OPEN))
        self.confirmations.give(task, draft)

    def _withdraw(self, task: Task, draft: Draft) -> None:
        # An agent cannot take the record away. It can only keep the task from starting.
        if self._store.actor.is_person:
            self.confirmations.withdraw(task, draft)
        self.confirmations.use_up(task.seal)

    def _check_move(self, task: Task, state: str) -> None:
        if state == RUNNING or (state == OPEN and task.state == CAPTURED):
            raise needs_confirmation(task)

    def _twin(self, text: str, assignee: str) -> Task | None:
        first, details = self.checked(text)
        wanted, owner = gist(one_line(f"{first} {details}")), self._assignee(assignee)
        return twin_of(self.list(), wanted, owner, str(self._store.actor))

    def _assignee(self, given: str) -> str:
        """In a team, only a member can be given a task."""
        store, actor = self._store, self._actor(given)
        kind, _, name = actor.partition(":")
        if not (name and roster.has_team(store)):
            return actor
        if kind == roster.AGENT:
            roster.require_member(store, Actor.agent(name))
            return actor
        me = roster.member_of(store) if actor == str(store.actor) else None
        return (me or roster.person_named(store, name)).actor

    def _actor(self, given: str) -> str:
        """A name is an agent's if it has a profile, and otherwise a person's."""
        name = shorten(given, 80).removeprefix("@")
        if name.casefold() == "me":
            return str(self._store.actor)
        if not name or name.startswith("person:"):
            return name
        if profile := find_profile(self._store, name.removeprefix("agent:")):
            return f"agent:{profile.name}"
        if name.startswith("agent:"):
            raise SpaceError("not_found", f"There is no agent {name.removeprefix('agent:')!r}.")
        return f"person:{name}"


def _day(given: str) -> str:
    return given.strip() and day_named(given).isoformat()


def line_and_details(text: str) -> tuple[str, str]:
    """What does not fit on a task's line goes below it."""
    first, *rest = text.replace("\0", " ").strip().splitlines() or [""]
    first = one_line(first)
    if len(first) > _LONGEST_LINE:
        cut = max(first.rfind(" ", _LONGEST_LINE // 2, _LONGEST_LINE), 0) or _LONGEST_LINE
        first, rest = first[:cut], [first[cut:].lstrip(), *rest]
    return first, "\n".join(line.rstrip() for line in rest)


def _number() -> int:
    return 10_000_000 + secrets.randbelow(90_000_000)
