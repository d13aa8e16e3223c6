"""`space.documents`: any file of a space or a root, by its path."""

import builtins
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import read_if_there
from spacekeeper.base.text.codec import decode_exactly, text_or_none
from spacekeeper.context.files.conflict_copies import merge_copy
from spacekeeper.context.files.past import hash_at
from spacekeeper.context.recall.readable import may_read
from spacekeeper.records.memory import record
from spacekeeper.records.memory.drafts import checked
from spacekeeper.records.skills.names import Spellings, is_portable
from spacekeeper.records.skills.skills import Skills
from spacekeeper.records.skills.writer import Why
from spacekeeper.records.team.given import as_given
from spacekeeper.records.threads.record import GOAL
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Outcome, content_hash
from spacekeeper.store.core.kinds import GENERATED, KINDS, kind_of, skill_of
from spacekeeper.store.core.paths import EVENT_LOG, SETTINGS_FILE, require_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submission import Submission, changing


class StoredFile(NamedTuple):
    path: str
    hash: str
    data: bytes

    @property
    def text(self) -> str | None:
        """None for a file that is not UTF-8 text."""
        return text_or_none(self.data)


class Documents:
    def __init__(self, store: Store, skills: Callable[[], Skills]) -> None:
        self._store = store
        self._skills = skills

    def list(self, folder: str = "") -> list[Tracked]:
        """The recorded files, by path. An agent sees those that a job may read."""
        if folder := folder.strip("/"):
            require_safe(folder)
        files = self._store.cache.at_or_below(folder) if folder else self._store.cache.files()
        return [file for file in files if self._may_read(file.path)]

    def read(self, path: str, *, revision: str = "", at: str = "") -> StoredFile:
        """Today's file, or as it was after a revision or at an ISO 8601 time."""
        store = self._store
        require_safe(path)
        if revision or at:
            store.actor.require_person("read earlier versions")
            then = hash_at(store, path, revision, at)
            return StoredFile(path, then, store.history.content(then))
        if path in (*GENERATED, EVENT_LOG) and store.actor.is_person:
            if (data := read_if_there(store.root / path)) is not None:
                return StoredFile(path, content_hash(data), data)
        elif (file := store.cache.file(path)) and self._may_read(path):
            data = store.content(file)
            shown = data if store.actor.is_person else store.gate().mask_file(as_given(path, data))
            return StoredFile(path, file.hash, shown)
        raise _no_file(path)

    def write(
        self, path: str, content: str | bytes, *, base: str | None = None, reason: str = ""
    ) -> Outcome:
        """With `base`, the hash that the edit began from, or "" for a new file, nothing newer is
        overwritten."""
        data = content.encode() if isinstance(content, str) else content
        if name := skill_of(path):
            return self._skills().write(name, _inside(path), data, base=base, why=Why(reason))
        with self._changing(path) as draft:
            old = self._store.cache.file(path)
            if base not in (None, old.hash if old else ""):
                raise SpaceError("conflict", f"{path} has changed in the meantime.")
            if not old:
                self._require_free([path])
            if kind_of(path).is_memory:
                checked(self._store, decode_exactly(data), "")
            draft.write(path, data)
            action, verb = ("edit", "Edited") if old else ("add", "Added")
            return self._submit(draft, path, action, reason or f"{verb} {path}")

    def move(self, path: str, new_path: str, *, reason: str = "") -> Outcome:
        """Rename a file, or a folder with all that it holds."""
        name, new_name = skill_of(f"{path}/"), skill_of(f"{new_path}/")
        if name and new_name and not (_inside(path) or _inside(new_path)):
            return self._skills().rename(name, new_name, why=Why(reason))
        if name and name == new_name:
            inside = (_inside(path), _inside(new_path))
            return self._skills().rename_file(name, *inside, why=Why(reason))
        with self._changing(path, new_path) as draft:
            moves = {old: new_path + old.removeprefix(path) for old in self._files_under(path)}
            self._require_free([*moves.values()], vacated=path)
            for source, target in moves.items():
                draft.move(source, target)
            return self._submit(draft, new_path, "move", reason or f"Moved {path} to {new_path}")

    def delete(self, path: str, *, reason: str = "") -> Outcome:
        """A file, or a folder with all that it holds."""
        if name := skill_of(f"{path}/"):
            if not _inside(path):
                return self._skills().remove(name, why=Why(reason))
            return self._skills().delete_file(name, _inside(path), why=Why(reason))
        with self._changing(path) as draft:
            for file in self._files_under(path):
                draft.delete(file)
            return self._submit(draft, path, "delete", reason or f"Deleted {path}")

    def merge_copy(self, path: str) -> Outcome:
        return merge_copy(self._store, path)

    def _may_read(self, path: str) -> bool:
        return self._store.actor.is_person or may_read(self._store, path)

    def _changing(self, *paths: str) -> AbstractContextManager[Submission]:
        store = self._store
        for path in paths:
            require_safe(path)
            top = path.partition("/")[0]
            if refusal := next((k.not_as_file for k in KINDS if k.top == top), ""):
                raise SpaceError("refused", refusal)
            if top == "skills":
                raise SpaceError("refused", "A skill's files are changed inside that one skill.")
            if top == "threads" and path.split("/")[2:3] not in (["notes"], [GOAL]):
                store.actor.require_person("change a thread's own files")
            if top == "memory" and (record.is_archived(path) or not store.gives_memory):
                store.actor.require_person("change memories that jobs are not given")
        return changing(store, *paths)

    def _files_under(self, path: str) -> builtins.list[str]:
        if path == SETTINGS_FILE:
            raise SpaceError("refused", f"A space needs its {SETTINGS_FILE}.")
        found = [file.path for file in self._store.cache.at_or_below(path)]
        if readable := [file for file in found if self._may_read(file)]:
            return readable
        raise _no_file(path)

    def _require_free(self, paths: builtins.list[str], vacated: str = "") -> None:
        top, spellings = paths[0].partition("/")[0], Spellings()
        for file in self._store.cache.files(top):
            if not f"{file.path}/".startswith(f"{vacated}/"):
                spellings.add(file.path)
        for path in paths:
            if not is_portable(path):
                message = f"{path!r} is not a name that works on Linux, macOS and Windows."
                raise SpaceError("invalid_path", message)
            if other := (path if self._store.cache.file(path) else spellings.add(path)):
                raise SpaceError("exists", f"{other} is already there.")

    def _submit(self, draft: Submission, path: str, action: str, reason: str) -> Outcome:
        store, summary = self._store, Summary("file", path, path)
        is_memory = all(kind_of(edit.path).is_memory for edit in draft.edits)
        if is_memory and (content := draft.read(path) or store.read(path)):
            memory = record.parse(path, content, "", "")
            text = memory.text if action in ("add", "edit") else ""
            summary = Summary("memory", memory.title, memory.id, text)
        outcome = draft.submit(f"{summary.kind}.{action}", reason, summary)
        return replace(outcome, id=path) if outcome.status == "applied" else outcome


def _inside(path: str) -> str:
    """A skill's file, from its folder."""
    return "".join(path.split("/", 2)[2:])


def _no_file(path: str) -> SpaceError:
    return SpaceError("not_found", f"There is no file {path!r}.")
