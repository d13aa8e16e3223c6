"""Turning two versions of a file into what the diff view shows. Call it off the window's thread."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.diff import hunks
from spacekeeper.base.text.front_matter import Document
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.settings import KEYS, Settings
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.review.table import is_description
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.wording import file_size

_TRACKING_KEYS = ("id", "source", "imported", "failure")
_LARGEST_COMPARED = 2 * 1024 * 1024
_OF_A_PROPOSAL = re.compile(r"proposals/[^/]+/(?P<part>files|base|evidence)/(?P<path>.+)")
_PARTS_OF_A_PROPOSAL = {
    "files": "Proposed for {}",
    "base": "{}, as it was when proposed",
    "evidence": "More evidence for a proposal",
}
_MOST_FILES = 200
Changed = TypeVar("Changed")


def first_diffs(changed: Sequence[Changed], diff: Callable[[Changed], FileDiff]) -> list[FileDiff]:
    diffs = [diff(file) for file in changed[:_MOST_FILES]]
    if more := len(changed) - len(diffs):
        diffs.append(FileDiff("", message=f"{more:,} more files are not shown."))
    return diffs or [FileDiff("", message="No file in history changed.")]


def change_diffs(changes: Sequence[FileChange]) -> list[FileDiff]:
    return first_diffs(changes, _change_diff)


def _change_diff(change: FileChange) -> FileDiff:
    diff = file_diff(change.path, change.before, change.after)
    if change.after is None or change.executable == change.was_executable:
        return diff
    runs = "It may be run." if change.executable else "It may no longer be run."
    return diff._replace(message=f"{diff.message} {runs}".strip())


def file_diff(path: str, before: bytes | None, after: bytes | None) -> FileDiff:
    old, new = before or b"", after or b""
    deed = "Added" if before is None else "Deleted" if after is None else "Changed"
    if before == after:
        return FileDiff(path, message="The text is the same.")
    if max(len(old), len(new)) > _LARGEST_COMPARED or b"\0" in old + new or old == new:
        size = file_size(len(old if after is None else new))
        return FileDiff(path, message=f"{deed}: a file of {size}, which is not shown.")
    return FileDiff(path, hunks(old.decode(errors="replace"), new.decode(errors="replace")))


def plain_diff(path: str, before: bytes | None, after: bytes | None) -> FileDiff:
    """Of any file of a space, in a person's terms where its kind is one of ours."""
    if path == SETTINGS_FILE:
        with suppress(SpaceError):
            return file_diff(path, *(side and _settings_as_said(side) for side in (before, after)))
    if is_description(path):
        proposals = (side and Proposal.parse(path, side) for side in (before, after))
        said = [f"{p.headline}: {p.title}\n".encode() if p else None for p in proposals]
        return file_diff(path, *said)._replace(path="The Inbox")
    is_memory = path.startswith("memory/") or "/files/memory/" in path
    inside = _OF_A_PROPOSAL.match(path)
    if inside and inside["part"] == "evidence":
        before, after = (side and _evidence_as_said(side) for side in (before, after))
    diff = (memory_diff if is_memory else file_diff)(path, before, after)
    if inside:
        return diff._replace(path=_PARTS_OF_A_PROPOSAL[inside["part"]].format(inside["path"]))
    return diff


def _evidence_as_said(content: bytes) -> bytes:
    found = Document.parse(decode(content))
    worked = found.get("worked")
    return (f"Failed: {found.text}\nWorked: {worked}\n" if worked else f"{found.text}\n").encode()


def _settings_as_said(content: bytes) -> bytes:
    words = {True: "on", False: "off"}
    values = Settings.parse(content).values.items()
    said = ((KEYS[key].meaning, words[v] if isinstance(v, bool) else v) for key, v in values)
    return "".join(f"{name}: {value}\n" for name, value in said if value != "").encode()


def memory_diff(path: str, before: bytes | None, after: bytes | None, *unsaid: str) -> FileDiff:
    """Without the keys that only keep track of a memory, nor a type that does not change."""
    sides = [Document.parse(decode(side)) for side in (before, after) if side is not None]
    is_retyped = len({side.get("type") or "fact" for side in sides}) > 1
    hidden = _TRACKING_KEYS if is_retyped else (*_TRACKING_KEYS, "type")
    texts = (_without(side, (*hidden, *unsaid)) for side in sides)
    return file_diff(path, *(None if side is None else next(texts) for side in (before, after)))


def _without(document: Document, keys: tuple[str, ...]) -> bytes:
    for key in keys:
        document = document.without(key)
    has_keys = any(entry.source.strip() for entry in document.entries)
    return (str(document) if has_keys or document.title_on_top else document.body).encode()
