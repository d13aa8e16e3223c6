"""The private git repository. pygit2 loads on first use, as most reads never need it."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.disk_errors import unwritten
from spacekeeper.base.text.codec import decode
from spacekeeper.store.core import commit_message
from spacekeeper.store.core.change import Change, Revision, Touch
from spacekeeper.store.core.commit_message import CommitMessage
from spacekeeper.store.core.git_tree import FILE, PROGRAM, TreeFile
from spacekeeper.store.core.kinds import branch_of
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.recovery import DAMAGED
from spacekeeper.store.core.settings import Settings
from spacekeeper.store.core.trees import Files, Trees

if TYPE_CHECKING:
    import pygit2

BRANCHES = ("space", "knowledge")


class Commit(NamedTuple):
    revision: Revision
    touches: list[Touch]
    arrived: str = ""

    @property
    def order(self) -> str:
        """Its place among the commits of both branches."""
        return self.arrived or self.revision.time


def name_of(path: str) -> str:
    """What the file is called on its branch."""
    return path.removeprefix("knowledge/") if branch_of(path) == "knowledge" else path


def path_of(branch: str, name: str) -> str:
    return name if branch == "space" or name == "tasks.md" else f"knowledge/{name}"


class History:
    """Each branch is one line of commits, in the order in which they came to this machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trees = Trees(self.content)

    def create(self) -> None:
        import pygit2

        pygit2.init_repository(self.folder, bare=True, initial_head="space")

    def close(self) -> None:
        self.trees = Trees(self.content)
        if repository := self.__dict__.pop("repository", None):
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

    def has(self, object_id: str) -> bool:
        return object_id in self.repository.odb

    def is_arriving(self, error: SpaceError, known: Mapping[str, str]) -> bool:
        """Whether a branch has only come before its objects, as it can in a cloud folder.

        `known` are the heads that were last read whole.
        """
        heads = self.heads()
        if not isinstance(error.__cause__, KeyError) or heads == known:
            return False
        if known:
            return all(map(self.has, known.values()))
        return any(True for _ in self.repository.odb) and not all(map(self.has, heads.values()))

    def tree_of(self, commit_id: str | None) -> str | None:
        return str(self.commit(commit_id).tree_id) if commit_id else None

    def latest(self, name: str) -> bytes | None:
        """A file of the space, for when no cache can be asked."""
        file = self.trees.file(self.tree_of(self._head("space")), name)
        return self.content(file.hash) if file else None

    def last_good_settings(self, root: Path) -> Settings:
        """Those on disk, or the recorded ones while those cannot be read."""
        try:
            return Settings.parse((root / SETTINGS_FILE).read_bytes())
        except (SpaceError, OSError):
            if (recorded := self.latest(SETTINGS_FILE)) is None:
                raise
            return Settings.parse(recorded)

    def prepare(self, change: Change, message: CommitMessage) -> dict[str, str]:
        """Write the Change's commits durably, by branch. No branch points at them yet."""
        commits, written = {}, list[str]()
        for branch in sorted({branch_of(edit.path) for edit in change.edits} or {"space"}):
            edits = [edit for edit in change.edits if branch_of(edit.path) == branch]
            written += [self.add_content(e.content) for e in edits if e.content is not None]
            files = {
                edit.path: TreeFile(edit.hash, PROGRAM if edit.executable else FILE)
                if edit.hash
                else None
                for edit in edits
            }
            moves = {edit.path: edit.moved_from for edit in edits if edit.moved_from}
            head = self._head(branch)
            tree = self.edited(self.tree_of(head), files, written)
            commits[branch] = self.add_commit(message._replace(moves=moves), tree, head)
        self.flush([*written, *commits.values()])
        return commits

    def edited(self, tree: str | None, files: Files, written: list[str]) -> str | None:
        named = {name_of(path): file for path, file in files.items()}
        return self.trees.edited(tree, named, self.folder / "objects", written)

    def add_content(self, content: bytes) -> str:
        import pygit2

        try:
            return str(self.repository.create_blob(content))
        except pygit2.GitError as error:
            raise unwritten(error) from error

    def add_commit(self, message: CommitMessage, tree: str | None, parent: str | None) -> str:
        import pygit2

        repository, author = self.repository, commit_message.signature(message.revision)
        text, parents = commit_message.render(message), [parent] if parent else []
        try:
            tree = tree or str(repository.TreeBuilder().write())
            return str(repository.create_commit(None, author, author, text, tree, parents))
        except pygit2.GitError as error:
            raise unwritten(error) from error

    def flush(self, written: Collection[str]) -> None:
        files = {self.folder / "objects" / name[:2] / name[2:] for name in written}
        disk.flush([*files, *{file.parent for file in files}])

    def commits_since(self, branch: str, head: str, known: str | None) -> list[Commit] | None:
        """Oldest first; None if `known` is not behind `head`, so history was replaced."""
        chain = []
        current: str | None = head
        while current != known:
            if current is None:
                return None
            chain.append(current)
            current = self.parent(current)
        return [self.read_commit(branch, commit) for commit in reversed(chain)]

    def read_commit(self, branch: str, commit_id: str) -> Commit:
        revision, moves, arrived = commit_message.parse(self.commit(commit_id))
        touches = self.touches(branch, self.parent(commit_id), commit_id, moves)
        return Commit(revision, touches, arrived)

    def touches(
        self, branch: str, before: str | None, after: str, moves: Mapping[str, str] = {}
    ) -> list[Touch]:
        """What differs between two commits."""
        touches = []
        for name, old, new in self.trees.differences(self.tree_of(before), self.tree_of(after)):
            path = path_of(branch, name)
            hashes = [side.hash if side else None for side in (old, new)]
            bits = [side is not None and side.mode == PROGRAM for side in (old, new)]
            touches.append(Touch(path, hashes[0], hashes[1], bits[0], bits[1], moves.get(path)))
        return touches

    def commit(self, commit_id: str) -> "pygit2.Commit":
        import pygit2

        return self._object(commit_id).peel(pygit2.Commit)

    def parent(self, commit_id: str) -> str | None:
        parents = self.commit(commit_id).parent_ids
        return str(parents[0]) if parents else None

    def read_back(self) -> None:
        """Raise unless every commit can be read."""
        for head in self.heads().values():
            current: str | None = head
            while current:
                current = self.parent(current)

    @cached_property
    def repository(self) -> "pygit2.Repository":
        import pygit2
        from pygit2.enums import RepositoryOpenFlag as Flag

        try:
            # Without NO_SEARCH, a damaged history would lead to the user's own repository.
            return pygit2.Repository(self.folder, Flag.NO_SEARCH | Flag.BARE | Flag.NO_DOTGIT)
        except pygit2.GitError as error:
            raise damaged(error) from error

    def _object(self, object_id: "str | pygit2.Oid") -> "pygit2.Object":
        import pygit2

        try:
            return self.repository[object_id]
        except (KeyError, ValueError, OSError, pygit2.GitError) as error:
            raise damaged(error) from error

    def _head(self, branch: str) -> str | None:
        if (loose := disk.read_if_there(self.folder / "refs/heads" / branch)) is not None:
            return decode(loose).strip() or None
        packed = disk.read_if_there(self.folder / "packed-refs") or b""
        found = re.search(rb"^(\w+) refs/heads/%s$" % branch.encode(), packed, re.MULTILINE)
        return found[1].decode() if found else None


def damaged(cause: object) -> SpaceError:
    return SpaceError(
        DAMAGED,
        f"The history in .space/history is damaged ({cause}). Your files are unharmed: restore "
        "that folder from a backup, or let `spacekeeper repair` set it aside and start a new one.",
    )
