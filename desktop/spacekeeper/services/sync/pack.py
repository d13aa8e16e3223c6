"""All that a history's branches reach, and nothing else, as one of git's packs."""

from pathlib import Path

import pygit2

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.history import History


def write_pack(history: History, heads: dict[str, str], folder: Path) -> list[Path]:
    """Into an empty folder. Answers with the pack and then its index."""
    builder = pygit2.PackBuilder(history.repository)
    try:
        for head in heads.values():
            for commit in history.repository.walk(head):
                builder.add_recur(commit.id)
        builder.write(folder)
    except (pygit2.GitError, KeyError) as error:
        raise SpaceError("history_damaged", f"History could not be read whole: {error}") from error
    return [*folder.glob("*.pack"), *folder.glob("*.idx")]
