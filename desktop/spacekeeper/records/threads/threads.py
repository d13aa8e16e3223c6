"""`space.threads`: starting, reading and changing threads."""

import builtins
import os
from collections.abc import Callable, Sequence

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.front_matter import Document, tidy
from spacekeeper.base.text.lines import is_utf8, shorten
from spacekeeper.base.text.names import first_free, slug
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import find_profile
from spacekeeper.records.threads import checklist, record, table
from spacekeeper.records.threads.checklist import ChecklistItem
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.records.threads.starters import Starter, starter_named, starters
from spacekeeper.store.core.actors import Actor, job_thread
from spacekeeper.store.core.bases import require_unchanged
from spacekeeper.store.core.change import Outcome, Revision, new_id
from spacekeeper.store.core.contact import last_contact
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing

_LONGEST_TITLE = 80
# In characters: a message's file may hold 1 MB.
LONGEST_MESSAGE = 200_000


class Threads:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self) -> list[Thread]:
        """The latest first."""
        self._require_past_jobs()
        return table.threads(self._store.cache.db)

    def find(self, name: str) -> Thread | None:
        """By name, path or id. A shared space's mark can be left off a name that only one has."""
        if not is_utf8(name):
            return None
        name = name.removeprefix(f"{record.FOLDER}/").rstrip("/")
        db = self._store.cache.db
        if found := table.threads(db, "WHERE name = ?1 OR id = ?1", name):
            return found[0]
        found = table.threads(db, "WHERE name = ?1 || '-' || substr(id, 1, 4)", name)
        return found[0] if len(found) == 1 else None

    def get(self, name: str) -> Thread:
        if thread := self.find(name):
            return thread
        raise SpaceError("not_found", f"There is no thread {name!r}.")

    def messages(self, name: str) -> builtins.list[Message]:
        self._require_past_jobs()
        return table.messages(self._store.cache.db, "WHERE thread = ?", self.get(name).name)

    def reply_of(self, job_id: str) -> Message | None:
        found = table.messages(self._store.cache.db, "WHERE job = ? AND job != ''", job_id)
        return found[0] if found else None

    def decision_on(self, message: Message) -> Revision | None:
        """What applied or rejected the proposal that came with this message."""
        timeline = self._store.timeline
        posted = next(timeline.versions(message.path), None)
        for touch in timeline.touches(posted.revision) if posted and message.about else ():
            if touch.path.startswith("proposals/"):
                last, *earlier = timeline.versions(touch.path)
                # A redo decides it as the change before the undo did.
                decisions = (v.revision for v in (last, *earlier) if not v.touch.after)
                decided = next((r for r in decisions if r.action != "redo"), last.revision)
                return None if last.touch.after else decided
        return None

    def given_or_own(self, name: str) -> str:
        """Without a name, the thread of the job that asks, if this space has it."""
        return name or (job_thread() if self.find(job_thread()) else "")

    def goal(self, name: str) -> str:
        return tidy(self._text(self.get(name), record.GOAL).removeprefix("\ufeff"))

    def checklist(self, name: str) -> builtins.list[ChecklistItem]:
        return checklist.items(self._text(self.get(name), record.CHECKLIST))

    def notes(self, name: str) -> builtins.list[str]:
        """Paths in the space."""
        return [f.path for f in self._store.cache.files(f"{self.get(name).path}/{record.NOTES}")]

    def starters(self) -> builtins.list[Starter]:
        return starters(self._store)

    def new(
        self, title: str, agents: Sequence[str] = (), *, goal: str = "", start_from: str = ""
    ) -> Outcome:
        """`start_from` names a reusable goal or a workflow, which gives the goal and checklist."""
        store = self._store
        store.actor.require_person("start a thread")
        store.gate().check(title, "The title")
        with changing(store) as draft:
            starter = starter_named(store, start_from) if start_from else None
            title = _checked_title(title or (starter.name if starter else ""))
            thread_id = new_id()
            # Another machine may have used the title, and the two must not become one thread.
            mark = f"-{thread_id[:4]}" if last_contact(store.root) else ""
            name = first_free(slug(title, "thread") + mark, "", self._is_taken)
            document = Document.parse("").with_value("id", thread_id).with_value("title", title)
            document = document.with_value("created", clock.timestamp_now())
            document = _with_participants(document, [str(store.actor), *self._actors(agents)])
            goal = "\n\n".join(filter(None, (tidy(goal), starter.text if starter else "")))
            boxes = "".join(checklist.with_item("", s) for s in (starter.steps if starter else ()))
            for file, text in (
                (record.DESCRIPTION, str(document)),
                (record.GOAL, goal and f"{goal}\n"),
                (record.CHECKLIST, boxes),
            ):
                draft.write(f"{record.FOLDER}/{name}/{file}", text.encode() or None)
            return draft.submit("thread.add", f"Started the thread “{title}”", name)

    def rename(self, name: str, title: str) -> Outcome:
        self._store.gate().check(title, "The title")
        title = _checked_title(title)
        return self._rewrite(
            name,
            record.DESCRIPTION,
            "rename",
            f"Gave the title “{title}” to",
            lambda text: str(Document.parse(text).with_value("title", title)),
        )

    def set_agents(self, name: str, agents: Sequence[str]) -> Outcome:
        def replace(text: str) -> str:
            document = Document.parse(text)
            people = [p for p in record.participants_in(document) if not p.startswith("agent:")]
            return str(_with_participants(document, [*people, *self._actors(agents)]))

        return self._rewrite(name, record.DESCRIPTION, "agents", "Changed the agents of", replace)

    def set_goal(self, name: str, goal: str, *, base: str | None = None) -> Outcome:
        """With `base`, the hash of the goal that the edit began from, a newer one stays."""

        def replace(_text: str) -> str:
            require_unchanged(base, self.goal(name), "the thread's goal")
            return tidy(goal) and f"{tidy(goal)}\n"

        return self._rewrite(name, record.GOAL, "goal", "Set the goal of", replace)

    def add_item(self, name: str, text: str) -> Outcome:
        deed = f"Added “{shorten(text, 60)}” to the checklist of"
        return self._rewrite(
            name, record.CHECKLIST, "checklist", deed, lambda old: checklist.with_item(old, text)
        )

    def set_status(self, name: str, item: str, status: str | None) -> Outcome:
        """`item` is its number or its text. None takes it off the checklist."""
        status = None if status is None else checklist.status_named(status)
        with changing(self._store, f"{self.get(name).path}/{record.CHECKLIST}"):
            found = checklist.find(self._text(self.get(name), record.CHECKLIST), item)
            what = f"“{shorten(found.text, 60)}”"
            return self._rewrite(
                name,
                record.CHECKLIST,
                "checklist",
                f"Marked {what} as {status} in" if status else f"Removed {what} from",
                lambda old: checklist.with_status(old, found, status),
            )

    def delete(self, name: str) -> Outcome:
        self._store.actor.require_person("delete a thread")
        thread = self.get(name)
        with changing(self._store, thread.path) as draft:
            draft.delete_folder(thread.path)
            reason = f"Deleted the thread “{thread.title}”"
            return draft.submit("thread.delete", reason, thread.name)

    def post(self, name: str, text: str, *, to: Sequence[str] = (), about: str = "") -> Message:
        """Say something as this actor. The agents that it is `to` join the thread."""
        text = checked_message(self._store, text)
        with changing(self._store) as draft:
            message = self.draft_post(draft, thread := self.get(name), text, to, about)
            draft.submit("thread.post", f"Posted in “{thread.title}”")
        return message

    def draft_post(
        self, draft: Draft, thread: Thread, text: str, to: Sequence[str], about: str
    ) -> Message:
        actor, path = self._store.actor, f"{thread.path}/{record.DESCRIPTION}"
        if actor.is_person:
            self._store.catch_up([path])
            everyone = dict.fromkeys([*thread.participants, str(actor), *self._actors(to)])
            if tuple(everyone) != thread.participants:
                document = Document.parse(self._text(thread, record.DESCRIPTION))
                draft.write(path, str(_with_participants(document, [*everyone])).encode())
        return draft_message(draft, thread, actor, text, about=about)

    def _rewrite(
        self, name: str, file: str, action: str, deed: str, edit: Callable[[str], str]
    ) -> Outcome:
        with changing(self._store) as draft:
            thread = self.get(name)
            self._store.catch_up([path := f"{thread.path}/{file}"])
            draft.write(path, encode_exactly(edit(self._text(thread, file))) or None)
            return draft.submit(f"thread.{action}", f"{deed} “{thread.title}”", thread.name)

    def _text(self, thread: Thread, file: str) -> str:
        return decode_exactly(self._store.read(f"{thread.path}/{file}"))

    def _actors(self, agents: Sequence[str]) -> builtins.list[str]:
        profiles = {name: find_profile(self._store, name) for name in agents}
        if missing := [name for name, profile in profiles.items() if profile is None]:
            raise SpaceError("not_found", f"There is no agent {missing[0]!r}.")
        return [f"agent:{profile.name}" for profile in profiles.values() if profile]

    def _is_taken(self, name: str) -> bool:
        return os.path.lexists(self._store.root / record.FOLDER / name)

    def _require_past_jobs(self) -> None:
        store = self._store
        roster.require_member(store)
        if not (store.actor.is_person or store.settings.switch("memory.search_past_jobs")):
            raise SpaceError("refused", "“Let agents search past jobs” is switched off.")


def checked_message(store: Store, text: str) -> str:
    if "\0" in text or not is_utf8(text):
        raise SpaceError("not_utf8", "The message is not UTF-8 text.")
    if len(text) > LONGEST_MESSAGE:
        raise SpaceError("too_large", f"A message can have {LONGEST_MESSAGE:,} characters.")
    if not text.strip():
        raise SpaceError("invalid", "A message needs some text.")
    store.gate().check(text, "The message")
    return tidy(text)


def draft_message(
    draft: Draft, thread: Thread, sender: Actor, text: str, **details: str
) -> Message:
    now = clock.now()
    path = f"{thread.path}/{record.MESSAGES}/{now:%Y%m%d-%H%M%S}-{os.urandom(3).hex()}.md"
    message = Message(path, thread.name, timestamp(now), str(sender), text, **details)
    draft.write(path, message.render())
    return message


def _checked_title(title: str) -> str:
    if not (title := shorten(title, _LONGEST_TITLE)):
        raise SpaceError("invalid", "A thread needs a title.")
    return title


def _with_participants(document: Document, actors: Sequence[str]) -> Document:
    return document.with_value("participants", (*dict.fromkeys(actors),))
