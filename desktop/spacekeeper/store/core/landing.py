"""Making a Change real, whole or not at all.

Its commits and its new files are first written where nothing sees them. The journal then names
those commits. From that moment the Change counts: whoever opens the space next finishes it.
"""

import json
import os
import re
import shutil
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from spacekeeper.base.system import clock, disk
from spacekeeper.base.system.state_files import read_state
from spacekeeper.store.core.cache import Cache
from spacekeeper.store.core.change import Change, Edit, Revision, Touch, content_hash
from spacekeeper.store.core.commit_message import message_at
from spacekeeper.store.core.event_log import EventLog
from spacekeeper.store.core.history import BRANCHES, Commit, History
from spacekeeper.store.core.paths import PRIVATE_FOLDER, is_safe
from spacekeeper.store.core.timeline import Timeline

_JOURNAL_LOSS = "It named a change that a crash had interrupted. See that your last one is whole."


class Lander:
    """Checks nothing: callers hold the lock, and have been through the rules and the gate."""

    def __init__(self, root: Path, history: History, cache: Cache, log: EventLog) -> None:
        self._root = root
        self._history = history
        self._cache = cache
        self._log = log
        self._journal = root / PRIVATE_FOLDER / "journal"
        self._staging = root / PRIVATE_FOLDER / "staging"

    def has_unfinished_work(self) -> bool:
        return self._journal.exists()

    def land(self, change: Change, *, already_on_disk: bool = False) -> Revision:
        message = message_at(change, self.next_moment())
        touches = [self._touch(edit) for edit in change.edits]
        heads = self._history.prepare(change, message)
        self._move_to(heads, () if already_on_disk else change.edits, touches)
        revision = message.revision._replace(revision=heads.get("space") or heads["knowledge"])
        self._log.append(revision)
        contents = {edit.hash: edit.content or b"" for edit in change.edits if edit.hash}
        self._cache.add(
            [Commit(revision, touches, message.arrived)], heads, self._history, contents
        )
        self._log.remember()
        self._journal.unlink()
        return revision

    def land_commits(self, heads: dict[str, str]) -> None:
        """Land, all or none, commits that are already written after the branches' heads."""
        touches = self._touches_to(heads)
        timeline = Timeline(self._cache)
        last = timeline.last_number()
        self._move_to(heads, [self._edit(touch) for touch in touches], touches)
        self._cache.follow(self._history)
        self._log.append(*timeline.since(last))
        self._log.remember()
        self._journal.unlink()

    def finish(self) -> None:
        """Complete the Change that a crash interrupted."""
        heads, writes_files = read_state(self._journal, _unfinished, _JOURNAL_LOSS) or ({}, False)
        if writes_files:
            self._bring_files(self._touches_to(heads))
        self._history.move_heads(heads)
        self._cache.follow(self._history)
        self._log.restore(after_crash=True)
        self._journal.unlink(missing_ok=True)

    def write_files(self, edits: Sequence[Edit]) -> None:
        """Write without a Change, to put back what history already holds."""
        try:
            self._place(edits, self._stage(edits))
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)

    def next_moment(self) -> datetime:
        """The next place in the log, which orders the two branches: after the last, always."""
        now, last = clock.now(), self._cache.latest_arrival()
        return max(now, datetime.fromisoformat(last) + timedelta(microseconds=1)) if last else now

    def _move_to(
        self, heads: dict[str, str], to_write: Sequence[Edit], touches: Sequence[Touch]
    ) -> None:
        try:
            staged = self._stage(to_write)
            journal = {"heads": heads, "write_files": bool(to_write)}
            disk.write_atomically(self._journal, json.dumps(journal).encode())
            try:
                self._place(to_write, staged)
            except OSError:
                self._bring_files([_reversed(touch) for touch in touches])
                self._journal.unlink()
                raise
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
        self._history.move_heads(heads)

    def _touches_to(self, heads: Mapping[str, str]) -> list[Touch]:
        now, between = self._history.heads(), self._history.touches
        return [touch for b, head in heads.items() for touch in between(b, now.get(b), head)]

    def _edit(self, touch: Touch) -> Edit:
        content = self._history.content(touch.after) if touch.after else None
        return Edit(touch.path, content, executable=touch.executable)

    def _bring_files(self, touches: Sequence[Touch]) -> None:
        """Take files from `before` to `after`. One that is neither has a newer edit, and stays."""
        edits = []
        for touch in touches:
            found = disk.read_if_there(self._root / touch.path)
            if is_safe(touch.path) and touch.before == (
                None if found is None else content_hash(found)
            ):
                edits.append(self._edit(touch))
        self.write_files(edits)

    def _stage(self, edits: Sequence[Edit]) -> dict[str, Path]:
        staged = {}
        for edit in edits:
            if edit.content is not None:
                self._staging.mkdir(exist_ok=True)
                file = staged[edit.path] = self._staging / os.urandom(8).hex()
                file.write_bytes(edit.content)
                mode = file.stat().st_mode
                with suppress(FileNotFoundError, NotADirectoryError):
                    old = (self._root / (edit.moved_from or edit.path)).stat().st_mode
                    mode = old if stat.S_ISREG(old) else mode
                run_bits = (mode & 0o444) >> 2 if edit.executable else 0
                file.chmod(mode & 0o666 | run_bits)
        disk.flush(staged.values())
        return staged

    def _place(self, edits: Sequence[Edit], staged: Mapping[str, Path]) -> None:
        # Deletions first: where letter case is ignored, a rename's two paths can be one file.
        for edit in edits:
            if edit.content is None:
                (self._root / edit.path).unlink(missing_ok=True)
                disk.remove_empty_folders((self._root / edit.path).parent, self._root)
        for path, file in staged.items():
            (self._root / path).parent.mkdir(parents=True, exist_ok=True)
            disk.replace(file, self._root / path)
        disk.flush({(self._root / edit.path).parent for edit in edits})

    def _touch(self, edit: Edit) -> Touch:
        old = self._cache.file(edit.path)
        before, was_executable = (old.hash, old.executable) if old else (None, False)
        executable = edit.executable and edit.content is not None
        return Touch(edit.path, before, edit.hash, was_executable, executable, edit.moved_from)


def _unfinished(journal: Any) -> tuple[dict[str, str], bool]:
    heads = dict(journal["heads"])
    if not all(b in BRANCHES and re.fullmatch("[0-9a-f]{40}", head) for b, head in heads.items()):
        raise ValueError("not a branch and a commit")
    return heads, journal["write_files"]


def _reversed(touch: Touch) -> Touch:
    return Touch(
        touch.path, touch.after, touch.before, touch.executable, touch.was_executable, None
    )
