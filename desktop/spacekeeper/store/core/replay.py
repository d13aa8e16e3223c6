"""Carrying a change made against old files over to today's. Undo and proposals both do it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE, kind_of, skill_of
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.store import Store


class ReplayedFile(NamedTuple):
    """One file, which was `base` at `source` and is wanted as `content` at `target`."""

    source: str
    base: str | None
    target: str
    content: bytes | None
    executable: bool | None  # None leaves the run bit as it is.


@dataclass(frozen=True)
class FileChange:
    """What a step would do today. In a conflict, `after` has the step's side of it."""

    source: str
    path: str
    before: bytes | None
    after: bytes | None
    executable: bool
    conflict: bool
    is_stale: bool  # The file has changed since the step was made.
    was_executable: bool = False

    def make(self, draft: Draft) -> None:
        if self.after is not None and self.before is not None:
            draft.move(self.source, self.path)
        draft.write(self.path, self.after, executable=self.executable)


def replay(store: Store, draft: Draft, step: ReplayedFile, since: Revision) -> FileChange:
    source = store.timeline.path_today(step.source, since) if step.base else step.source
    target = source if step.target == step.source else step.target
    if kind_of(target).is_memory and (target != source or not step.base):
        # A memory's file name is no part of it, so another memory in its place is no conflict.
        target = draft.free_path(target)
        source = source if step.base else target
    base = store.history.content(step.base) if step.base else None
    current = draft.read(source)
    after, conflict = merge_contents(target, base, current, step.content)
    if after is None and step.content is not None:  # The file to move or to mark has gone.
        after, conflict = step.content, True
    conflict |= target != source and draft.read(target) is not None
    was = draft.is_executable(source)
    executable = was if step.executable is None else step.executable
    return FileChange(source, target, current, after, executable, conflict, current != base, was)


def following_renames(
    store: Store, steps: Sequence[ReplayedFile], since: Revision
) -> list[ReplayedFile]:
    """A file that is new to a skill goes where that skill is today."""
    born = {step.target for step in steps if step.base is None}

    @cache
    def name_today(name: str) -> str:
        main = f"skills/{name}/{SKILL_FILE}"
        return name if main in born else skill_of(store.timeline.path_today(main, since)) or name

    followed = []
    for step in steps:
        name = skill_of(step.target)
        is_new_path = step.base is None or step.source != step.target
        if name and is_new_path and name == skill_of(step.source):
            target = f"skills/{name_today(name)}/{step.target.split('/', 2)[2]}"
            step = step._replace(source=step.source if step.base else target, target=target)
        followed.append(step)
    return followed
