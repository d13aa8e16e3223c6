"""Taking in what has been fetched. It lands whole or not at all, after our own Changes."""

import heapq
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.services.sync.admission import Admission
from spacekeeper.services.sync.clashes import SecondDecisions, make_room
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.disputes import Disputes
from spacekeeper.services.sync.divergence import Divergence, SyncCommit
from spacekeeper.services.sync.merge import BranchMerge, Merge
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.privacy import Privacy
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.rebase import CommitChain, Rebase
from spacekeeper.services.sync.state import State
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.commit_message import CommitMessage, message_at
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import printable
from spacekeeper.store.core.trees import Files

_MASKED = "A line from the remote holds what looks like a secret, and is masked here."
_MISPLACED = "It is ignored on the branch `space`. The record is on the branch `knowledge`."
_MOST_NOTICES = 20


@dataclass
class Pulled:
    changes: set[str] = field(default_factory=set)
    conflicts: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class Pull:
    def __init__(self, store: Store, mirror: Mirror, state: State, progress: Progress) -> None:
        self._store = store
        self._mirror = mirror
        self._state = state
        self._progress = progress
        self._contents = ContentsByHash(store.history, mirror)
        self._admission = Admission(store, self._contents)
        self._notices: list[tuple[str, str]] = []
        self._lines: dict[str, CommitChain] = {}
        self._settling: set[str] = set()  # Ids of the Changes made here to match the remote.
        self._next = clock.now()

    def run(self, branches: Sequence[str], pulled: Pulled) -> None:
        store, state = self._store, self._state
        with store.writing():
            branches = [b for b in branches if self._has_news(self._standing(b))]
            bases = self._prepare(branches, pulled)
            standings = [self._standing(branch) for branch in branches]
            merges = [self._merge(standing, bases) for standing in standings]
            held = {path: why for merge in merges for path, why in merge.held.items()}
            if refused := {path: why for path, why in held.items() if why.code}:
                # First, or after a crash a refused file could pass for one that was deleted here.
                state.held |= refused
                state.save(store)
            conflicts = self._write(standings, merges)
            if lines := {branch: line for branch, line in self._lines.items() if line.written}:
                store.history.flush([name for line in lines.values() for name in line.written])
                store.lander.land_commits({b: line.head or "" for b, line in lines.items()})
            state.held = {
                p: h for p, h in state.held.items() if branch_of(p) not in branches
            } | held
            pulled.changes |= {told.change for s in standings for told in s.incoming}
            if not pulled.changes:
                pulled.changes |= self._settling
            pulled.conflicts += conflicts
            pulled.notices += [f"{n}: {_MISPLACED}" for s in standings for n in s.misplaced()]
            self._tell(pulled)

    def _standing(self, branch: str) -> Divergence:
        return Divergence(self._store, self._mirror, branch, self._state.levels.get(branch))

    def _has_news(self, standing: Divergence) -> bool:
        holds = any(branch_of(path) == standing.branch for path in self._state.held)
        privacy = Privacy(self._store, standing.theirs)
        is_first = standing.branch not in self._state.levels
        is_unexplained = any(
            not (ours and privacy.keeps(path))
            for path, (ours, _) in standing.differing.items()
            if path not in standing.touched_here
        )
        has_work = standing.incoming or holds or is_first or is_unexplained
        return bool(standing.remote_head and has_work)

    def _prepare(self, branches: Sequence[str], pulled: Pulled) -> dict[str, TreeFile | None]:
        """Record the outside edits that are about to be met, and give way where we must."""
        store = self._store
        if store.history.heads():
            met = [path for b in branches for path in self._standing(b).differing]
            # By itself, one file of a folder that has gone would pass for an ordinary deletion.
            if any(store.cache.file(p) and not os.path.lexists(store.root / p) for p in met):
                store.catch_up()
            store.catch_up(met)
        if "space" not in branches or not (standing := self._standing("space")).head:
            return {}
        decisions = SecondDecisions(store, standing)
        decisions.take_back()
        self._notices += [("proposals", notice) for notice in decisions.notices]
        self._tell(pulled)
        make_room(store, self._standing("space"), self._contents)
        if store.root_name and "space" not in self._state.levels:
            # A root's settings are little but its id, in which two computers are no conflict.
            return decisions.agreed | {SETTINGS_FILE: standing.ours(SETTINGS_FILE)}
        return decisions.agreed

    def _merge(self, standing: Divergence, bases: Files) -> Merge:
        merging = BranchMerge(standing, self._contents, self._admission, self._state.held, bases)
        merge, privacy = merging.run(self._progress), Privacy(self._store, standing.theirs)
        merge.held = {p: why for p, why in merge.held.items() if why.code or not privacy.keeps(p)}
        return merge

    def _write(self, standings: Sequence[Divergence], merges: Sequence[Merge]) -> list[str]:
        """Write the commits, and answer with the ids of the conflicts."""
        self._next = self._store.lander.next_moment()
        retellings, own, conflicts = {}, dict[str, TreeFile | None](), []
        for standing, merge in zip(standings, merges, strict=True):
            touched = {path for told in standing.incoming for path in told.files}
            target = {path: file for path, file in merge.files.items() if path in touched}
            line, screen = self._line(standing.branch), partial(self._screen, merge)
            retellings[standing.branch] = Rebase(
                line, self._contents, standing.incoming, target, screen
            )
            disputes = Disputes(standing, merge, self._contents, clock.timestamp_now())
            disputes.file(self._admission.gate.mask)
            own |= {path: file for path, file in merge.files.items() if path not in touched}
            own |= merge.put_back | disputes.files
            conflicts += disputes.conflicts
            self._notices += [*disputes.notices, *((path, _MASKED) for path in merge.masked)]
        incoming = (standing.incoming for standing in standings)
        self._retell(list(heapq.merge(*incoming, key=_time_of)), retellings)
        put_back = [path for merge in merges for path in merge.put_back]
        for branch in sorted(set(map(branch_of, own))):
            files = {path: file for path, file in own.items() if branch_of(path) == branch}
            reason = _reason(len(conflicts), put_back) if branch == "space" else _reason(0, [])
            change = Change(SUPERVISOR, "sync.settle", reason, ())
            self._settling.add(change.id)
            line = self._line(branch)
            message = message_at(change, self._tick())
            line.add(message, line.edited(line.tree, files))
        return conflicts

    def _retell(self, incoming: Sequence[SyncCommit], retellings: dict[str, Rebase]) -> None:
        mask, now = self._admission.gate.mask, clock.timestamp_now()
        latest, previous = self._store.cache.latest_arrival(), None
        for done, told in enumerate(incoming):
            self._progress.at("Taking in changes", done, len(incoming))
            revision = told.message.revision
            if not (previous and previous.change == told.change and previous.branch != told.branch):
                # Its own time gives its place, unless something later is in the log already.
                latest = revision.time if latest < revision.time < now else timestamp(self._tick())
            kind, _, name = revision.actor.partition(":")
            actor = f"{kind}:{Actor.agent(mask(name)).name}" if name else kind
            masked = revision._replace(reason=mask(revision.reason), actor=actor)
            arrived = "" if latest == revision.time else latest
            retellings[told.branch].tell(told, CommitMessage(masked, told.message.moves, arrived))
            previous = told

    def _tick(self) -> datetime:
        self._next = max(clock.now(), self._next + timedelta(microseconds=1))
        return self._next

    def _line(self, branch: str) -> CommitChain:
        history = self._store.history
        if branch not in self._lines:
            self._lines[branch] = CommitChain(history, self._contents, history.heads().get(branch))
        return self._lines[branch]

    def _screen(self, merge: Merge, path: str, file: TreeFile | None) -> TreeFile | None:
        if path in merge.held and merge.held[path].code:
            raise SpaceError("refused", merge.held[path].message)
        return self._admission.admit(path, file, is_past=True)

    def _tell(self, pulled: Pulled) -> None:
        """They stand as problems until dismissed, since nobody may be watching this sync."""
        notices, self._notices = self._notices, []
        if (more := len(notices) - _MOST_NOTICES) > 0:
            notices[_MOST_NOTICES:] = [("sync", f"The same goes for {counted(more, 'more file')}.")]
        for path, text in notices:
            path, text = (one_line(self._admission.gate.mask(printable(t))) for t in (path, text))
            self._store.kept.report("sync", path, text)
            pulled.notices.append(f"{path}: {text}")


def _time_of(told: SyncCommit) -> str:
    return told.message.revision.time


def _reason(conflicts: int, put_back: Sequence[str]) -> str:
    what = put_back[0] if len(put_back) == 1 else counted(len(put_back), "file")
    deeds = [
        *([f"Put {counted(conflicts, 'conflict')} in the Inbox"] if conflicts else []),
        *([f"Put back {what}, which plain git had changed"] if put_back else []),
    ]
    return ". ".join(deeds) or "Brought files level with the remote"
