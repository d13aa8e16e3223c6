"""Catching up with what other programs did to the folder."""

import os
import stat
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Generic

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.state_files import DAMAGED_STATE
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import counted
from spacekeeper.store.core import losses
from spacekeeper.store.core.actors import OUTSIDE, SUPERVISOR
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.claimed import settle_claimed
from spacekeeper.store.core.claims import Claims
from spacekeeper.store.core.content import (
    check_content,
    check_size,
    too_many_memories,
)
from spacekeeper.store.core.copies import CONFLICT_COPY, original_of
from spacekeeper.store.core.kinds import MEGABYTE, Outside, kind_of
from spacekeeper.store.core.paths import SETTINGS_FILE, is_safe, link_on_the_way, way_to
from spacekeeper.store.core.settings import Settings
from spacekeeper.store.core.storage import Storage
from spacekeeper.store.core.survey import printable
from spacekeeper.store.core.wiring import S, Wiring
from spacekeeper.store.secrets.gate import Gate, SecretError, describe

# More than this is recorded as several Changes, so that it is never all in memory.
_LARGEST_CHANGE = 256 * MEGABYTE
_PLACEHOLDER = "placeholder"
_IN_THE_CLOUD = (
    "A cloud service has taken it off this disk. Jobs get its last good version, if it has one. "
    "Have the service keep this folder downloaded."
)
_PASSING = ("too_many", "no_keyring", "unreadable", DAMAGED_STATE, CONFLICT_COPY, _PLACEHOLDER)


class CatchUp(Generic[S]):
    """One pass over the suspect paths, under the lock."""

    def __init__(self, store: S, wiring: Wiring[S], *, is_confirmed: bool = False) -> None:
        """`is_confirmed` is a person's word that what these paths have lost is meant to go."""
        self._store = store
        self._wiring = wiring
        self._is_confirmed = is_confirmed
        self._losses: list[Edit] = []
        self._cache = store.cache
        self._is_adopting = not store.cache.heads()
        self._puts_back = not self._is_adopting and not store.machines.is_shared()
        self._edits: list[Edit] = []
        self._size = 0
        self._signatures: dict[str, str] = {}
        self._problems: list[tuple[str, str, str, str]] = []
        self._room: int | None = None
        self._claims = Claims(store.root) if self._puts_back and wiring.judge_claimed else None
        self._claimed: dict[str, list[Edit]] = {}
        self._handovers: list[Callable[[], None]] = []

    def run(self, suspects: Mapping[str, os.stat_result | None]) -> None:
        # Deletions first, as they make room; the settings next, as a new space begins with them.
        for path in sorted(
            suspects, key=lambda p: (suspects[p] is not None, p != SETTINGS_FILE, p)
        ):
            status = suspects[path]
            try:
                self._examine(path, status)
            except SpaceError as error:
                self._report(path, status, error)
            except PermissionError as error:
                self._report(path, None, SpaceError("unreadable", f"{error.strerror}."))
            if self._size > _LARGEST_CHANGE:
                self._record()
        self._weigh_losses(suspects)
        self._record()
        if judge := self._wiring.judge_claimed:
            for agent, edits in self._claimed.items():
                settle_claimed(self._store, judge, agent, self._with_moves(edits))
        with self._cache.transaction() as db:
            db.executemany(
                "DELETE FROM problems WHERE path = ?", [(printable(p),) for p in suspects]
            )
            db.executemany("REPLACE INTO problems VALUES (?, ?, ?, ?)", self._problems)
            rows = ((signature, path) for path, signature in self._signatures.items())
            db.executemany("UPDATE files SET signature = ? WHERE path = ?", rows)
        for hand_over in self._handovers:
            hand_over()

    @cached_property
    def _gate(self) -> Gate:
        return self._store.gate()

    def _examine(self, path: str, status: os.stat_result | None) -> None:
        file = self._store.root / path
        known = self._cache.file(printable(path))
        if status and not known:
            self._refuse_a_copy(path)
            if stat.S_ISREG(status.st_mode) and kind_of(path).outside is Outside.IGNORE:
                return
        content = _read(file, path, status) if status else None
        if content is None or status is None:
            if known:
                _refuse_a_placeholder(self._store.root, path)
                self._take(Edit(path, None, known.hash), known)
            return
        executable = disk.is_executable(status) if disk.HAS_RUN_BITS else known and known.executable
        edit = Edit(path, content, known.hash if known else None, bool(executable))
        if not self._store.alters(edit) or self._take(edit, known):
            self._signatures[path] = disk.settled_signature(status)

    def _refuse_a_copy(self, path: str) -> None:
        if is_safe(path) and (original := original_of(self._store.root, path)):
            message = f"It is a conflict copy of {original}. No job gets it until it is merged."
            raise SpaceError(CONFLICT_COPY, self._gate.mask(message))

    def _take(self, edit: Edit, known: Tracked | None) -> bool:
        """Act on one outside edit; True if it is to be recorded."""
        _ = self._gate  # Getting it raises while a secret's value is missing, so the edit waits.
        kind = kind_of(edit.path)
        loses_settings = edit.path == SETTINGS_FILE and edit.content is None
        if loses_settings or (kind.outside is Outside.PUT_BACK and not self._is_adopting):
            self._put_back(edit, known)
            return False
        if self._claims and (agent := self._claims.agent_for(edit.path)):
            self._claimed.setdefault(agent, []).append(edit)
            return False
        if edit.content is not None and not self._passes_gate(edit, edit.content):
            return False
        if kind.is_memory and (edit.content is None or known is None):
            self._count_memory(-1 if edit.content is None else 1)
        if not self._is_confirmed and losses.is_loss(self._store, edit):
            self._losses.append(edit)
            return False
        self._edits.append(edit)
        self._size += len(edit.content or b"")
        return True

    def _weigh_losses(self, examined: Collection[str]) -> None:
        """A file that was moved is not lost, and the rest wait if they are much."""
        if not self._losses:
            return
        moved = {edit.moved_from for edit in self._with_moves([*self._losses, *self._edits])}
        lost = [edit for edit in self._losses if edit.path not in moved]
        held = set(losses.held_back(self._store, lost, examined))
        self._problems += [(path, losses.VANISHED, losses.WAITS, "") for path in held]
        self._edits[:0] = (edit for edit in self._losses if edit.path not in held)

    def _passes_gate(self, edit: Edit, content: bytes) -> bool:
        check_content(edit.path, content)
        self._gate.check(edit.path, "Its name")
        if findings := self._gate.findings_in_file(content):
            if not kind_of(edit.path).is_memory:
                raise SecretError(findings, "It is not recorded or given to jobs, as it")
            quarantine_memory(self._store, edit.path, content, describe(findings))
            return False
        if edit.path == SETTINGS_FILE:
            Settings.parse(content)
        self._wiring.check_arrival(self._store, edit.path, content)
        return True

    def _count_memory(self, step: int) -> None:
        if self._room is None:
            self._room = self._cache.room_for_memories()
        if self._room < step:
            raise too_many_memories()
        self._room -= step

    def _put_back(self, edit: Edit, known: Tracked | None) -> None:
        take_edit = self._wiring.on_put_back(edit.path)
        if not (known or take_edit) or not self._puts_back:
            raise SpaceError("not_ours", "Only Spacekeeper writes here, so this edit is ignored.")
        if take_edit:
            self._handovers.append(partial(take_edit, self._store, edit.content))
        elif known and edit.hash != known.hash:
            copy = None if edit.content is None else self._gate.mask_file(edit.content)
            self._store.kept.put_back(edit.path, copy)
        original = self._store.history.content(known.hash) if known else None
        executable = bool(known and known.executable)
        self._store.lander.write_files([Edit(edit.path, original, executable=executable)])

    def _report(self, path: str, status: os.stat_result | None, error: SpaceError) -> None:
        # Without a signature the file is looked at again, as its cause can go away by itself.
        lasting = status and error.code not in _PASSING
        signature = disk.settled_signature(status) if status and lasting else ""
        shown = printable(path)
        with suppress(SpaceError):  # The problem may be that the keyring is locked.
            shown = self._gate.mask(shown)
        self._problems.append((shown, error.code, error.message, signature))

    def _record(self) -> None:
        if not self._edits:
            return
        edits = self._with_moves(self._edits)
        if self._is_confirmed:
            reason = f"Confirmed the loss of {counted(len(edits), 'file')} in another program"
            change = Change(self._store.actor, "outside.confirm", reason, edits)
        elif self._cache.heads():
            change = Change(OUTSIDE, "outside.edit", _reason(edits), edits)
        else:
            others = f", with {counted(len(edits) - 1, 'file')}" if len(edits) > 1 else ""
            change = Change(self._store.actor, "space.create", f"Created the space{others}", edits)
        self._store.lander.land(change, already_on_disk=True)
        self._edits, self._size = [], 0

    def _with_moves(self, edits: list[Edit]) -> tuple[Edit, ...]:
        """Pair each new file with a deleted one of the same content or the same id."""
        if all(edit.base for edit in edits):
            return tuple(edits)
        gone: dict[str, str] = {}
        for edit in edits:
            if edit.content is None and edit.base:
                gone[edit.base] = edit.path
                gone[_identity(edit.path, self._store.history.content(edit.base))] = edit.path
        gone.pop("", None)
        paired, moved = [], set()
        for edit in edits:
            source = None
            if gone and edit.base is None and edit.content is not None:
                source = gone.get(edit.hash or "") or gone.get(_identity(edit.path, edit.content))
            paired.append(replace(edit, moved_from=source) if source not in moved else edit)
            moved.add(source)
        return tuple(paired)


def record_own_writes(store: Storage, former: Iterable[Tracked]) -> None:
    """History has been replaced by an older copy, and `former` is what the newer one held.

    Where only Spacekeeper writes, a file that is still as it was then is no other program's edit.
    """
    had, edits = {file.path: file for file in former}, []
    for path in sorted(had.keys() | {file.path for file in store.cache.files()}):
        then, known = had.get(path), store.cache.file(path)
        is_protected = kind_of(path).outside is Outside.PUT_BACK
        if then != known and is_protected and not link_on_the_way(store.root, path):
            content, runs = disk.read_if_there(store.root / path), bool(then and then.executable)
            edit = Edit(path, content, known.hash if known else None, runs)
            edits += [edit] if edit.hash == (then.hash if then else None) else []
    if edits:
        reason = f"Found {counted(len(edits), 'file')} newer than the history that was restored"
        change = Change(SUPERVISOR, "outside.edit", reason, tuple(edits))
        store.lander.land(change, already_on_disk=True)


def quarantine_memory(store: Storage, path: str, content: bytes, found: str) -> None:
    held = store.quarantine.put(path, content, found)
    try:
        (store.root / path).unlink(missing_ok=True)
    except OSError:
        store.quarantine.discard(held)  # Or every later try would add a copy.
        raise
    known = store.cache.file(path)
    # Before the space's first Change there is no history to note it in; `check` still says it.
    if store.cache.heads():
        edits = (Edit(path, None, known.hash),) if known else ()
        reason = store.gate().mask(f"Moved {path} to the quarantine")
        store.lander.land(Change(SUPERVISOR, "quarantine", reason, edits), already_on_disk=True)


def _read(file: Path, path: str, status: os.stat_result) -> bytes | None:
    if stat.S_ISDIR(status.st_mode):
        raise SpaceError("unreadable", "This folder cannot be read.")
    if not stat.S_ISREG(status.st_mode):
        raise SpaceError("not_a_file", "It is a link or a special file, and is not followed.")
    if not is_safe(path):
        raise SpaceError("invalid_path", "Its name is not one that a space can hold. Rename it.")
    check_size(path, status.st_size)
    if disk.is_placeholder(status):
        raise SpaceError(_PLACEHOLDER, _IN_THE_CLOUD)
    try:
        return disk.read_if_there(file)
    except OSError as error:
        raise SpaceError("unreadable", f"{error.strerror}.") from error


def _refuse_a_placeholder(root: Path, path: str) -> None:
    """iCloud leaves `.NAME.icloud` in place of a file or a folder."""
    places = (root / place for place in way_to(path))
    if any(os.path.lexists(place.with_name(f".{place.name}.icloud")) for place in places):
        raise SpaceError(_PLACEHOLDER, _IN_THE_CLOUD)


def _identity(path: str, content: bytes) -> str:
    return Document.parse(decode_exactly(content)).get("id") if kind_of(path).is_memory else ""


def _reason(edits: tuple[Edit, ...]) -> str:
    if len(edits) == 2 and edits[1].moved_from:
        return f"Moved {edits[1].moved_from} to {edits[1].path} in another program"
    if len(edits) > 1:
        return f"Changed {counted(len(edits), 'file')} in another program"
    verb = "Deleted" if edits[0].content is None else "Edited" if edits[0].base else "Added"
    return f"{verb} {edits[0].path} in another program"
