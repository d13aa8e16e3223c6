"""A memory of the space or of one of this person's roots, as it is named from the space."""

from dataclasses import replace

from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core import roots
from spacekeeper.store.core.store import Store


def holder_of(store: Store, path: str) -> tuple[Store, str]:
    """Who holds a path such as `User/memory/tone.md`, and the path inside."""
    name, inside = roots.split(path)
    return store.roots.existing().get(name, store) if name else store, inside


def locate(store: Store, memory_id: str) -> tuple[str, str]:
    """The root that holds a memory, if the space does not, and its id there."""
    name, inside = roots.split(memory_id)
    if name or MemoryShelf(store).find(memory_id):
        return name, inside
    holders = store.roots.existing().items()
    name = next((name for name, root in holders if MemoryShelf(root).find(memory_id)), "")
    return name, memory_id


def find_memory(store: Store, memory_id: str) -> Memory | None:
    name, inside = locate(store, memory_id)
    found = MemoryShelf(store.roots.get(name) if name else store).find(inside)
    return found and as_seen(store, name, found)


def as_seen(store: Store, name: str, memory: Memory) -> Memory:
    """`name` is that of its root, or empty."""
    if not name:
        return memory
    path, mask = f"{name}/{memory.path}", store.own_secrets.masker()
    memory = replace(memory, path=path, id=path if memory.id == memory.path else memory.id)
    # A root may hold what this space has named as a secret.
    title, text, summary = map(mask, (memory.title, memory.text, memory.summary))
    return replace(memory, title=title, text=text, summary=summary)
