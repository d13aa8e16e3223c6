"""Telling a person who takes something back that the remote has it already."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.remote import mirror_folder, remote_of
from spacekeeper.services.sync.state import State
from spacekeeper.store.core.change import MEMORY_MOVE, PROPOSAL_MOVE, Change
from spacekeeper.store.core.history import History, name_of
from spacekeeper.store.core.kinds import branch_of, kind_of
from spacekeeper.store.core.store import Store

# The actions that take files out of the space for good.
_WITHDRAWALS = (MEMORY_MOVE, PROPOSAL_MOVE, "job.exclude")
_CONSEQUENCE = "The remote's history keeps it, and so may your teammates' machines."
_LOGGED = "The decision log only grows, so the team still gets its entry, and the correction."


def warnings_after(store: Store, change: Change) -> tuple[str, ...]:
    if change.action == "undo":
        is_logged = any(kind_of(edit.path).is_log for edit in change.edits)
        said = (_LOGGED,) if is_logged and remote_of(store) else ()
        return _warnings_for_change(store, change.undoes) or said
    gone = [edit.path for edit in change.edits if edit.content is None]
    return warnings_for_files(store, gone) if gone and change.action in _WITHDRAWALS else ()


def warnings_for_files(store: Store, paths: Iterable[str]) -> tuple[str, ...]:
    return _warnings(store, lambda mirror: any(_held_by(mirror, store, paths)))


def sent_among(store: Store, paths: Iterable[str]) -> set[str]:
    """By what was last seen of the remote."""
    with closing(History(mirror_folder(store.root))) as mirror, suppress(SpaceError):
        return set(_held_by(mirror, store, paths))
    return set()


def _warnings_for_change(store: Store, change: str) -> tuple[str, ...]:
    def has_it(mirror: History) -> bool:
        for head in mirror.heads().values():
            commit: str | None = head
            while commit:
                if commit == change or change.encode() in mirror.commit(commit).raw_message:
                    return True
                commit = mirror.parent(commit)
        return False

    return _warnings(store, has_it)


def _held_by(mirror: History, store: Store, paths: Iterable[str]) -> Iterator[str]:
    """Under their earlier names too."""
    trees = {branch: mirror.tree_of(head) for branch, head in mirror.heads().items()}
    for path in paths if trees else ():
        names = {version.touch.path for version in store.timeline.versions(path)}
        if any(mirror.trees.file(trees.get(branch_of(name)), name_of(name)) for name in names):
            yield path


def _warnings(store: Store, is_sent: Callable[[History], bool]) -> tuple[str, ...]:
    with closing(History(mirror_folder(store.root))) as mirror, suppress(SpaceError):
        if mirror.heads():
            return (f"It had been sent already. {_CONSEQUENCE}",) if is_sent(mirror) else ()
    remote = remote_of(store)
    if remote and State.load(store, remote.url).seen:
        return (f"It may have been sent already. If so: {_CONSEQUENCE}",)
    return ()
