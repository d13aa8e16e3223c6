"""Putting a new or changed memory into a draft, for people, agents and readers alike."""

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document, tidy
from spacekeeper.base.text.lines import is_utf8, one_line
from spacekeeper.base.text.names import slug
from spacekeeper.records.memory import record, table
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.change import new_id
from spacekeeper.store.core.content import check_size
from spacekeeper.store.core.draft import Draft, folder_with_room
from spacekeeper.store.core.store import Store


def checked(store: Store, text: str, title: str) -> tuple[str, str]:
    """The text and title as they will be saved. Lines are counted in what the person gave."""
    if "\0" in text or not is_utf8(text + title):
        raise SpaceError("not_utf8", "The text is not UTF-8 text.")
    check_size("memory/new.md", len(text.encode()))
    if not text.removeprefix("\ufeff").strip():
        raise SpaceError("invalid", "A memory needs some text.")
    if len(title) > record.LONGEST_TITLE:
        raise SpaceError("invalid", f"A title can have {record.LONGEST_TITLE} characters.")
    gate = store.gate()
    gate.check(title, "The title")
    gate.check(text, "The text")
    return tidy(text.removeprefix("\ufeff")), one_line(title)


def draft_new(
    store: Store, draft: Draft, text: str, keys: Keys | None = None, **more: str | bool
) -> Memory:
    """`more` also goes into the front matter, less its empty values."""
    document = Document.parse("").with_value("id", new_id())
    for key, value in more.items():
        document = document.with_value(key, value) if value else document
    document = keys.put_into(document) if keys else document
    content = str(document.with_text(text)).encode()
    title, _ = record.headline(document.get("name"), text)
    folder = folder_with_room(store, "memory", f"{clock.today():%Y-%m}")
    path = draft.free_path(f"{folder}/{slug(title, 'memory')}.md")
    draft.write(path, content)
    return record.parse(path, content, "", "")


def document_of(store: Store, draft: Draft, memory: Memory) -> Document:
    """The memory's file, given an id of its own if it has gone by its path so far."""
    document = Document.parse(decode_exactly(draft.read(memory.path)))
    if memory.id != memory.path:
        return document
    own_id = record.id_for_path(memory.path)
    is_taken = table.select(store.cache.db, "WHERE id = ?", own_id)
    return document.with_value("id", new_id() if is_taken else own_id)


def renamed(document: Document, memory: Memory, title: str) -> Document:
    """An empty title goes back to the one that the text gives."""
    if title == memory.name or (not memory.name and title == memory.title):
        return document
    key = "title" if document.get("title") and not document.get("name") else "name"
    return document.with_value(key, title) if title else document.without(key)
