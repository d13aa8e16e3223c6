"""`space.pending`: everything that waits on a person, `decisions/pending.md`, and the reminder."""

import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.list_fields import escaped, with_fields
from spacekeeper.records.roster import roster
from spacekeeper.records.team import offers
from spacekeeper.records.threads import table as thread_table
from spacekeeper.records.threads.threads import Threads, draft_message
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.ages import Cutoff
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.submission import changing

PATH = "decisions/pending.md"
PATIENCE = timedelta(hours=48)
# A reminder loses nothing, and is wanted most on the first day back.
_LONGEST_HOLIDAY = timedelta(days=30)
_HEADER = (
    "# Pending decisions\n\n"
    "What waits on a person, oldest first. Generated; edits here do not last.\n\n"
)
# The kinds that ask a person for a yes or a no, and would teach a job nothing.
_TOLD = ("task", offers.DECISION, offers.MEMBER)
FIRST_LINE = _HEADER.count("\n") + 1
_RAISE = "pending.raise"
_STILL_WAITING = "Still waiting for a person after 48 hours"


class PendingItem(NamedTuple):
    id: str
    kind: str  # A proposal's kind, or "confirmation".
    headline: str  # In our own words, as it is repeated to agents.
    title: str
    actor: str
    time: str
    path: str
    thread: str = ""  # Where its card is.
    is_raised: bool = False
    is_overdue: bool = False
    is_personal: bool = False  # It is of a job in this person's own terminal.

    @property
    def words(self) -> str:
        return f"{self.headline}: {self.title}" if self.title else self.headline


def _time_of(item: PendingItem) -> datetime | None:
    try:
        time = datetime.fromisoformat(item.time)
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC)


def _proposals(store: Store) -> Iterator[PendingItem]:
    for p in proposals.select(store.cache.db):
        headline = offers.HEADLINES.get(p.kind, p.headline)
        yield PendingItem(
            p.id, p.kind, headline, p.title, p.actor, p.time, p.path, is_personal=p.is_personal
        )


# Whatever else comes to wait on a person adds a row.
SOURCES: tuple[Callable[[Store], Iterable[PendingItem]], ...] = (_proposals,)


class Pending:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self) -> list[PendingItem]:
        """Oldest first."""
        actor = self._store.actor
        return self._judged(self._all() if actor.is_person else self.for_agent(str(actor)))

    def for_agent(self, actor: str = "") -> builtins.list[PendingItem]:
        """Without the words of what others want jobs to be told, which nobody has allowed yet."""
        store = self._store
        # A held action is part of a thread.
        sees_threads = store.settings.switch("memory.search_past_jobs") and roster.is_member(store)
        told = (*_TOLD, "action") if sees_threads else _TOLD
        return [
            item
            if item.actor == actor or (item.kind in told and not item.is_personal)
            else item._replace(title="", path="")
            for item in self._all()
        ]

    def render(self, *, for_agents: bool = False) -> str:
        lines = (
            "- "
            + with_fields(
                escaped(item.words),
                {
                    "since": f"{item.time[:16]}Z",
                    "from": item.actor,
                    "thread": item.thread,
                    "raised": "after 48 hours" if item.is_raised else "",
                    "id": item.id,
                },
            )
            for item in (self.for_agent() if for_agents else self._all())
        )
        return _HEADER + ("\n".join(lines) or "Nothing waits.") + "\n"

    def raise_overdue(self) -> None:
        """Bring up in its thread, once, whatever has waited for 48 hours."""
        store = self._store
        if store.read_only or not roster.has_team(store) or not self._due():
            return
        with changing(store) as draft:
            due, threads = self._due(), Threads(store)
            cardless = defaultdict(builtins.list)
            for item in due:
                if thread := item.thread and threads.find(item.thread):
                    text = f"{_STILL_WAITING}: {item.headline}."
                    draft_message(draft, thread, SUPERVISOR, text, about=item.id)
                elif thread := offers.team_thread(store):
                    cardless[thread].append(item.id)
            # A hundred waiting memories make one message, not a hundred.
            for thread, ids in cardless.items():
                text = f"{_STILL_WAITING}: {counted(len(ids), 'item')} in {PATH}."
                draft_message(draft, thread, SUPERVISOR, text, about=" ".join(ids))
            reason = f"Raised {counted(len(due), 'item')} that had waited for 48 hours"
            draft.submit(_RAISE, reason, by=SUPERVISOR)

    def take_announcements(self) -> builtins.list[PendingItem]:
        """The overdue items that this machine has not yet made a notification of."""
        store = self._store
        if store.read_only or not (roster.has_team(store) and roster.is_member(store)):
            return []
        if not self._unannounced():
            return []
        with store.writing():
            fresh = self._unannounced()
            store.local.add("announced", *(item.id for item in fresh))
        return fresh

    def _unannounced(self) -> builtins.list[PendingItem]:
        told = self._store.local.get("announced")
        return [item for item in self.list() if item.is_overdue and item.id not in told]

    def _due(self) -> builtins.list[PendingItem]:
        unraised = self._judged([item for item in self._all() if not item.is_raised])
        due = [item for item in unraised if item.is_overdue]
        return due if due and offers.team_thread(self._store) else []

    def _judged(self, items: builtins.list[PendingItem]) -> builtins.list[PendingItem]:
        """With `is_overdue`. History is asked only if the clock alone gives cause."""
        now, times = clock.now(), [_time_of(item) for item in items]
        if all(time is None or now - time < PATIENCE for time in times):
            return items
        cutoff = Cutoff(self._store, PATIENCE, _LONGEST_HOLIDAY)
        return [
            item._replace(is_overdue=bool(time and cutoff.is_old(time)))
            for item, time in zip(items, times, strict=True)
        ]

    def _reminders(self) -> set[str]:
        """The paths of the messages that raised something. It searches the whole history."""
        timeline = self._store.timeline
        raisings = timeline.standing(_RAISE)
        return {touch.path for revision in raisings for touch in timeline.touches(revision)}

    def _all(self) -> builtins.list[PendingItem]:
        store = self._store
        items = [item for source in SOURCES for item in source(store)]
        threads: dict[str, str] = {}
        raised = set()
        messages = thread_table.messages(store.cache.db, "WHERE about != ''") if items else ()
        is_any_ours = any(message.sender == str(SUPERVISOR) for message in messages)
        reminders = self._reminders() if is_any_ours else set()
        for message in messages:
            if message.path in reminders:
                raised.update(message.about.split())
            else:
                threads.setdefault(message.about, message.thread)
        return [
            item._replace(
                title=store.own_secrets.mask(item.title),
                thread=item.thread or threads.get(item.id, ""),
                is_raised=item.id in raised,
            )
            for item in sorted(items, key=lambda item: item.time)
        ]
