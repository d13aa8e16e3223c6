"""Merging `tasks.md`: by a task's id, and field by field within its line."""

import zlib

from spacekeeper.base.text import task_line
from spacekeeper.base.text.codec import encode
from spacekeeper.base.text.line_merge import Kind, entries_of, merge_entries
from spacekeeper.base.text.merge import Merged
from spacekeeper.base.text.task_line import TaskLine

# Together these say how a task ended, so they are never taken from different sides.
_STATE = ("<mark>", "state", "done", "cancelled")
# Who handed it on, and when. Two who give it to the same person agree.
_NOTED = ("by", "since")
_FIXED = ("<bullet>", "<mark>", "<id>", "<text>")


def merge_tasks(base: str, current: str, wanted: str) -> Merged:
    return merge_entries(_TASKS, base, current, _with_own_ids(base, current, wanted))


def _identity(entry: str) -> str:
    return _parts(entry).get("<id>") or entry.strip()


def _parts(entry: str | None) -> dict[str, str]:
    first, gap, notes = (entry or "").partition("\n")
    if not (line := task_line.parse(first)):
        return {}
    fixed = dict(zip(_FIXED, line[:4], strict=True))
    return {**line.fields, **fixed, "<remark>": line.remark, "<notes>": gap + notes}


def _join(base: str | None, current: str, wanted: str) -> Merged:
    old, now, new = map(_parts, (base, current, wanted))
    if not (now and new):
        return Merged(wanted, conflict=True)
    parts, conflict = dict(now), False
    for group in (_STATE, *([name] for name in {**old, **new} if name not in _STATE)):
        was, ours, theirs = ([side.get(name) for name in group] for side in (old, now, new))
        if theirs != was:
            # Finishing a task on different days is no disagreement.
            conflict |= ours[:2] not in (was[:2], theirs[:2]) and group[0] not in _NOTED
            parts |= {name: new.get(name, "") for name in group}
    bullet, mark, task_id, text = (parts.pop(name) for name in _FIXED)
    remark, notes = parts.pop("<remark>"), parts.pop("<notes>")
    return Merged(f"{TaskLine(bullet, mark, task_id, text, parts, remark)}{notes}", conflict)


def _with_own_ids(base: str, current: str, wanted: str) -> str:
    """Ids that count up, as those of OpenRoutines do, can be given to two different tasks."""
    old, now, new = (entries_of(text, _TASKS) for text in (base, current, wanted))
    for key in (now.keys() & new.keys()) - old.keys():
        ours, theirs = _parts(now[key].text), _parts(new[key].text)
        if ours and theirs and ours["<text>"] != theirs["<text>"]:
            task_id, line = theirs["<id>"], new[key].text.partition("\n")[0]
            number = zlib.crc32(encode(theirs["<text>"])) % 100_000
            wanted = wanted.replace(line, line.replace(task_id, f"{task_id}{number:05}", 1))
    return wanted


_TASKS = Kind(_identity, _join, deletion_wins=False)
