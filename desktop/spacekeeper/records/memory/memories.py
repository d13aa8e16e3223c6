"""Changing memories. Each method is one Change, however many memories it is given."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory import record
from spacekeeper.records.memory.drafts import checked, document_of, draft_new, renamed
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.reach import is_about_the_person
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submission import Submission, changing


class Memories(MemoryShelf):
    def add(
        self, text: str, title: str = "", *, pin: bool = False, type: str = "fact", **keys: Any
    ) -> Outcome:
        """`keys` are those of `Keys`. What an agent adds is for its own project, unless it says."""
        self._require_access()
        text, title = checked(self._store, text, title)
        wanted, projects = self._resolved(Keys(type=type, **keys)), Projects(self._store)
        if wanted.project is None and not (self._store.actor.is_person or self._store.root_name):
            project = projects.here()
            is_general = type == "preference" and is_about_the_person(text, project)
            wanted = replace(wanted, project=None if is_general else project or None)
        with changing(self._store) as draft:
            memory = draft_new(self._store, draft, text, wanted, name=title, type=type, pinned=pin)
            return self._submit("add", "Added", [memory], draft)

    def edit(
        self,
        memory_id: str,
        text: str,
        title: str | None = None,
        *,
        base: str | None = None,
        **keys: Any,
    ) -> Outcome:
        """With `base`, the hash that the edit began from, a newer text is never overwritten."""
        text, checked_title = checked(self._store, text, title or "")
        with changing(self._store) as draft:
            (memory,) = self._fresh([memory_id])
            if base not in (None, memory.hash):
                raise SpaceError("conflict", f"“{memory.title}” has changed in the meantime.")
            before = document_of(self._store, draft, memory)
            after = self._resolved(Keys(**keys)).put_into(before).with_text(text)
            after = after if title is None else renamed(after, memory, checked_title)
            if after != before:
                draft.write(memory.path, content := str(after).encode())
                memory = replace(record.parse(memory.path, content, "", ""), id=memory.id)
            return self._submit("edit", "Edited", [memory], draft)

    def set(self, *memory_ids: str, **keys: Any) -> Outcome:
        """Change their project, type, tags or triggers, as `Keys` has them."""
        wanted = self._resolved(Keys(**keys))

        def change(memory: Memory, draft: Draft) -> None:
            before = document_of(self._store, draft, memory)
            if (after := wanted.put_into(before)) != before:
                draft.write(memory.path, str(after).encode())

        verbs = {Keys(guard=True): "Armed the guard", Keys(guard=False): "Lifted the guard"}
        verb = next((verb for each, verb in verbs.items() if each == wanted), "Edited")
        return self._each(memory_ids, "edit", verb, change)

    def proposed(self, proposal: Proposal) -> Memory | None:
        """The one memory that it would write, if it writes one."""
        if proposal.kind != "memory" or len(proposal.planned) != 1:
            return None
        (planned,) = proposal.planned
        content = None if planned.deletes else self._store.read(proposal.file_for(planned))
        is_kept = content is not None and not record.is_archived(planned.path)
        return record.parse(planned.path, content or b"", "", "") if is_kept else None

    def amend(self, proposal: Proposal, **keys: Any) -> Outcome:
        """As `set`, for the memory that a proposal would write. It goes on waiting."""
        self._store.actor.require_person("change a proposal")
        with changing(self._store) as draft:
            if self.proposed(proposal) is None:
                raise SpaceError("invalid", f"“{proposal.title}” does not write one memory.")
            file = proposal.file_for(proposal.planned[0])
            document = Document.parse(decode_exactly(draft.read(file)))
            content = str(self._resolved(Keys(**keys)).put_into(document)).encode()
            draft.write(file, content)
            draft.write(proposal.path, proposal.about_memory(content).render())
            reason = f"Changed the proposal “{proposal.title}”"
            return draft.submit("proposal.amend", reason, proposal.id)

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

    def _resolved(self, keys: Keys) -> Keys:
        return (
            replace(keys, project=Projects(self._store).named(keys.project))
            if keys.project
            else keys
        )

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
