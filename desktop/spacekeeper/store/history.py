"""The private git repository. pygit2 loads on first use, as most reads never need it."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spacekeeper.errors import SpaceError
from spacekeeper.store import disk
from spacekeeper.store.change import Change, Edit, Revision, Touch
from spacekeeper.store.git_tree import FILE, FOLDER, PROGRAM, GitTree
from spacekeeper.text.lines import shorten

if TYPE_CHECKING:
    import pygit2

BRANCHES = ("space", "knowledge")
_TRAILER = re.compile(r"^([A-Za-z-]+): (.*)$", re.MULTILINE)
_LONGEST_REASON = 300
# Loading a tree this large takes long enough to be worth keeping between commits.
_LARGE_TREE = 1000


class Commit(NamedTuple):
    revision: Revision
    touches: list[Touch]


def branch_of(path: str) -> str:
    """The work record has its own branch, so that restoring the rest never rolls it back."""
    if f"{path}/".startswith("knowledge/tasks.md/"):
        return "space"  # On the other branch, the task list has this name.
    return "knowledge" if path == "tasks.md" or path.startswith("knowledge/") else "space"


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def revision_of(change: Change, moment: datetime, commit: str) -> Revision:
    """What `read_commit` will say of the Change."""
    return Revision(
        revision=commit,
        change=change.id,
        time=timestamp(moment),
        actor=str(change.actor),
        actor_id=change.actor.id or change.actor.kind,
        action=change.action,
        reason=shorten(change.reason, _LONGEST_REASON) or change.action,
        undoes=change.undoes,
    )


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._trees: dict[str, tuple[str, GitTree]] = {}

    def create(self) -> None:
        import pygit2

        pygit2.init_repository(self.folder, bare=True, initial_head="space")

    def close(self) -> None:
        self._trees.clear()
        if repository := self.__dict__.pop("_repository", None):
            repository.free()

    def heads(self) -> dict[str, str]:
        found = {branch: self._head(branch) for branch in BRANCHES}
        return {branch: head for branch, head in found.items() if head}

    def move_heads(self, heads: dict[str, str]) -> None:
        # The space's lock covers this; git's own lock file would outlive a killed process.
        for branch, commit in heads.items():
            disk.write_atomically(self.folder / "refs/heads" / branch, f"{commit}\n".encode())

    def content(self, content_hash: str) -> bytes:
        return self._object(content_hash).read_raw()

    def latest(self, name: str) -> bytes | None:
        """A file at the top of the space, for when no cache can be asked."""
        import pygit2

        head = self._head("space")
        tree = self._object(head).peel(pygit2.Tree) if head else None
        return self.content(str(tree[name].id)) if tree and name in tree else None

    def prepare(self, change: Change, moment: datetime) -> dict[str, str]:
        """Write the Change's commits durably, by branch. No branch points at them yet."""
        by_branch: dict[str, list[Edit]] = {}
        for edit in change.edits:
            by_branch.setdefault(branch_of(edit.path), []).append(edit)
        written: list[str] = []
        commits = {
            branch: self._commit(change, moment, branch, edits, written)
            for branch, edits in (by_branch or {"space": []}).items()
        }
        files = {self.folder / "objects" / name[:2] / name[2:] for name in written}
        disk.flush([*files, *{file.parent for file in files}])
        return commits

    def commits_since(self, branch: str, head: str, known: str | None) -> list[Commit] | None:
        """Oldest first; None if `known` is not behind `head`, so history was replaced."""
        chain = []
        current: str | None = head
        while current != known:
            if current is None:
                return None
            chain.append(current)
            current = self._parent(current)
        return [self.read_commit(branch, commit) for commit in reversed(chain)]

    def read_commit(self, branch: str, commit_id: str) -> Commit:
        import pygit2

        commit = self._object(commit_id).peel(pygit2.Commit)
        reason, _, rest = commit.message.partition("\n")
        found = _TRAILER.findall(rest)
        trailers = dict(found)
        moves = dict(reversed(json.loads(value)) for key, value in found if key == "Moved")
        revision = Revision(
            revision=commit_id,
            change=trailers.get("Change-Id", commit_id),
            time=trailers.get("Time") or timestamp(datetime.fromtimestamp(commit.commit_time)),
            actor=commit.author.name,
            actor_id=commit.author.email.partition("@")[0],
            action=trailers.get("Action", "commit"),
            reason=reason,
            undoes=trailers.get("Undoes", ""),
        )
        before = commit.parents[0].tree if commit.parent_ids else None
        touches = []
        for name, old, new in _differences(before, commit.tree, ""):
            path = name if branch == "space" or name == "tasks.md" else f"knowledge/{name}"
            hashes = [str(side.id) if side is not None else None for side in (old, new)]
            bits = [side is not None and side.filemode == PROGRAM for side in (old, new)]
            touches.append(Touch(path, hashes[0], hashes[1], bits[0], bits[1], moves.get(path)))
        return Commit(revision, touches)

    @cached_property
    def _repository(self) -> "pygit2.Repository":
        import pygit2
        from pygit2.enums import RepositoryOpenFlag as Flag

        try:
            # Without NO_SEARCH, a damaged history would lead to the user's own repository.
            return pygit2.Repository(self.folder, Flag.NO_SEARCH | Flag.BARE | Flag.NO_DOTGIT)
        except pygit2.GitError as error:
            raise _damaged(error) from error

    def _object(self, object_id: "str | pygit2.Oid") -> "pygit2.Object":
        import pygit2

        try:
            return self._repository[object_id]
        except (KeyError, ValueError, OSError, pygit2.GitError) as error:
            raise _damaged(error) from error

    def _parent(self, commit_id: str) -> str | None:
        import pygit2

        parents = self._object(commit_id).peel(pygit2.Commit).parent_ids
        return str(parents[0]) if parents else None

    def _head(self, branch: str) -> str | None:
        if loose := disk.read_if_there(self.folder / "refs/heads" / branch):
            return loose.decode(errors="replace").strip()
        packed = disk.read_if_there(self.folder / "packed-refs") or b""
        found = re.search(rb"^(\w+) refs/heads/%s$" % branch.encode(), packed, re.MULTILINE)
        return found[1].decode() if found else None

    def _commit(
        self,
        change: Change,
        moment: datetime,
        branch: str,
        edits: Sequence[Edit],
        written: list[str],
    ) -> str:
        import pygit2

        head = self._head(branch)
        parent = self._object(head).peel(pygit2.Commit) if head else None
        prefix = "knowledge/" if branch == "knowledge" else ""
        named = [(edit.path.removeprefix(prefix), edit) for edit in edits]
        revision = revision_of(change, moment, "")
        address = f"{revision.actor_id}@spacekeeper.invalid"
        author = pygit2.Signature(revision.actor, address, int(moment.timestamp()), 0)
        try:
            tree = self._tree(branch, str(parent.tree_id) if parent else None, named, written)
            commit = self._repository.create_commit(
                None,
                author,
                author,
                _message(revision, edits),
                tree or self._repository.TreeBuilder().write(),
                [parent.id] if parent else [],
            )
        except pygit2.GitError as error:
            raise SpaceError("disk", f"History could not be written: {error}") from error
        written.append(str(commit))
        return str(commit)

    def _tree(
        self, key: str, tree_id: str | None, edits: Sequence[tuple[str, Edit]], written: list[str]
    ) -> str | None:
        """The tree with these edits made; None if that leaves it empty."""
        tree = self._load_tree(key, tree_id)
        nested: dict[str, list[tuple[str, Edit]]] = {}
        for path, edit in edits:
            name, _, rest = path.partition("/")
            if rest:
                nested.setdefault(name, []).append((rest, edit))
                continue
            if edit.content is not None:
                written.append(str(self._repository.create_blob(edit.content)))
            tree.put(name, PROGRAM if edit.executable else FILE, edit.hash)
        for name, inner in nested.items():
            subfolder = self._tree(f"{key}/{name}", tree.subfolder(name), inner, written)
            tree.put(name, FOLDER, subfolder)
        if not tree:
            return None
        written.append(tree.write(self.folder / "objects"))
        if len(tree) > _LARGE_TREE:
            self._trees[key] = (written[-1], tree)
        return written[-1]

    def _load_tree(self, key: str, tree_id: str | None) -> GitTree:
        kept = self._trees.pop(key, None)
        if kept and kept[0] == tree_id:
            return kept[1]
        return GitTree(self.content(tree_id) if tree_id else b"")


def _message(revision: Revision, edits: Sequence[Edit]) -> str:
    lines = [
        revision.reason,
        "",
        f"Change-Id: {revision.change}",
        f"Action: {revision.action}",
        f"Time: {revision.time}",
        *([f"Undoes: {revision.undoes}"] if revision.undoes else []),
        *(f"Moved: {json.dumps([e.moved_from, e.path])}" for e in edits if e.moved_from),
    ]
    return "\n".join(lines) + "\n"


def _differences(
    before: "pygit2.Tree | None", after: "pygit2.Tree | None", prefix: str
) -> "Iterator[tuple[str, pygit2.Object | None, pygit2.Object | None]]":
    """Unlike libgit2's own diff, this never enters a folder that is the same on both sides."""
    from pygit2 import Tree

    old = {entry.name: entry for entry in before or ()}
    new = {entry.name: entry for entry in after or ()}
    for name in old | new:
        left, right = old.get(name), new.get(name)
        both = left is not None and right is not None
        if both and (old[name].id, old[name].filemode) == (new[name].id, new[name].filemode):
            continue
        trees = [side if isinstance(side, Tree) else None for side in (left, right)]
        files = [None if isinstance(side, Tree) else side for side in (left, right)]
        if any(tree is not None for tree in trees):
            yield from _differences(trees[0], trees[1], f"{prefix}{name}/")
        if any(file is not None for file in files):
            yield f"{prefix}{name}", files[0], files[1]


def _damaged(error: Exception) -> SpaceError:
    return SpaceError(
        "history_damaged",
        f"The history in .space/history is damaged ({error}). Your files are unharmed: restore "
        "that folder from a backup, or move it away and a new history starts from today's files.",
    )
