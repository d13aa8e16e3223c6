"""Outside edits that would take much out of a space. They wait for a person, unrecorded."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import counted
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.change import Change, Edit, Problem
from spacekeeper.store.core.kinds import SKILL_FILE, Outside, kind_of, skill_of
from spacekeeper.store.core.storage import Storage

VANISHED = "vanished"
WAITS = "Another program deleted or emptied it. That waits for a person, who can put it back."
_MANY, _A_FEW, _LARGE_SHARE = 10, 3, 1 / 3
_SECONDS_BETWEEN_STEPS = 120
_RECENT = "recent losses"
# With how many entries losing them all is more than tidying up.
_LISTS = {"roster.md": 1, "tasks.md": _A_FEW}
_ENTRY = re.compile(rb"^[ \t]*(?:[-*+]|\d+[.)])[ \t]+\S", re.MULTILINE)
_BLANK = b" \t\r\n\0\xef\xbb\xbf"
# Each folder in these is one thing, however many files it has.
_THING = re.compile(r"(?:skills|threads)/[^/]+(?=/)|.*", re.DOTALL)


class _Recorded(NamedTuple):
    """A loss that was too small to wait, and may yet prove to be the start of a large one."""

    time: float
    path: str
    before: str
    was_executable: bool
    after: str | None


def is_loss(store: Storage, edit: Edit) -> bool:
    """Whether it deletes a record, or leaves it with nothing in it."""
    if edit.base is None or kind_of(edit.path).outside is not Outside.RECORD:
        return False
    if edit.content is None:
        return True
    if not edit.content.strip(_BLANK):
        return bool(store.history.content(edit.base).strip(_BLANK))
    if edit.path in _LISTS and not _entries(edit.content):
        return _entries(store.history.content(edit.base)) >= _LISTS[edit.path]
    return False


def held_back(store: Storage, losses: Sequence[Edit], examined: Collection[str]) -> list[str]:
    """The paths that are to wait; none if these losses are an ordinary edit.

    The first steps of the same loss, which were recorded, are taken back so as to wait too.
    """
    if not losses:
        return []
    paths = [edit.path for edit in losses]
    recent = [step for step in _recent(store) if step.path not in examined]
    still_held = set(held_paths(store)) - (set(examined) - set(paths))
    if not (still_held or _is_much(store, paths, [step.path for step in recent])):
        _note(store, [*recent, *(_step(store, edit) for edit in losses)])
        return []
    if recent:
        edits = tuple(
            Edit(step.path, store.history.content(step.before), step.after, step.was_executable)
            for step in recent
        )
        reason = f"Held back the loss of {counted(len(edits), 'file')}, as more followed"
        store.lander.land(Change(SUPERVISOR, "outside.hold", reason, edits), already_on_disk=True)
    _note(store, [])
    return [*paths, *(step.path for step in recent)]


def held_paths(store: Storage) -> list[str]:
    query = "SELECT path FROM problems WHERE code = ? ORDER BY path"
    return [path for (path,) in store.cache.db.execute(query, (VANISHED,))]


def as_one(problems: Sequence[Problem]) -> list[Problem]:
    """The same problems, with one in place of those of all the files that wait."""
    others = [problem for problem in problems if problem.code != VANISHED]
    if not (paths := sorted(problem.path for problem in problems if problem.code == VANISHED)):
        return others
    named = ", ".join(paths[:_A_FEW])
    named += f" and {len(paths) - _A_FEW:,} more" if len(paths) > _A_FEW else ""
    message = (
        f"Another program deleted or emptied {counted(len(paths), 'file')}: {named}. That waits "
        "for a person to confirm it or put it back. Until then it is not recorded or synced, and "
        "jobs get the last good version."
    )
    tops = sorted({path.partition("/")[0] for path in paths})
    # The id names just these files, so that nobody confirms more than they were shown.
    digest = hashlib.sha256("\n".join(paths).encode()).hexdigest()[:8]
    return [Problem(VANISHED, ", ".join(tops), message, digest), *others]


def _is_much(store: Storage, paths: Sequence[str], recorded: Sequence[str]) -> bool:
    """The `recorded` ones are no longer among the space's files, and count all the same."""
    root, cache, lost = store.root, store.cache, [*paths, *recorded]
    things = {_THING.findall(path)[0] for path in lost}
    tops = {path.partition("/")[0] for path in paths if "/" in path}
    if len(things) >= _MANY or _LISTS.keys() & paths:
        return True
    # A folder that is gone may only be unmounted, or on its way somewhere.
    homeless = sum(not os.path.isdir((root / thing).parent) for thing in things)
    if homeless >= _A_FEW or not all(os.path.isdir(root / top) for top in tops):
        return True
    if (skills := _skills_among(lost)) > 1:
        had = _skills_among({*lost, *(file.path for file in cache.files("skills"))})
        if skills >= _LARGE_SHARE * had:
            return True
    kinds, gone = Counter(map(_kind, things)), Counter(map(_kind, recorded))
    if any(n >= max(_A_FEW, _LARGE_SHARE * (cache.count(k) + gone[k])) for k, n in kinds.items()):
        return True
    (files,) = cache.db.execute("SELECT sum(files) FROM totals WHERE top != 'runs'").fetchone()
    return len(things) > _A_FEW and len(lost) >= _LARGE_SHARE * (files + len(recorded))


def _kind(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _skills_among(paths: Iterable[str]) -> int:
    return sum(path == f"skills/{skill_of(path)}/{SKILL_FILE}" for path in paths)


def _entries(content: bytes) -> int:
    return len(_ENTRY.findall(content.replace(b"\0", b"")))  # UTF-16 has the same signs.


def _step(store: Storage, edit: Edit) -> _Recorded:
    file = store.cache.file(edit.path)
    assert file
    return _Recorded(clock.now().timestamp(), edit.path, file.hash, file.executable, edit.hash)


def _recent(store: Storage) -> list[_Recorded]:
    """Those of a run of steps that may still be going on, unless they have been undone."""
    steps = [_Recorded(*row) for row in json.loads(store.cache.note(_RECENT) or "[]")]
    if not steps or abs(clock.now().timestamp() - steps[-1].time) > _SECONDS_BETWEEN_STEPS:
        return []
    files = ((step, store.cache.file(step.path)) for step in steps)
    return [step for step, file in files if (file and file.hash) == step.after]


def _note(store: Storage, steps: Sequence[_Recorded]) -> None:
    store.cache.set_note(_RECENT, json.dumps(steps))
