"""Git's own copy of the remote's branches, in the cache. Nothing in it has passed the gate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pygit2
from pygit2.enums import SortMode

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.folders import remove_folder
from spacekeeper.base.system.git_program import run_git
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.shared_drive import far_end
from spacekeeper.store.core.history import History

_ADVICE = {
    "Host key verification failed": "Connect once with ssh, to accept the host's key.",
    r"Permission denied \(": "Add a key that the host knows to your SSH agent.",
    "could not read (Username|Password)|Authentication failed": (
        "Sign in once with git in a terminal, so that your credential helper has the password."
    ),
}
_CONNECT = "If it is on a shared drive, connect that."
_DAMAGE = re.compile(
    "corrupt|is empty|bad object|broken|necessary objects|unresolved deltas|not a git repository:"
)


@contextmanager
def _reading() -> Iterator[None]:
    """pygit2 raises KeyError for a missing object. Any other KeyError is not the mirror's fault."""
    try:
        yield
    except KeyError as error:
        raise pygit2.GitError(f"object not found: {error}") from error


class Mirror(History):
    def __init__(self, folder: Path, root_name: str = "") -> None:
        """Both roots share one remote, on which each has branches such as `user/space`."""
        super().__init__(folder)
        self._far = f"refs/heads/{root_name.lower()}/" if root_name else "refs/heads/"

    def fetch(self, url: str, branches: Sequence[str], progress: Progress) -> None:
        if not (self.folder / "HEAD").exists():
            self.discard()
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.create()
        # A git that was killed leaves these, and callers hold the lock of the whole sync.
        for stale in (*self.folder.glob("*.lock"), *self.folder.glob("refs/heads/*.lock")):
            stale.unlink(missing_ok=True)
        # Asking by name fails for a branch that is not there yet; a star may match nothing.
        patterns = [f"{branch[:-1]}*{branch[-1]}" for branch in branches]
        options = ["--prune", "--no-tags", "--no-recurse-submodules", "--update-head-ok"]
        options += far_end(url, "upload-pack")
        wanted = (f"+{self._far}{pattern}:refs/heads/{pattern}" for pattern in patterns)
        self._git(progress, "Fetching", url, "fetch", "--progress", *options, "--", url, *wanted)

    def push(self, url: str, heads: Mapping[str, str], progress: Progress) -> None:
        """Without a plus or --force, git only ever adds to a branch."""
        options = ("--no-follow-tags", "--recurse-submodules=no", *far_end(url, "receive-pack"))
        wanted = (f"{commit}:{self._far}{branch}" for branch, commit in heads.items())
        self._git(progress, "Sending", url, "push", "--progress", *options, "--", url, *wanted)
        self.move_heads(dict(heads))

    def branches_at(self, url: str, progress: Progress) -> set[str]:
        options = ("--heads", *far_end(url, "upload-pack"))
        listed = self._git(progress, "Asking", url, "ls-remote", *options, "--", url)
        return {line.partition("refs/heads/")[2] for line in listed.splitlines()}

    def may_be_at_fault(self, error: SpaceError) -> bool:
        """A power cut can damage it, and then a new one is the cure."""
        is_damage = error.code == "remote" and _DAMAGE.search(error.message)
        return bool(is_damage) or error.code == "history_damaged"

    def discard(self) -> None:
        self.close()
        remove_folder(self.folder)

    def includes(self, head: str | None, commit: str) -> bool:
        if head is None or not self.has(commit):
            return False
        with _reading():
            return head == commit or self.repository.descendant_of(head, commit)

    def commits_after(self, known: str | None, head: str | None) -> list[str]:
        """Parents before their children."""
        if head in (None, known):
            return []
        with _reading():
            order = SortMode.TOPOLOGICAL | SortMode.TIME | SortMode.REVERSE
            walk = self.repository.walk(head, order)
            if known:
                walk.hide(pygit2.Oid(hex=known))
            return [str(commit.id) for commit in walk]

    def _git(self, progress: Progress, doing: str, url: str, *words: str) -> str:
        try:
            return run_git(self.folder, partial(progress.waiting, doing), *words)
        except SpaceError as error:
            if error.code != "git":
                raise
            if Path(url).is_absolute() and "does not appear to be a git" in error.message:
                message = f"The folder {url} is unreachable, or holds no space. {_CONNECT}"
                raise SpaceError("remote", message) from error
            advice = (text for sign, text in _ADVICE.items() if re.search(sign, error.message))
            message = f"{doing} failed. {next(advice, '')} {error.message}".replace("  ", " ")
            raise SpaceError("remote", message) from error
