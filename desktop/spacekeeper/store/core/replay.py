"""Carrying a change made against old files over to today's. Undo and proposals both do it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.line_merge import Kind, merge_entries, take_wanted
from spacekeeper.base.text.merge import Merged, merge_markdown, merge_text
from spacekeeper.base.text.task_merge import merge_tasks
from spacekeeper.store.core import skill_switches
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.rules import SKILL_FILE, rule_for, skill_of
from spacekeeper.store.core.store import Store

_merge_lines = partial(merge_entries, Kind(str.strip, take_wanted))
# Everyone adds to these in the same place, which is no conflict.
_LISTS: dict[str, Callable[[str, str, str], Merged]] = {
    "tasks.md": merge_tasks,
    "knowledge/events.md": _merge_lines,
    "knowledge/context.md": _merge_lines,
}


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
    if rule_for(target).is_memory and (target != source or not step.base):
        # A memory's file name is no part of it, so another memory in its place is no conflict.
        target = draft.free_path(target)
        source = source if step.base else target
    base = store.history.content(step.base) if step.base else None
    current = draft.read(source)
    after, conflict = merge_contents(target, base, current, step.content)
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


def merge_contents(
    path: str, base: bytes | None, current: bytes | None, wanted: bytes | None
) -> tuple[bytes | None, bool]:
    if current in (base, wanted):
        return wanted, False
    if base == wanted and current is not None:
        return current, False
    if path == skill_switches.PATH:
        return skill_switches.merged(base, current, wanted)
    if path in _LISTS:
        base, current, wanted = (side or b"" for side in (base, current, wanted))
    if base is None or current is None or wanted is None or b"\0" in base + current + wanted:
        return wanted, True
    merge = _LISTS.get(path) or (merge_markdown if path.lower().endswith(".md") else merge_text)
    merged = merge(decode_exactly(base), decode_exactly(current), decode_exactly(wanted))
    return encode_exactly(merged.text), merged.conflict
