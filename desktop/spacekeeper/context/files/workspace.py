"""`space.workspace`: searching, moving and reading across the roots and the other spaces."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.files import moves
from spacekeeper.context.files.places import SPACES, Places
from spacekeeper.context.files.undo import JointUndo
from spacekeeper.context.recall.readable import Excerpt, Readable, may_read
from spacekeeper.records.memory import holders
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.shelf import EVERYTHING, Listing, MemoryShelf
from spacekeeper.records.memory.table import MemoryRow
from spacekeeper.records.roster.profile import find_profile
from spacekeeper.records.threads.record import Thread
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.known_spaces import KnownSpace
from spacekeeper.store.core.actors import job_thread
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import kind_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.search.fusion import merged

_RANKED_CHARACTERS = 5000


class Workspace:
    def __init__(self, store: Store, open_other: Callable[[Path], Store]) -> None:
        self._store = store
        self.places = Places(store, open_other)
        self.undoing = JointUndo(self.places)

    def spaces(self) -> dict[str, KnownSpace]:
        """A person's every space. An agent gets this one, and those that a person allowed it."""
        spaces, store = known_spaces.by_short_name(), self._store
        if store.actor.is_person:
            return spaces
        profile = find_profile(store, store.actor.name)
        allowed = profile.readable_spaces(store) if profile else []
        return {n: s for n, s in spaces.items() if s.id in allowed or s.folder == store.root}

    def reason_of(self, revision: str | None) -> str:
        if not revision:
            return "Nothing needed changing"
        return self.undoing.holder_of(revision).timeline.find(revision).reason

    def search_memories(
        self, query: str, limit: int = 10, *, archived: bool = False, project: str | None = None
    ) -> list[Memory]:
        """The space's and the roots'. A root's have paths such as `User/memory/tone.md`."""
        own = MemoryShelf(self._store).search(query, limit, archived=archived, project=project)
        others = [
            [
                self.as_seen(name, m)
                for m in MemoryShelf(root).search(query, limit, archived=archived, project=project)
            ]
            for name, root in self._searched_roots().items()
            if MemoryShelf(root).count(archived=archived)
        ]
        if not any(others):
            return own
        ranked = merged(query, [own, *others], lambda m: f"{m.title} {m.text[:_RANKED_CHARACTERS]}")
        return ranked[:limit]

    def root_memories(
        self, query: str, limit: int, *, archived: bool = False, listing: Listing = EVERYTHING
    ) -> list[MemoryRow]:
        """For a list that is searched as the person types. Without a query, the first `limit`."""
        found = []
        for name, root in self._searched_roots().items():
            shelf = MemoryShelf(root)
            rows = shelf.rows(archived=archived, listing=listing) if not query else []
            rows = rows or shelf.rows_as_typed(query, limit, archived=archived, listing=listing)[0]
            for row in rows:
                path = f"{name}/{row.path}"
                found.append(row._replace(path=path, id=path if row.id == row.path else row.id))
        return found[:limit]

    def find_memory(self, memory_id: str) -> Memory | None:
        """In the space or in a root."""
        return holders.find_memory(self._store, memory_id)

    def locate(self, memory_id: str) -> tuple[str, str]:
        return holders.locate(self._store, memory_id)

    def locate_all(self, memory_ids: Sequence[str]) -> tuple[str, list[str]]:
        located = [self.locate(memory_id) for memory_id in memory_ids]
        if len({name for name, _ in located}) != 1:
            raise SpaceError("invalid", "Name memories that are all in the space, or in one root.")
        return located[0][0], [inside for _, inside in located]

    def move_memories(self, *memory_ids: str, to: str) -> Outcome:
        """`to` is `User`, `Agent`, or a space's name, id or folder."""
        self._store.actor.require_person("move a memory")
        root, ids = self.locate_all(memory_ids)
        return moves.move_memories(self._root_or_here(root), self.places.named(to), ids)

    def move_proposal(self, proposal: Proposal, to: str) -> Outcome:
        self._store.actor.require_person("move a proposal")
        source = self._root_or_here(proposal.root)
        return moves.move_proposal(source, self.places.named(to), proposal)

    def fetch(self, space: str, path: str = "", start_line: int = 1) -> Excerpt | list[str]:
        """A file of an allowed space as its own jobs may read it, or the files in a folder."""
        wanted = known_spaces.named(space.removeprefix(f"{SPACES}/"))
        allowed = {known: name for name, known in self.spaces().items()}
        if wanted is None or wanted not in allowed:
            # One answer for all, so that it does not tell which spaces there are.
            raise SpaceError(
                "refused",
                f"No person has allowed you to read {space!r}. "
                f"You may read: {', '.join(allowed.values()) or 'none'}.",
            )
        store, mask = self.places.store_of(wanted), self._store.own_secrets.mask
        path = path.removeprefix(f"{SPACES}/{allowed[wanted]}").strip("/").removeprefix("./")
        path = "" if path == "." else path
        files = (f.path for f in store.cache.files(path) if not kind_of(f.path).is_conversation)
        if (listed := [mask(file) for file in files if may_read(store, file)]) or not path:
            return listed
        found = Readable(store).read(path, start_line)
        if kind_of(found.path).is_conversation:  # Those are each space's own.
            raise SpaceError("not_found", "The space has no such file that a job may read.")
        return replace(found, text=mask(found.text))

    def follow_thread(self, thread: Thread) -> None:
        """For a job that changed its own thread, and may read the Thread files next."""
        from spacekeeper.context.rendering.thread_files import refresh_thread_files

        if job_thread() == thread.name:
            refresh_thread_files(self._store, thread)

    def _root_or_here(self, name: str) -> Store:
        return self._store.roots.get(name) if name else self._store

    def _searched_roots(self) -> dict[str, Store]:
        if self._store.actor.is_person:
            return self._store.roots.existing()
        return {n: root for n, root in self._store.roots.for_jobs().items() if root.gives_memory}

    def as_seen(self, name: str, memory: Memory) -> Memory:
        return holders.as_seen(self._store, name, memory)
