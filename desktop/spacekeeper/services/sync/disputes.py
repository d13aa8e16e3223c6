"""What a merge leaves for a person, as proposals: conflicts, and plain git's edits."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from spacekeeper.base.text.names import slug
from spacekeeper.records.memory import record
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence, SyncCommit
from spacekeeper.services.sync.merge import Merge
from spacekeeper.store.core.git_tree import PROGRAM, TreeFile
from spacekeeper.store.core.kinds import May, kind_of, skill_of
from spacekeeper.store.core.trees import Files
from spacekeeper.store.review.proposal import PlannedFile, Proposal, Summary


class Disputes:
    def __init__(
        self, standing: Divergence, merge: Merge, contents: ContentsByHash, time: str
    ) -> None:
        self._standing = standing
        self._merge = merge
        self._contents = contents
        self._time = time
        self.files: dict[str, TreeFile | None] = {}  # Of the proposals.
        self.conflicts: list[str] = []  # Their ids.
        self.notices: list[tuple[str, str]] = []  # A path, and what is to be said of it.

    def file(self, mask: Callable[[str], str]) -> None:
        standing, merge = self._standing, self._merge
        groups: dict[str, dict[str, TreeFile | None]] = {}
        for path, file in merge.conflicts.items():
            groups.setdefault(skill_of(path) or f"/{path}", {})[path] = file
        for wanted in groups.values():
            ours = _author(standing.outgoing, wanted)
            mine, theirs = _name(ours), mask(_name(_author(standing.incoming, wanted)))
            reason = (
                f"{mine} changed it in the same place on two computers. It now has the version "
                "that was sent first. Apply this to have the other instead."
                if mine == theirs
                else f"{mine} and {theirs} changed it in the same place. The space now has what "
                f"{theirs} wrote. Apply this to have what {mine} wrote instead."
            )
            if proposal := self._propose(wanted, ours, "sync.conflict", reason):
                self.conflicts.append(proposal)
            else:
                said = "Both machines changed it. This one's version is in its history."
                self.notices += [(path, said) for path in wanted]
        for path in merge.put_back:
            wanted = {path: merge.files.get(path, standing.ours(path))}
            author = mask(_author([t for t in standing.incoming if not t.is_vouched], wanted))
            reason = "It was changed with plain git, which does not count as a review."
            if path.startswith("proposals/") or not self._propose(
                wanted, author, "sync.review", reason
            ):
                said = "Only Spacekeeper writes here, so a plain git commit to it was taken back."
                self.notices.append((path, said))

    def _now(self, path: str) -> TreeFile | None:
        merge = self._merge
        return merge.put_back.get(path, merge.files.get(path, self._standing.ours(path)))

    def _propose(self, wanted: Files, actor: str, action: str, reason: str) -> str:
        """The proposal's id; empty where no person could apply it."""
        if any(kind_of(path).person is not May.APPLY for path in wanted):
            return ""
        planned = []
        for path, file in wanted.items():
            now = self._now(path)
            runs = bool(file and file.mode == PROGRAM)
            planned.append(PlannedFile(path, path, now.hash if now else None, file is None, runs))
        # The same on every machine, so that two who meet the same thing file one proposal.
        proposal_id = hashlib.sha256(ascii([wanted, planned]).encode()).hexdigest()[:12]
        summary = self._summary(*next(iter(wanted.items())))
        folder = f"proposals/{slug(summary.title[:32], summary.kind)}-{proposal_id[:6]}"
        details = (self._time, actor, action, reason)
        proposal = Proposal(proposal_id, folder, *details, summary, tuple(planned))
        self.files[proposal.path] = self._contents.add(proposal.render())
        for one in planned:
            for place, file in (
                (proposal.file_for(one), wanted[one.path]),
                (proposal.base_for(one), self._now(one.path)),
            ):
                self.files |= {place: TreeFile(file.hash)} if file else {}
        return proposal_id

    def _summary(self, path: str, file: TreeFile | None) -> Summary:
        if name := skill_of(path):
            return Summary("skill", name, name)
        if kind_of(path).is_memory:
            memory = record.parse(path, self._contents.read(file or self._now(path)) or b"", "", "")
            return Summary("memory", memory.title, memory.id, memory.text if file else "")
        return Summary("file", PurePosixPath(path).name, path)


def _author(told: Sequence[SyncCommit], paths: Files) -> str:
    touching = [one for one in told if one.files.keys() & paths.keys()] or told
    return touching[-1].message.revision.actor if touching else "outside"


def _name(actor: str) -> str:
    return actor.partition(":")[2] or ("another program" if actor == "outside" else "Spacekeeper")
