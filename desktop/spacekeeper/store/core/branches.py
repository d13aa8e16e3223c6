"""Finding a branch again when its file was emptied or lost, as a power cut can leave it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from spacekeeper.base.system import disk
from spacekeeper.base.text.codec import decode
from spacekeeper.store.core import commit_message
from spacekeeper.store.core.history import BRANCHES, History, damaged
from spacekeeper.store.core.paths import EVENT_LOG, SETTINGS_FILE


def lost_heads(root: Path, history: History, cached: Mapping[str, str]) -> dict[str, str]:
    """Where the branches that have lost their file should point. It raises if nothing can say."""
    found, heads = {}, history.heads()
    for branch in BRANCHES:
        on_disk = disk.read_if_there(history.folder / "refs/heads" / branch)
        if (on_disk or b"").strip() or (branch in heads and heads[branch] == cached.get(branch)):
            continue
        has_existed = on_disk is not None or branch in cached
        if not has_existed and (cached or not _shows_traces(root, branch)):
            continue
        if not (commits := list(_commits(history))):
            continue  # A new history, as in a folder that was copied without `.space/`.
        if head := _last_acknowledged(root, history, branch, commits, cached.get(branch)):
            found[branch] = head
        elif branch not in heads and (has_existed or branch == "space"):
            raise damaged(f"the branch {branch} is lost")
    return {branch: head for branch, head in found.items() if head != heads.get(branch)}


def _shows_traces(root: Path, branch: str) -> bool:
    if branch == "space":
        return bool(disk.read_if_there(root / EVENT_LOG))
    return (root / "tasks.md").exists() or (root / "knowledge").exists()


def _commits(history: History) -> Iterator[str]:
    from pygit2 import GitError
    from pygit2.enums import ObjectType

    objects = history.repository.odb
    try:
        object_ids = list(objects)
    except GitError as error:
        raise damaged(str(error)) from error
    for object_id in object_ids:
        with suppress(GitError, KeyError, OSError):
            if objects.read(object_id)[0] == ObjectType.COMMIT:
                yield str(object_id)


def _last_acknowledged(
    root: Path, history: History, branch: str, commits: list[str], cached: str | None
) -> str | None:
    """A commit that the log does not name was being prepared when its writer stopped."""
    lines = decode(disk.read_if_there(root / EVENT_LOG)).splitlines()
    logged = {line.split("\t")[1] for line in lines if "\t" in line}
    children: dict[str | None, list[str]] = {}
    for commit in commits:
        children.setdefault(history.parent(commit), []).append(commit)

    def is_start(commit: str) -> bool:
        is_of_space = history.trees.file(history.tree_of(commit), SETTINGS_FILE) is not None
        return is_of_space == (branch == "space")

    last, generation = None, list(filter(is_start, children.get(None, ())))
    while generation:
        for commit in generation:
            change = commit_message.parse(history.commit(commit)).revision.change
            if commit == cached or (change in logged and cached not in generation):
                last = commit
        generation = [child for commit in generation for child in children.get(commit, ())]
    return last
