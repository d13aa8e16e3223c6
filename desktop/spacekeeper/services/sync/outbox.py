"""What the remote is told of our Changes: nothing private, and nothing that was taken back."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.text.lines import counted
from spacekeeper.services.sync.divergence import Divergence, Pair, SyncCommit
from spacekeeper.services.sync.privacy import Privacy
from spacekeeper.store.core.change import MOVES

_UNDOS = ("undo", "redo")
_WITHDRAWALS = (*_UNDOS, *MOVES)
_GIVING_WAY = ("sync.yield", "sync.settle")
# The file gets no version in this commit, unless it is the last to touch it.
_NO_STEP: Pair = (None, None)


class OutgoingChange(NamedTuple):
    told: SyncCommit  # With only the files that go.
    reason: str  # Empty where its own may go.


class Outbox:
    """It reads the Changes newest first, as a file's fate decides what is told of its past."""

    def __init__(self, standing: Divergence, privacy: Privacy, target: Collection[str]) -> None:
        """`target` has the paths that are to change on the remote."""
        self._standing = standing
        self._privacy = privacy
        self._target = target
        self._outgoing = {told.commit for told in standing.outgoing}
        # How often each path is written by the outgoing Changes that are yet to be read.
        self._writes = Counter(path for told in standing.outgoing for path in _written(told))
        self._undone = _undone(standing.outgoing)
        self._undos = {undo.change: change for change, undo in self._undone.items()}
        self._gone: set[str] = set()  # Written here, and later deleted or moved out of the space.
        self._spoilt: dict[str, set[str]] = {}  # Paths, with the undone Changes that they hold.

    def changes(self) -> list[OutgoingChange]:
        """Oldest first."""
        found, by_change = [], {told.change: told for told in self._standing.outgoing}
        for told in reversed(self._standing.unsent):
            if told.commit in self._outgoing:
                self._writes.subtract(_written(told))
            if told.change in self._undone:
                for changes in self._spoilt.values():
                    changes.discard(told.change)
                continue
            self._note_gone(told)
            if change := self._undos.get(told.change):
                for path in (*told.files, *by_change[change].files):
                    self._spoilt.setdefault(path, set()).add(change)
                continue
            if told.commit in self._outgoing:
                files = self._files_that_go(told)
                found += [self._as_told(told, files)] if files or not told.files else []
            self._follow_back(told)
        return found[::-1]

    def _note_gone(self, told: SyncCommit) -> None:
        revision, moves = told.message.revision, told.message.moves
        # A teammate's deletion hides nothing of ours. After a purge only its action tells.
        is_made_here = revision.revision == told.commit or told.commit in self._outgoing
        if not (is_made_here or revision.action in _WITHDRAWALS) or revision.action in _GIVING_WAY:
            return
        deleted = {path for path, (_, after) in told.files.items() if not after}
        deleted -= {old for new, old in moves.items() if new not in self._gone}
        # A proposal that was decided is part of the team's record, unless what it gave is gone.
        if revision.action not in _WITHDRAWALS and self._gone.isdisjoint(told.files):
            deleted = {path for path in deleted if not path.startswith("proposals/")}
        self._gone |= {path for path in deleted if self._writes[path]}

    def _files_that_go(self, told: SyncCommit) -> dict[str, Pair]:
        files = {}
        for path, (before, after) in told.files.items():
            leaves_remote = after is None and path in self._target and self._standing.theirs(path)
            if self._privacy.keeps(path) or (path in self._gone and not leaves_remote):
                continue
            files[path] = _NO_STEP if self._spoilt.get(path) else (before, after)
        return files

    def _follow_back(self, told: SyncCommit) -> None:
        """Before the Change, a path that it filled held another file or none."""
        self._gone -= {path for path, (before, _) in told.files.items() if before is None}
        for new, old in told.message.moves.items():
            self._spoilt.setdefault(old, set()).update(self._spoilt.get(new, ()))

    def _as_told(self, told: SyncCommit, files: dict[str, Pair]) -> OutgoingChange:
        # The reason for a deletion may quote a title that the remote has never had.
        is_whole = files == told.files and self._gone.isdisjoint(files)
        if is_whole and not self._privacy.keeps_reason(told.message.revision):
            return OutgoingChange(told, "")
        redacted = replace(told)
        redacted.files = files
        return OutgoingChange(redacted, _plain_reason(files))


def _written(told: SyncCommit) -> list[str]:
    return [path for path, (_, after) in told.files.items() if after]


def _undone(outgoing: Sequence[SyncCommit]) -> dict[str, SyncCommit]:
    """The unsent Changes that an unsent undo takes back, each with that undo."""
    ids, undone = {told.change for told in outgoing}, dict[str, SyncCommit]()
    for told in reversed(outgoing):
        revision = told.message.revision
        if revision.action in _UNDOS and revision.undoes in ids and told.change not in undone:
            undone[revision.undoes] = told
    return undone


def _plain_reason(files: Mapping[str, Pair]) -> str:
    if len(files) != 1 or _NO_STEP in files.values():
        return f"Changed {counted(len(files), 'file')}"
    ((path, (before, after)),) = files.items()
    return f"{'Deleted' if not after else 'Edited' if before else 'Added'} {path}"
