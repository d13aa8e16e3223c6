"""`memory/MEMORY.md`: the generated index, and what to do when someone writes in it."""

import re
from contextlib import suppress
from urllib.parse import unquote

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.text.codec import decode, text_or_none
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.lists import without_bullet
from spacekeeper.records.memory import table
from spacekeeper.records.memory.drafts import checked, draft_new
from spacekeeper.records.memory.table import MEMORY_CHANGED
from spacekeeper.store.core.actors import OUTSIDE
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.paths import MEMORY_INDEX
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submit import propose

_HEADER = (
    "# Memory\n\n"
    "Spacekeeper rebuilds this index. A line that you add to it becomes a proposal for a memory.\n"
)
_INDEX_LINE = re.compile(r"\[(?:\\.|[^\]\\])*\]\(<?(?P<target>[^)>]+)>?\)[\s:—–-]*(?P<rest>.*)")


class IndexFile:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._file = store.root / MEMORY_INDEX
        # What we last wrote, so that other people's lines can be told from ours.
        self._last_written = store.private / "memory-index"

    def refresh(self) -> None:
        """A failure is a problem to show. It keeps no space from opening, and undoes no save."""
        if self._store.read_only:
            return
        try:
            self._store.with_sound_cache(self._refresh)
        except SpaceError as error:
            row = (MEMORY_INDEX, error.code, f"It is out of date. {error.message}")
            self._store.cache.db.execute("REPLACE INTO problems VALUES (?, ?, ?, '')", row)

    def _refresh(self) -> None:
        store = self._store
        if store.cache.note(MEMORY_INDEX) == self._state():
            return
        with store.writing():
            if self._file.parent.is_symlink() or not self._file.parent.is_dir():
                return
            found = None if self._file.is_symlink() else disk.read_if_there(self._file)
            last = disk.read_if_there(self._last_written)
            wanted = self._render()
            if found is not None and found not in (last, wanted):
                self._take_edits(found, last, wanted)
            if found != wanted and (found is not None or store.cache.count("memory", most=1)):
                disk.write_atomically(self._file, wanted)
                disk.write_atomically(self._last_written, wanted)
            store.cache.db.execute("DELETE FROM problems WHERE path = ?", (MEMORY_INDEX,))
            store.cache.set_note(MEMORY_INDEX, self._state())

    def _state(self) -> str:
        with suppress(PermissionError):
            return f"{self._store.cache.note(MEMORY_CHANGED)} {disk.signature_of(self._file)}"
        return "unreadable"

    def _render(self) -> bytes:
        sections, clause = [_HEADER.encode()], "WHERE archived = 0 AND pinned = ? ORDER BY path"
        for heading, pinned in (("Pinned", True), ("Memories", False)):
            if lines := table.index_lines(self._store.cache.db, clause, pinned):
                sections += f"\n## {heading}\n\n".encode(), lines
        return b"".join(sections)

    def _take_edits(self, found: bytes, last: bytes | None, wanted: bytes) -> None:
        store = self._store
        copy = store.kept.copy(MEMORY_INDEX, store.gate().mask_file(found))
        if text_or_none(found) is None:
            message = f"It was not UTF-8 text, so it was rebuilt. The edit is in {copy}."
            store.kept.report("not_utf8", MEMORY_INDEX, message)
            return
        edited = decode(found)
        if (masked := store.gate().mask(edited)) != edited:
            message = f"Lines with a secret were not proposed. They are in {copy}, masked."
            store.kept.report("secret", MEMORY_INDEX, message)
        ours = {line.strip() for line in (decode(last) + decode(wanted)).split("\n")}
        lines = (line.strip() for line in masked.splitlines() if "[masked: " not in line)
        texts = (self._statement(line, is_first=last is None) for line in lines if line not in ours)
        offers = [
            offer for text in dict.fromkeys(texts) if text and (offer := self._offer(text, copy))
        ]
        propose(store, offers)

    def _statement(self, line: str, *, is_first: bool) -> str:
        """What the line says, without its bullet; nothing for a heading or a plain index line."""
        if line.startswith(("#", "<!--")) or not any(map(str.isalnum, line)):
            return ""
        text = without_bullet(line)
        link = _INDEX_LINE.fullmatch(text)
        if link and link["target"].lower().endswith(".md") and "://" not in link["target"]:
            path = f"memory/{unquote(link['target'])}"
            if listed := table.select(self._store.cache.db, "WHERE path = ?", path):
                said = one_line(link["rest"])
                return "" if is_first or said in one_line(listed[0].text) else said
            if any(self._store.timeline.versions(path)):
                return ""  # Our own line for a memory that has gone, saved by a stale editor.
        return text

    def _offer(self, text: str, copy: str) -> tuple[Change, Summary] | None:
        try:
            text, _ = checked(self._store, text, "")
        except SpaceError as error:
            self._store.kept.report(error.code, MEMORY_INDEX, f"{error.message} It is in {copy}.")
            return None
        draft = Draft(self._store)
        memory = draft_new(self._store, draft, text, source=MEMORY_INDEX)
        change = Change(OUTSIDE, "memory.add", f"Written into {MEMORY_INDEX}", draft.edits)
        return change, Summary("memory", memory.title, memory.id, text)
