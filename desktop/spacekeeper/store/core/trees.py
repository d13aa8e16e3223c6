"""Whole trees of files in a git repository: looking up, comparing and editing them."""

import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from spacekeeper.store.core.git_tree import FOLDER, GitTree, TreeFile

# Parsing a large listing takes long enough to be worth keeping between commits.
_MOST_KEPT_ENTRIES = 60_000
_FEWEST_KEPT_TREES = 12
# No path in a space is this deep, and a made-up tree could be deeper than Python's stack.
_DEEPEST = 200

Files = Mapping[str, TreeFile | None]  # None is a file that is not there.


class _Parsed:
    """The listings that were used last."""

    def __init__(self) -> None:
        self.trees: dict[str, GitTree] = {}
        self._entries = 0
        self._keeping = threading.Lock()

    def keep(self, tree_id: str, tree: GitTree) -> None:
        with self._keeping:
            self._entries += len(tree) - len(self.trees.pop(tree_id, ()))
            self.trees[tree_id] = tree
            while self._entries > _MOST_KEPT_ENTRIES and len(self.trees) > _FEWEST_KEPT_TREES:
                self._entries -= len(self.trees.pop(next(iter(self.trees))))


class Trees:
    """A tree is named by its id, and the empty one by None."""

    def __init__(self, read: Callable[[str], bytes], sharing: "Trees | None" = None) -> None:
        self._read = read
        self._parsed: _Parsed = sharing._parsed if sharing else _Parsed()

    def file(self, tree_id: str | None, name: str) -> TreeFile | None:
        *folders, leaf = name.split("/")
        for folder in folders:
            tree_id = self._load(tree_id).subfolder(folder)
        return self._load(tree_id).file(leaf)

    def subfolder(self, tree_id: str | None, name: str) -> str | None:
        for folder in name.split("/"):
            tree_id = self._load(tree_id).subfolder(folder)
        return tree_id

    def differences(
        self, before: str | None, after: str | None, prefix: str = ""
    ) -> Iterator[tuple[str, TreeFile | None, TreeFile | None]]:
        """Unlike libgit2's own diff, this never enters a folder that is the same on both sides."""
        if before == after or prefix.count("/") > _DEEPEST:
            return
        old, new = self._load(before), self._load(after)
        for name in old.names_that_differ(new):
            if name.endswith("/"):
                inner = (old.subfolder(name[:-1]), new.subfolder(name[:-1]))
                yield from self.differences(*inner, prefix + name)
            elif old.file(name) != new.file(name):
                yield prefix + name, old.file(name), new.file(name)

    def edited(
        self, tree_id: str | None, files: Files, objects: Path, written: list[str]
    ) -> str | None:
        """Write the tree with these files set or removed, noting the new objects in `written`."""
        if not files:
            return tree_id
        tree = self._load(tree_id).copy()
        nested: dict[str, dict[str, TreeFile | None]] = {}
        for path, file in files.items():
            name, _, rest = path.partition("/")
            if rest:
                nested.setdefault(name, {})[rest] = file
            else:
                tree.put(name, file.mode if file else 0, file.hash if file else None)
        for name, inner in nested.items():
            tree.put(name, FOLDER, self.edited(tree.subfolder(name), inner, objects, written))
        if not tree:
            return None
        written.append(tree.write(objects))
        self._parsed.keep(written[-1], tree)
        return written[-1]

    def _load(self, tree_id: str | None) -> GitTree:
        if tree_id is None:
            return GitTree()
        tree = self._parsed.trees.get(tree_id) or GitTree(self._read(tree_id))
        self._parsed.keep(tree_id, tree)
        return tree
