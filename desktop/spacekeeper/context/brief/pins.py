"""A pin's promise is to be in every brief. Where it cannot be kept, that is said."""

from spacekeeper.context.brief.brief import has_room_to_spare, short_of_room
from spacekeeper.context.brief.parts import may_be_whole, memory_holders
from spacekeeper.context.brief.sections import Section
from spacekeeper.records.memory.table import pinned_paths
from spacekeeper.records.shares.acknowledgements import LISTING
from spacekeeper.records.shares.shelf import record_for
from spacekeeper.store.core.change import Change, Problem
from spacekeeper.store.core.store import Store

_MOST_PROJECTS = 20
_PINNED_IN = "SELECT DISTINCT scope FROM memories WHERE archived = 0 AND pinned = 1"


def pin_warnings(store: Store, change: Change) -> tuple[str, ...]:
    paths = {edit.path for edit in change.edits if edit.content is not None}
    has_memories = any(path.startswith("memory/") for path in paths)
    pins_a_memory = has_memories and not paths.isdisjoint(pinned_paths(store.cache.db))
    if not pins_a_memory and not any(map(may_be_whole, paths)):
        return ()
    if space := store.roots.reached_from:
        store, paths = space, {f"{store.root_name}/{path}" for path in paths}
    short = _short(store, _projects(store))
    ours = [each for each in short if paths & {each.path, record_for(each.path)}]
    # It may have taken their room.
    if not (ours := ours or [each for each in short if pins_a_memory and each.excess == "all"]):
        return ()
    what = f"“{ours[0].title}” does" if len(ours) == 1 else f"{len(ours):,} pinned memories do"
    told = "get only a part of it" if ours[0].text else "are only told where to look"
    return (f"{what} not fit the brief's {_budget(store):,} characters, so jobs {told}.",)


def pin_problems(store: Store) -> list[Problem]:
    has_shares = store.cache.count(LISTING.rstrip("/"), most=1)
    if store.root_name or not (has_shares or _projects_with_pins(store)):
        return []
    message = (
        f"It is pinned, but does not fit the brief's {_budget(store):,} characters, so jobs do not "
        "get it. Shorten it, unpin something, or raise brief.budget."
    )
    tight = [project for project in _projects(store) if not has_room_to_spare(store, project)]
    lost = (each for each in _short(store, tight) if each.excess == "all")
    return [Problem("pin", each.path, message) for each in lost]


def _projects(store: Store) -> list[str]:
    return sorted({"", *_projects_with_pins(store)})[:_MOST_PROJECTS]


def _short(store: Store, projects: list[str]) -> list[Section]:
    found = (each for project in projects for each in short_of_room(store, project))
    return list({each.path: each for each in found}.values())


def _projects_with_pins(store: Store) -> set[str]:
    holders = memory_holders(store).values()
    return {scope for holder in holders for (scope,) in holder.cache.db.execute(_PINNED_IN)}


def _budget(store: Store) -> int:
    return store.settings.number("brief.budget")
