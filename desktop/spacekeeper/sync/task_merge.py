"""Merging `tasks.md`: by a task's id, and field by field within its line."""

import re
import zlib

from spacekeeper.sync.line_merge import Kind, entries_of, merge_entries
from spacekeeper.text.merge import Merged

_ID = re.compile(r"[-*+] +\[.\] +`([^`\n]+)`")
_TASK = re.compile(
    r"(?P<box>[-*+] +\[.\]) +(?P<id>`[^`\n]+`) *(?P<text>[^\n]*?)"
    r"(?: +\((?P<fields>[a-z]+(?:: |(?= \d))(?:[^()\n]|\([^()\n]*\))*)\))?[ \t]*(?P<notes>\n.*|)",
    re.DOTALL,
)
# Together these say how a task ended, so they are never taken from different sides.
_STATE = ("box", "state", "done", "cancelled")
_LONGEST_LINE = 10_000


def merge_tasks(base: str, current: str, wanted: str) -> Merged:
    return merge_entries(_TASKS, base, current, _with_own_ids(base, current, wanted))


def _identity(text: str) -> str:
    return found[1] if (found := _ID.match(text)) else text.strip()


def _parts(line: str | None) -> dict[str, str]:
    found = _TASK.fullmatch(line) if line and len(line) <= _LONGEST_LINE else None
    if not found:
        return {}
    fields = filter(None, map(str.strip, (found["fields"] or "").split(";")))
    named = {re.split("[: ]", field, maxsplit=1)[0].lower(): field for field in fields}
    fixed = {f"<{name}>": found[name] for name in ("id", "text", "notes")}
    return named | fixed | {"box": found["box"]}


def _join(base: str | None, current: str, wanted: str) -> Merged:
    old, now, new = map(_parts, (base, current, wanted))
    if not (now and new):
        return Merged(wanted, conflict=True)
    parts, conflict = dict(now), False
    for group in (_STATE, *([name] for name in {**old, **new} if name not in _STATE)):
        was, ours, theirs = ([side.get(name) for name in group] for side in (old, now, new))
        if theirs != was:
            # Finishing a task on different days is no disagreement.
            conflict |= ours[:2] not in (was[:2], theirs[:2])
            parts |= {name: new.get(name, "") for name in group}
    box, task_id, text, notes = (parts.pop(name) for name in ("box", "<id>", "<text>", "<notes>"))
    fields = "; ".join(parts[name] for name in sorted(parts, key="done".__eq__) if parts[name])
    return Merged(f"{box} {task_id} {text}{f' ({fields})' if fields else ''}{notes}", conflict)


def _with_own_ids(base: str, current: str, wanted: str) -> str:
    """Ids that count up, as those of OpenRoutines do, can be given to two different tasks."""
    old, now, new = (entries_of(text, _TASKS) for text in (base, current, wanted))
    for key in (now.keys() & new.keys()) - old.keys():
        ours, theirs = _parts(now[key].text), _parts(new[key].text)
        if ours and theirs and ours["<text>"] != theirs["<text>"]:
            task_id, line = theirs["<id>"], new[key].text.partition("\n")[0]
            number = zlib.crc32(theirs["<text>"].encode(errors="replace")) % 100_000
            wanted = wanted.replace(line, line.replace(task_id, f"{task_id[:-1]}{number:05}`", 1))
    return wanted


_TASKS = Kind(_identity, _join, deletion_wins=False)
