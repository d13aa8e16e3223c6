"""Carrying a change made against old files over to today's. Undo and proposals both do it."""

from dataclasses import dataclass
from typing import NamedTuple

from spacekeeper.store.change import Revision
from spacekeeper.store.draft import Draft
from spacekeeper.store.rules import rule_for
from spacekeeper.store.secrets.gate import as_text
from spacekeeper.store.store import Store
from spacekeeper.text.merge import merge_markdown, merge_text


class Step(NamedTuple):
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

    def make(self, draft: Draft) -> None:
        if self.after is not None and self.before is not None:
            draft.move(self.source, self.path)
        draft.write(self.path, self.after, executable=self.executable)


def replay(store: Store, draft: Draft, step: Step, since: Revision) -> FileChange:
    source = store.timeline.path_today(step.source, since) if step.base else step.source
    target = source if step.target == step.source else step.target
    if rule_for(target).is_memory and (target != source or not step.base):
        # A memory's file name is no part of it, so another memory in its place is no conflict.
        target = draft.free_path(target)
        source = source if step.base else target
    base = store.history.content(step.base) if step.base else None
    current = draft.read(source)
    after, conflict = _merge(target, base, current, step.content)
    conflict |= target != source and draft.read(target) is not None
    executable = draft.is_executable(source) if step.executable is None else step.executable
    return FileChange(source, target, current, after, executable, conflict, current != base)


def _merge(
    path: str, base: bytes | None, current: bytes | None, wanted: bytes | None
) -> tuple[bytes | None, bool]:
    if current in (base, wanted):
        return wanted, False
    if base == wanted and current is not None:
        return current, False
    if base is None or current is None or wanted is None or b"\0" in base + current + wanted:
        return wanted, True
    merge = merge_markdown if path.lower().endswith(".md") else merge_text
    merged = merge(as_text(base), as_text(current), as_text(wanted))
    return merged.text.encode(errors="surrogateescape"), merged.conflict
