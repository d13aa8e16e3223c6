"""Changing memories. Each method is one Change, however many memories it is given."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory import record
from spacekeeper.records.memory.drafts import checked, document_of, draft_new, renamed
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submission import Submission, changing


class Memories(MemoryShelf):
    def add(self, text: str, title: str = "", *, pin: bool = False, type: str = "fact") -> Outcome:
        self._require_access()
        if type not in record.TYPES:
            raise SpaceError("invalid", f"A memory's type is one of {', '.join(record.TYPES)}.")
        text, title = checked(self._store, text, title)
        with changing(self._store) as draft:
            memory = draft_new(self._store, draft, text, name=title, type=type, pinned=pin)
            return self._submit("add", "Added", [memory], draft)

    def edit(
        self, memory_id: str, text: str, title: str | None = None, *, base: str | None = None
    ) -> Outcome:
        """With `base`, the hash that the edit began from, a newer text is never overwritten."""
        text, checked_title = checked(self._store, text, title or "")
        with changing(self._store) as draft:
            (memory,) = self._fresh([memory_id])
            if base not in (None, memory.hash):
                raise SpaceError("conflict", f"“{memory.title}” has changed in the meantime.")
            before = document_of(self._store, draft, memory)
            after = before.with_text(text)
            after = after if title is None else renamed(after, memory, checked_title)
            if after != before:
                draft.write(memory.path, content := str(after).encode())
                memory = replace(record.parse(memory.path, content, "", ""), id=memory.id)
            return self._submit("edit", "Edited", [memory], draft)

    def pin(self, *memory_ids: str) -> Outcome:
        return self._each(memory_ids, "pin", "Pinned", lambda m, d: self._pin(m, d, True))

    def unpin(self, *memory_ids: str) -> Outcome:
        return self._each(memory_ids, "unpin", "Unpinned", lambda m, d: self._pin(m, d, False))

    def archive(self, *memory_ids: str) -> Outcome:
        return self._each(memory_ids, "archive", "Archived", lambda m, d: self._move(m, d, True))

    def restore(self, *memory_ids: str) -> Outcome:
        """Bring memories back from the archive."""
        self._store.actor.require_person("restore a memory")
        return self._each(memory_ids, "restore", "Restored", lambda m, d: self._move(m, d, False))

    def delete(self, *memory_ids: str) -> Outcome:
        return self._each(memory_ids, "delete", "Deleted", lambda m, draft: draft.delete(m.path))

    def restore_version(self, memory_id: str, revision: str) -> Outcome:
        """Make an earlier version today's, as a new revision."""

        def bring_back(memory: Memory, draft: Draft) -> None:
            wanted = self._store.timeline.find(revision)
            found = [v for v in self.versions(memory.id) if v.revision == wanted and v.memory]
            if not found:
                raise SpaceError("not_found", f"“{memory.title}” has no version {revision}.")
            document = Document.parse(found[0].content)
            if memory.id not in (memory.path, document.get("id")):
                document = document.with_value("id", memory.id)
            draft.write(memory.path, str(document).encode())

        return self._each([memory_id], "revert", "Restored an earlier version of", bring_back)

    def _pin(self, memory: Memory, draft: Draft, pinned: bool) -> None:
        if memory.pinned != pinned:
            document = document_of(self._store, draft, memory).with_value("pinned", pinned)
            draft.write(memory.path, str(document).encode())

    def _move(self, memory: Memory, draft: Draft, archived: bool) -> None:
        if memory.archived != archived:
            old, new = ("memory/", record.ARCHIVE) if archived else (record.ARCHIVE, "memory/")
            content = str(document_of(self._store, draft, memory)).encode()
            draft.move(memory.path, draft.free_path(new + memory.path[len(old) :]), content)

    def _each(
        self, memory_ids: Sequence[str], action: str, verb: str, do: Callable[[Memory, Draft], None]
    ) -> Outcome:
        with changing(self._store) as draft:
            memories = self._fresh(memory_ids)
            for memory in memories:
                do(memory, draft)
            return self._submit(action, verb, memories, draft)

    def _fresh(self, memory_ids: Sequence[str]) -> list[Memory]:
        """The memories as they are on disk now, which a watcher may not have told us yet."""
        if not memory_ids:
            raise SpaceError("invalid", "Name at least one memory.")
        paths = [self.get(memory_id).path for memory_id in memory_ids]
        is_gone = any(not (self._store.root / path).exists() for path in paths)
        self._store.catch_up(["memory"] if is_gone else paths)
        return list({memory.path: memory for memory in map(self.get, memory_ids)}.values())

    def _submit(
        self, action: str, verb: str, memories: Sequence[Memory], draft: Submission
    ) -> Outcome:
        first, is_one = memories[0], len(memories) == 1
        title = first.title if is_one else counted(len(memories), "memory", "memories")
        reason = f"{verb} “{title}”" if is_one else f"{verb} {title}"
        text = first.text if action in ("add", "edit") else ""
        return draft.submit(f"memory.{action}", reason, Summary("memory", title, first.id, text))
