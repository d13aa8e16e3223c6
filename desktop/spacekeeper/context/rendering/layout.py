"""What a rendered folder holds, and where each file comes from."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import encode
from spacekeeper.context.recall.readable import may_read
from spacekeeper.context.rendering import generated
from spacekeeper.context.rendering.view import Audience
from spacekeeper.records.knowledge.lines import LEDGERS
from spacekeeper.records.knowledge.record import ledger_of
from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import is_archived
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.profile import all_profiles
from spacekeeper.records.shares import texts
from spacekeeper.records.skills.entries import Entries, is_for
from spacekeeper.records.skills.trust import withheld
from spacekeeper.records.team import pending
from spacekeeper.records.team.given import FILTERED, as_given
from spacekeeper.records.threads.record import NOTES
from spacekeeper.store.core import roots
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.kinds import (
    RENDERED_TOP_NAMES,
    SKILL_FILE,
    May,
    kind_of,
    skill_of,
)
from spacekeeper.store.core.paths import MEMORY_INDEX
from spacekeeper.store.core.store import Store

# Owners, as the manifest names them.
AGENT, SPACE, USER, THREAD_NOTES, SYSTEM = "agent", "space", "user", "thread_notes", "system"
ROOT_OF = {AGENT: roots.AGENT, USER: roots.USER}
NOTES_FOLDER = f"Thread/{NOTES}"
_FOR_RESULTS = ("artifacts", "plans", "docs")


class LayoutFile(NamedTuple):
    path: str
    owner: str
    source: str = ""
    base: str = ""  # The source's hash; empty while there is no such file.
    executable: bool = False
    read_only: bool = False
    given: bytes | None = None  # Where the job gets something else than the source's bytes.


class Section(NamedTuple):
    """Its items are only listed again when its version changes, or if it has none."""

    name: str
    version: str
    items: Callable[[], Iterable[LayoutFile]]


@dataclass(frozen=True)
class Layout:
    stores: Mapping[str, Store]  # By owner. A root that was never made is missing.
    view: Audience

    @property
    def prefixes(self) -> dict[str, str]:
        return {AGENT: "", SPACE: f"{self.view.space_folder}/", USER: "User/"}

    def folders(self) -> list[str]:
        """Those that are there even when empty, to show where things go."""
        memories = [f"{prefix}memory" for prefix in self.prefixes.values()]
        fixed = ["skills", "workspaces", self.view.space_folder, NOTES_FOLDER]
        fixed += [f"{self.view.space_folder}/{name}" for name in _FOR_RESULTS]
        fixed += [f"{self.view.space_folder}/{LEDGERS}"] if self.view.routine else []
        return fixed + (memories if self.view.gives_memory else [])

    def sections(self) -> list[Section]:
        found = [Section("files", "", self._files)]
        for owner in (AGENT, SPACE, USER):
            if self.view.gives_memory and owner in self.stores:
                version = self._version("memory", [owner], self.prefixes[owner])
                found.append(Section(f"{owner} memory", version, partial(self._memories, owner)))
        held = (name for store in self.stores.values() for name in withheld(store))
        places = (self.view.project, *self.view.skills_folders, *held)
        version = self._version("skills", [SPACE, AGENT], *places)
        return [*found, Section("skills", version, self._skills)]

    def _version(self, folder: str, owners: Iterable[str], *places: str) -> str:
        stores = (self.stores[owner] for owner in owners if owner in self.stores)
        changes = [store.timeline.last_change_in(folder) for store in stores]
        return ascii((changes, places))

    def _memories(self, owner: str) -> Iterator[LayoutFile]:
        store, prefix = self.stores[owner], self.prefixes[owner]
        for path, base, executable in store.cache.files("memory"):
            if not is_archived(path):
                yield LayoutFile(prefix + path, owner, path, base, executable)
        if lines := table.index_lines(store.cache.db, f"WHERE archived = 0 {table.LIST_ORDER}"):
            yield _generated(prefix + MEMORY_INDEX, generated.MEMORY_INDEX_HEADER + lines.decode())

    def _skills(self) -> Iterator[LayoutFile]:
        """The space's skill hides a namesake in the Agent root, even while it is switched off."""
        owners = {
            name: owner
            for owner in (AGENT, SPACE)
            if owner in self.stores
            for name in {skill_of(file.path) for file in self.stores[owner].cache.files("skills")}
            if name
        }
        entries = {owner: Entries(self.stores[owner]) for owner in set(owners.values())}
        for name, owner in owners.items():
            is_wanted = is_for(entries[owner].of(name).projects, self.view.project)
            if is_wanted and may_read(self.stores[owner], f"skills/{name}/{SKILL_FILE}"):
                for file in self.stores[owner].cache.files(f"skills/{name}"):
                    for folder in ("skills", *self.view.skills_folders):
                        yield _copy(folder + file.path.removeprefix("skills"), owner, file)

    def _files(self) -> Iterator[LayoutFile]:
        space, view = self.stores[SPACE], self.view
        yield from self._standing_files()
        for top in RENDERED_TOP_NAMES:
            for file in space.cache.at_or_below(top) if top != "memory" else ():
                if may_read(space, file.path):
                    yield from _as_given(space, self.prefixes[SPACE] + file.path, file)
        if view.routine and (ledger := space.cache.file(ledger_of(view.routine))):
            yield _copy(self.prefixes[SPACE] + ledger.path, SPACE, ledger)
        if roster.has_team(space):
            waiting = pending.Pending(space).render(for_agents=True)
            yield _generated(self.prefixes[SPACE] + pending.PATH, waiting)
        for profile in all_profiles(space):
            text = f"# {profile.name}\n\n{profile.instructions}".rstrip() + "\n"
            item = _generated(f"workspaces/{profile.name}/AGENTS.md", text)
            yield item._replace(owner=SPACE, source=profile.path, base=profile.hash)
        for name, text in generated.thread_files(space, view.thread).items():
            yield _generated(f"Thread/{name}", text)
        for file in space.cache.files(f"{view.thread.path}/{NOTES}"):
            yield _copy("Thread" + file.path.removeprefix(view.thread.path), THREAD_NOTES, file)

    def _standing_files(self) -> Iterator[LayoutFile]:
        for owner, root in ROOT_OF.items():
            store = self.stores.get(owner)
            for name in roots.STANDING_FILES[root]:
                path, file = self.prefixes[owner] + name, store and store.cache.file(name)
                item = (
                    _copy(path, owner, file) if file else LayoutFile(path, owner, name, given=b"")
                )
                if path == generated.INSTRUCTIONS:
                    own = store.content(file) if store and file else b""
                    routing = generated.routing(self.stores[SPACE], self.view)
                    item = item._replace(given=generated.with_routing(own, routing))
                yield item


def _as_given(space: Store, path: str, file: Tracked) -> Iterator[LayoutFile]:
    item = _copy(path, SPACE, file)
    if file.path in FILTERED:
        item = item._replace(given=as_given(file.path, space.content(file)))
    if texts.is_converted(file.path):
        with suppress(SpaceError):  # It has no text, but an agent may be able to look at it.
            found = texts.recorded_text(space, file.path, file.hash)
            yield _generated(path + texts.BESIDE, found.text)
            if found.had_secret:
                return
    yield item


def _copy(path: str, owner: str, file: Tracked) -> LayoutFile:
    read_only = kind_of(file.path).agent is May.NOT
    return LayoutFile(path, owner, file.path, file.hash, file.executable, read_only)


def _generated(path: str, text: str) -> LayoutFile:
    return LayoutFile(path, SYSTEM, read_only=True, given=encode(text))
