"""Copying Changes onto the other side's branch, one commit each, so that both stay one line."""

from collections.abc import Callable, Sequence

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import SyncCommit, travels
from spacekeeper.store.core.commit_message import CommitMessage
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.history import History, name_of
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.trees import Files

# A version on the way to the last one, as it may be written. It raises to leave it out.
Screen = Callable[[str, TreeFile | None], TreeFile | None]


class CommitChain:
    """Commits that are written after a head. No branch points at them yet."""

    def __init__(self, history: History, contents: ContentsByHash, head: str | None) -> None:
        self._history = history
        self._contents = contents
        self.head = head
        self.tree = history.tree_of(head)
        self.written: list[str] = []

    def file(self, path: str, tree: str | None) -> TreeFile | None:
        return self._history.trees.file(tree, name_of(path))

    def edited(self, tree: str | None, files: Files) -> str | None:
        changed = {path: file for path, file in files.items() if file != self.file(path, tree)}
        for file in filter(None, changed.values()):
            if not self._history.has(file.hash):
                self.written.append(self._history.add_content(self._contents.read(file) or b""))
        return self._history.edited(tree, changed, self.written)

    def add(
        self, message: CommitMessage, tree: str | None, original: SyncCommit | None = None
    ) -> None:
        def is_move(new: str, old: str) -> bool:
            places = ((new, tree), (old, self.tree), (old, tree))
            return [bool(self.file(*place)) for place in places] == [True, True, False]

        moves = {new: old for new, old in message.moves.items() if is_move(new, old)}
        message, commit = message._replace(moves=moves), ""
        if original and not message.arrived and original.is_same_step(self.head, tree):
            # Where nothing came between, the copy is the very same commit.
            unnamed = message._replace(revision=message.revision._replace(revision=""))
            commit = self._history.add_commit(unnamed, tree, self.head)
        if not commit or commit != message.revision.revision:
            commit = self._history.add_commit(message, tree, self.head)
        self.head, self.tree = commit, tree
        self.written.append(commit)


class Rebase:
    """The steps between are for reading. The last leaves the files exactly as `target` says."""

    def __init__(
        self,
        line: CommitChain,
        contents: ContentsByHash,
        told: Sequence[SyncCommit],
        target: Files,
        screen: Screen,
    ) -> None:
        self._line = line
        self._contents = contents
        self._start = line.tree
        self._final = told[-1] if told else None
        self._last = {path: one for one in told for path in one.files}
        self._target = target
        self._screen = screen

    def tell(self, told: SyncCommit, message: CommitMessage) -> None:
        line = self._line
        if told is self._final:
            line.add(message, line.edited(self._start, self._target), told)
            return
        files = {}
        for path, (before, after) in told.files.items():
            if not travels(path):
                continue
            if self._last[path] is not told:
                files[path] = self._between(path, before, after)
            else:
                files[path] = self._target.get(path, line.file(path, self._start))
        line.add(message, line.edited(line.tree, files), told)

    def _between(
        self, path: str, before: TreeFile | None, after: TreeFile | None
    ) -> TreeFile | None:
        contents, current = self._contents, self._line.file(path, self._line.tree)
        try:
            after = self._screen(path, after)
            if current in (before, after):
                return after
            before = self._screen(path, before)
            content, conflict = merge_contents(path, *map(contents.read, (before, current, after)))
            file = after or current
            merged = contents.add(content, file.mode) if file else None
            return current if conflict else self._screen(path, merged)
        except SpaceError:
            return current
