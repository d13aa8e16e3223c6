"""A space as a hook reads it, without opening it: only what has passed the gate."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.context.brief import brief, moments
from spacekeeper.context.brief.news import Known, known_now, news
from spacekeeper.context.brief.parts import memory_holders
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.records.jobs import receipts, tally
from spacekeeper.records.memory.projects import Projects
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.secrets.own import in_environment

_LONGEST_MOMENT = 200
# Each one's heading, and what its receipt says. Readers of transcripts know a guard's heading.
_OCCASIONS = {
    "request": ("Memories that match this request", receipts.GIVEN),
    "tool": ("Memories for this step", receipts.GIVEN),
    "stopped": ("A memory has stopped this, as the person asked", receipts.STOPPED),
    "recurred": ("This failure is known", receipts.RECURRED),
    "handed back": ("Files were edited, and this has not run since: {}", receipts.HANDED_BACK),
}


class HookSpace:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store = store
        stores = self._stores = [store, *store.roots.existing().values()]
        self._is_current = all([_follow(each) for each in stores])  # noqa: C419
        if not store.cache.heads():
            raise SpaceError("busy", "The space's index is still being built.")
        self._recipient = Recipient(Projects(store).of(folder), folder, store.actor.name)

    def brief(self, longest: int) -> dict[str, Any]:
        store = self._store
        made = brief.build(store, self._recipient, longest=longest)
        # Agents count in UTF-16, where an emoji is two.
        while (excess := len(made.text.encode("utf-16-le", "replace")) // 2 - longest) > 0:
            shorter = max(len(made.text) - excess, longest // 2)
            made = brief.build(store, self._recipient, longest=shorter)
        return self._with_sources(
            text=store.own_secrets.mask(made.text) if in_environment() else made.text,
            given=made.given,
            listed=made.listed,
            waiting=sum(len(proposals.select(each.cache.db)) for each in self._stores),
            project=self._recipient.project,
            at=store.timeline.newest_first(1)[0].change,
            known=known_now(store, self._recipient),
        )

    def news(self, known: Known, paths: set[str]) -> tuple[str, Known]:
        return news(self._store, self._recipient, known, paths)

    def triggers(self) -> dict[str, Any]:
        return self._with_sources(triggers=moments.triggers_for(self._store, self._recipient))

    def needed_for(self, prompt: str) -> list[str]:
        from spacekeeper.context.recall.needed import needed
        from spacekeeper.services.learning.request import parts_of

        return needed(memory_holders(self._store), self._recipient, parts_of(prompt))

    def give(self, occasion: str, paths: list[str], session: str, moment: str) -> str:
        store, (heading, how) = self._store, _OCCASIONS[occasion]
        memories = moments.memories_at(store, paths)
        text = moments.worded(store, self._recipient, heading.format(moment), memories)
        tally.add(store.root, self._recipient.project, tally.CHARACTERS, len(text))
        if text and how == receipts.STOPPED:
            tally.add(store.root, self._recipient.project, tally.STOPPED, 1)
        # A receipt that cannot be written must not lift a guard.
        with suppress(OSError, SpaceError):
            shown = moment if occasion == "request" else store.shown(moment)
            moment = shorten(shown, _LONGEST_MOMENT) or "a tool"
            receipts.note(store, store.actor.name, session, how, memories, moment=moment)
        return text

    def _with_sources(self, **made: Any) -> dict[str, Any]:
        is_current = self._is_current and not self._store.roots.withheld()
        return made | {
            "files": sorted(map(str, self._recipient.looked_at)),
            "is_current": is_current,
        }


def _follow(store: Store) -> bool:
    """Bring the cache up to history, unless someone is writing; they will."""
    if store.cache.heads() != store.history.heads():
        import filelock

        with suppress(OSError), filelock.FileLock(store.private / "lock", timeout=0):
            store.cache.follow(store.history)
    return store.cache.heads() == store.history.heads()
