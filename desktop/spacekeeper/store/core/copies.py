"""Telling the copy that a cloud service makes, when two machines change one file, by its name."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.store.core.kinds import MEGABYTE
from spacekeeper.store.core.paths import EVENT_LOG

CONFLICT_COPY = "conflict_copy"

# Dropbox, Nextcloud and others say "conflict" in the account's language.
_CONFLICT = (
    "[ck]onfli[ck]?t|modstridende|motstridende|ristiriit|bercanggah|berkonflik|çakış"
    "|конфл[иі]кт|競合|冲突|衝突|충돌|ขัดแย้ง"
)
_COPY = r"c[oó]p[iy]|kopi|\d{4}-?\d\d-?\d\d"
# It may have brackets of its own: a machine's name, or Dropbox's number for a second copy.
_INSIDE = r"(?:[^()\[\]]|\([^()]*\))*"
_SURE_MARKS = (
    rf" ?[(\[](?={_INSIDE}(?:{_CONFLICT}))(?={_INSIDE}(?:{_COPY})){_INSIDE}[)\]](?: ?\(\d+\))?",
    # pCloud and Google Drive; Dropbox's other clashes; Seafile.
    r" ?[(\[](?:conflict(?:ed)?|(?:case|selective sync|unicode encoding) conflict)(?: \d+)?[)\]]",
    r" \(case clash from [-\d ]+\)",  # Nextcloud.
    rf" \(SFConflict {_INSIDE}\)",
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w{7})?",  # Syncthing.
    r"_conflict-\d{8}-\d{6}",  # ownCloud.
    r"_[^_]+_\w{3}-\d\d-\d{6}-\d{4}_\w*Conflict(?:_\d+)?",  # Synology Drive.
    r"\.conflict\d*",  # Resilio and rclone.
    # OneDrive adds the machine's name, and these are the names that machines come with.
    r"-(?:DESKTOP|LAPTOP)-(?-i:[A-Z0-9]{7,8})(?:-\d+)?",
    r"-(?-i:(?:[A-Z][^-]*[- ])?(?:MacBook|iMac|Mac[- ]mini)(?:[- ](?:Pro|Air))?)"
    r"(?: \(\d+\))?(?:-\d+)?",
    r"-.+-safeBackup-\d{4}",  # OneDrive's client for Linux.
    r" ?\(1\)",  # Google Drive.
)
# People name files so too: iCloud's " 2", a later "(2)", Box's address, any other machine's name.
_LIKELY_MARKS = (
    r" [2-9]",
    r" ?\(\d\d?\)",
    r" \([^()@ ]+@[^() ]+\)",
    r"-[A-Z][\w '’-]{2,}",
    r"-[a-z][a-z0-9-]*-(?:pc|laptop|desktop|mac|macbook)|-(?:pc|laptop|desktop|mac|macbook)",
)
_ENDING = r"(?=(?:\.[^.]*)?$)"
_SURE = f"(?i)(?<=.)(?=((?:{'|'.join(_SURE_MARKS)}){_ENDING}))"
_LIKELY = f"(?<=.)(?=((?:{'|'.join(_LIKELY_MARKS)}){_ENDING}))"
# Every command looks at the names at the top, and compiling the others takes long.
_MAY_HAVE_A_MARK = re.compile(r"[-_ (\[]|\.[cC]")
# A space has one of each, so no namesake is a record of its own.
_ONE_OF_A_KIND = (
    r"[^/]+|skills/skills\.toml|memory/MEMORY\.md|decisions/[^/]+|knowledge/(?:events|context)\.md"
    r"|skills/[^/]+/SKILL\.md|threads/[^/]+/(?:THREAD|TASKS)\.md"
)
_MOSTLY, _NEARLY_ALL, _FEWEST_WORDS = 0.75, 0.9, 3


def original_of(root: Path, path: str) -> str | None:
    """The file that this one is a conflict copy of, if it is one."""
    for original, is_sure in _candidates(path):
        if os.path.isfile(root / original) and (
            is_sure or _is_same_record(root / original, root / path)
        ):
            return original
    return None


def has_mark(path: str) -> bool:
    return any(_candidates(path))


def is_named_after(name: str, tops: tuple[str, ...]) -> bool:
    """Whether a name at the top of a space could be that of a copy of one of `tops`."""
    return any(original in (*tops, EVENT_LOG) for original, _ in _candidates(name))


def _candidates(path: str) -> Iterator[tuple[str, bool]]:
    """The path without each mark that its file's or a folder's name has, and if that is sure."""
    parts = path.split("/")
    for place, name in enumerate(parts):
        for marks in (_SURE, _LIKELY) if _MAY_HAVE_A_MARK.search(name) else ():
            for mark in re.finditer(marks, name):
                plain = name[: mark.start(1)] + name[mark.end(1) :]
                original = "/".join([*parts[:place], plain, *parts[place + 1 :]])
                # A word, as in `tasks-Archive.md`, is a person's doing more often than not.
                is_bare = place == len(parts) - 1 and mark[1] == mark[1].upper()
                is_namesake = is_bare and re.fullmatch(_ONE_OF_A_KIND, original)
                yield original, marks is _SURE or bool(is_namesake)


def _is_same_record(original: Path, copy: Path) -> bool:
    """By their ids, or by their words: `chapter 2.md` is no version of `chapter.md`."""
    try:
        one, other = (Document.parse(_start_of(file)) for file in (original, copy))
    except OSError:
        return False
    if one.get("id") and other.get("id"):
        return one.get("id") == other.get("id")
    old, new = (Counter(document.body.split()) for document in (one, other))
    shared = (old & new).total()
    is_mostly_same = shared >= _MOSTLY * max(old.total(), new.total())
    return shared >= _FEWEST_WORDS and (is_mostly_same or shared >= _NEARLY_ALL * old.total())


def _start_of(file: Path) -> str:
    if not file.is_file():
        raise FileNotFoundError(file)
    with file.open("rb") as reader:
        return decode(reader.read(MEGABYTE))
