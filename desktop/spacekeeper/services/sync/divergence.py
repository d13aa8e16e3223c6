"""How one branch stands to the remote's: which Changes each lacks, told apart by their ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.state import Level
from spacekeeper.store.core import commit_message
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.history import History, name_of, path_of
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.trees import Trees

TRANSCRIPTS = "transcripts"
_MOST_FILES = 1_000_000
# These found files as they were, and may only have found what an earlier sync had brought.
_FINDINGS = ("space.create", "outside.edit")
# These belong to the supervisor of OpenRoutines. They stay on the remote as they are.
_NOT_OURS = ("knowledge/state/", "knowledge/runs.jsonl/", f"{TRANSCRIPTS}/")

Pair = tuple[TreeFile | None, TreeFile | None]


def travels(path: str) -> bool:
    return not f"{path}/".startswith(_NOT_OURS)


def differences(trees: Trees, branch: str, old: str | None, new: str | None) -> dict[str, Pair]:
    found = list(islice(trees.differences(old, new), _MOST_FILES + 1))
    if len(found) > _MOST_FILES:
        raise SpaceError("too_many", f"The branch {branch} has over {_MOST_FILES:,} files.")
    paths = ((path_of(branch, name), (before, after)) for name, before, after in found)
    return {path: pair for path, pair in paths if branch_of(path) == branch}


@dataclass
class SyncCommit:
    """One commit, on either side."""

    history: History
    branch: str
    commit: str

    @cached_property
    def message(self) -> commit_message.CommitMessage:
        return commit_message.parse(self.history.commit(self.commit))

    @property
    def change(self) -> str:
        return self.message.revision.change

    @cached_property
    def parents(self) -> list[str]:
        return list(map(str, self.history.commit(self.commit).parent_ids))

    @property
    def is_vouched(self) -> bool:
        """Spacekeeper wrote it, or it is a first commit, which is adopted as a folder would be."""
        return self.change != self.commit or not self.parents

    def is_same_step(self, parent: str | None, tree: str | None) -> bool:
        is_first_telling = self.message.revision.revision == self.commit != self.change
        same_parent = self.parents == ([parent] if parent else [])
        return is_first_telling and same_parent and self.history.tree_of(self.commit) == tree

    @cached_property
    def files(self) -> dict[str, Pair]:
        """Of a merge, only those that none of its parents has."""
        history, tree = self.history, self.history.tree_of(self.commit)
        first, *others = (
            differences(history.trees, self.branch, history.tree_of(parent), tree)
            for parent in self.parents or [""]
        )
        return {path: pair for path, pair in first.items() if all(path in o for o in others)}


class Divergence:
    """Changes say what happened, and the trees what differs. History here may have been replaced,
    so a difference that no Change explains is this machine's own, and never the remote's doing.
    """

    def __init__(self, store: Store, mirror: Mirror, branch: str, level: Level | None) -> None:
        self.branch = branch
        self._local = local = store.history
        self._trees = mirror.trees
        self.head, self.remote_head = local.heads().get(branch), mirror.heads().get(branch)
        self.tree, self.remote_tree = local.tree_of(self.head), mirror.tree_of(self.remote_head)
        here, is_found = _since(local, branch, self.head, level)
        shared = level.remote if level and is_found else None
        there = [
            SyncCommit(mirror, branch, c) for c in mirror.commits_after(shared, self.remote_head)
        ]
        if is_found and _has_earlier(store, branch, there, here):
            # It was kept from the remote here, and another copy of this space has sent it since.
            level, shared, (here, is_found) = None, None, _since(local, branch, self.head, None)
            there = [
                SyncCommit(mirror, branch, c) for c in mirror.commits_after(None, self.remote_head)
            ]
        ids_here, ids_there = ({told.change for told in side} for side in (here, there))
        self.incoming = [told for told in there if told.change not in ids_here]
        self.outgoing = [told for told in here if told.change not in ids_there]
        # What came in while ours waited was merged with it, and so counts as ours too.
        self.unsent = here[here.index(self.outgoing[0]) :] if self.outgoing else []
        known = [place for place, told in enumerate(there) if told.change in ids_here]
        up_to_base = there[: known[-1] + 1] if known else []
        self._skipped = [told for told in up_to_base if told.change not in ids_here]
        self._sent = {told.change: told for told in up_to_base}
        self._here = here
        self._since_base = self.incoming
        if known:
            shared = there[known[-1]].commit
        elif level and not is_found:
            # A new history, of files that were level with the remote at that commit.
            shared = level.remote
            later = set(mirror.commits_after(shared, self.remote_head))
            self._since_base = [told for told in there if told.commit in later]
        self._base = mirror.tree_of(shared)
        # Without a level, what was refused is forgotten too, and only the two histories show it.
        self._histories = ([], []) if level else (here, up_to_base)

    @cached_property
    def differing(self) -> dict[str, Pair]:
        """Ours and theirs."""
        found = differences(self._trees, self.branch, self.tree, self.remote_tree)
        return {path: pair for path, pair in found.items() if travels(path)}

    @cached_property
    def touched_here(self) -> dict[str, Pair]:
        """Each with the first thing that was done to it."""
        touches = (touch for told in self.unsent[::-1] for touch in told.files.items())
        return {path: pair for path, pair in touches if travels(path)}

    def misplaced(self) -> list[str]:
        """What belongs on the record's branch, and is on the other one of the remote."""
        tree = self.remote_tree if self.branch == "space" else None
        found = (self._trees.file(tree, "tasks.md"), self._trees.subfolder(tree, "knowledge"))
        return [name for name, entry in zip(("tasks.md", "knowledge"), found, strict=True) if entry]

    def ours(self, path: str) -> TreeFile | None:
        return self._trees.file(self.tree, name_of(path))

    def theirs(self, path: str) -> TreeFile | None:
        return self._trees.file(self.remote_tree, name_of(path))

    def base(self, path: str) -> TreeFile | None:
        """The version that both sides started from."""
        ours = self.ours(path)
        if path in self._found_here and (path, ours) in self._written_there:
            return ours
        if path in self._touched_unseen:
            if path in self._left_behind:
                return self._left_behind[path]
            return self.touched_here[path][0] if path in self.touched_here else ours
        base = self._trees.file(self._base, name_of(path))
        for told in self._writers.get(path, ()):
            if base is None or self._local.has(base.hash) or (told.change, path) in self._taken:
                break
            base = told.files[path][0]
        return base

    @cached_property
    def deleted_here(self) -> set[str]:
        touches = (touch for told in self.unsent for touch in told.files.items())
        return {path for path, (_, after) in touches if after is None}

    @cached_property
    def _found_here(self) -> set[str]:
        last = {path: told for told in self.outgoing for path in told.files}
        return {path for path, told in last.items() if told.message.revision.action in _FINDINGS}

    @cached_property
    def _written_there(self) -> set[tuple[str, TreeFile | None]]:
        return {(path, f) for told in self._since_base for path, (_, f) in told.files.items()}

    @cached_property
    def _writers(self) -> dict[str, list[SyncCommit]]:
        """The remote's commits up to the base by path, newest first."""
        writers: dict[str, list[SyncCommit]] = {}
        for told in reversed(self._histories[1]):
            for path in told.files:
                writers.setdefault(path, []).append(told)
        return writers

    @cached_property
    def _taken(self) -> set[tuple[str, str]]:
        return {(told.change, path) for told in self._histories[0] for path in told.files}

    @cached_property
    def _touched_unseen(self) -> set[str]:
        """A copy or a backup of this folder may have sent our Changes after others' ones."""
        return {path for told in self._skipped for path in told.files}

    @cached_property
    def _left_behind(self) -> dict[str, TreeFile | None]:
        """Files whose last Changes here were sent without them, as they were before those."""
        found: dict[str, TreeFile | None] = {}
        for told in self._here:
            if sent := self._sent.get(told.change):
                for path, (before, _) in told.files.items():
                    if path in sent.files:
                        found.pop(path, None)
                    else:
                        found.setdefault(path, before)
        return found


def _has_earlier(
    store: Store, branch: str, there: list[SyncCommit], here: list[SyncCommit]
) -> bool:
    """Whether the remote has gained a Change that this branch had before those of `here`."""
    timeline, unknown = store.timeline, {t.change for t in there} - {t.change for t in here}
    revisions = filter(None, map(timeline.of_change, unknown))
    return any(branch_of(touch.path) == branch for r in revisions for touch in timeline.touches(r))


def _since(
    local: History, branch: str, head: str | None, level: Level | None
) -> tuple[list[SyncCommit], bool]:
    """The commits after `level`, oldest first, and whether history has that place at all."""
    newer: list[SyncCommit] = []
    for told in _newest_first(local, branch, head):
        # Not by its Change, which a history that was replaced gets back in another place.
        if level and told.commit == level.local:
            return newer[::-1], True
        newer.append(told)
    return newer[::-1], False


def _newest_first(local: History, branch: str, commit: str | None) -> Iterator[SyncCommit]:
    while commit:
        yield SyncCommit(local, branch, commit)
        commit = local.parent(commit)
