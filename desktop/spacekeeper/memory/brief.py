"""The brief: what a job starts with, within a budget, naming whatever did not fit."""

import re
import shlex
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import NamedTuple

from spacekeeper.assets import RESOURCES
from spacekeeper.memory import table
from spacekeeper.memory.index_file import index_line
from spacekeeper.store.paths import MEMORY_INDEX
from spacekeeper.store.store import Store
from spacekeeper.text.front_matter import tidy
from spacekeeper.text.lines import counted, shorten

# Readers of transcripts know our own text by these tags, and never learn from it.
_OPENING, _CLOSING = "<spacekeeper>\n", "</spacekeeper>\n"
_OUR_TAG = re.compile(r"<(?=/?spacekeeper\b)", re.IGNORECASE)
_STANDING_FILES = ("SPACE.md", "CONTEXT.md", "charter.md")
_LEFT_OUT = "\n## Left out for lack of room\n\nOpen or search these when you need them.\n\n"
_INDEX = "\n## Memory index\n\n"
# Always kept back to say what is missing, and the share of the budget that may go on naming it.
_ROOM_FOR_SUMMARY = len(_LEFT_OUT) + 150
_MOST_FOR_NAMES = 0.2
_SHORTEST_LINE = 16


class LeftOut(NamedTuple):
    path: str
    title: str
    reason: str


@dataclass(frozen=True)
class Brief:
    text: str
    left_out: tuple[LeftOut, ...]
    budget: int
    given: tuple[str, ...]  # The paths that it carries, whole or as a line of the index.


class _Part(NamedTuple):
    path: str
    title: str
    text: str


def build(store: Store, folder: Path | None = None, *, longest: int = sys.maxsize) -> Brief:
    """`folder` is where the job finds the space's files, if it has a copy of them."""
    budget = min(store.settings.number("brief.budget"), longest)
    whole, omitted, room = _whole_parts(store, budget, folder or store.root)
    names = _fitting([f"- {part.path}\n" for part in omitted], room)
    room -= sum(map(len, names)) + len(_INDEX)
    if unnamed := len(omitted) - len(names):
        names.append(f"- {unnamed:,} more, which {MEMORY_INDEX} lists under Pinned\n")
    left_out = [
        LeftOut(part.path, part.title, f"Its {len(part.text):,} characters did not fit.")
        for part in omitted
    ]
    listed, unlisted = _index(store, room) if _gives_memory(store) else ({}, 0)
    if unlisted:
        more = counted(unlisted, "more memory", "more memories")
        names.append(f"- {more}, listed in {MEMORY_INDEX}\n")
        left_out.append(LeftOut(MEMORY_INDEX, more, "Their lines of the index did not fit."))
    sections = [part.text for part in whole]
    sections += [_INDEX, *listed.values()] if listed else []
    sections += [_LEFT_OUT, *names] if names else []
    given = (*(part.path for part in whole if part.path), *listed)
    return Brief("".join([_OPENING, *sections, _CLOSING]), tuple(left_out), budget, given)


def as_ours(text: str) -> str:
    """Further context for a job, in the tags that keep it from being learned from."""
    return f"{_OPENING}{_as_text(text)}\n{_CLOSING}"


def pin_warnings(store: Store, paths: Collection[str]) -> tuple[str, ...]:
    """A pin's promise is to be in every brief, so say at once when it cannot be kept."""
    budget = store.settings.number("brief.budget")
    _, omitted, _ = _whole_parts(store, budget, store.root)
    if not omitted:
        return ()
    ours = [part for part in omitted if part.path in paths] or omitted
    what = f"“{ours[0].title}” does" if len(ours) == 1 else f"{len(ours):,} pinned memories do"
    return (
        f"{what} not fit the brief's {budget:,} characters, so jobs are only told where to look.",
    )


def _whole_parts(store: Store, budget: int, folder: Path) -> tuple[list[_Part], list[_Part], int]:
    """The parts that fit, those that do not, and the room that is left."""
    usage = _usage(store, folder)
    parts = list(_parts(store))
    room = budget - len(_OPENING + usage + _CLOSING) - _ROOM_FOR_SUMMARY
    kept_back = 0
    if sum(len(part.text) for part in parts) > room:
        kept_back = min(sum(len(part.path) + 3 for part in parts), int(budget * _MOST_FOR_NAMES))
    whole, omitted = [_Part("", "", usage)], []
    for part in parts:
        if len(part.text) <= room - kept_back:
            whole.append(part)
            room -= len(part.text)
        else:
            omitted.append(part)
    return whole, omitted, room


def _parts(store: Store) -> Iterator[_Part]:
    for path in _STANDING_FILES:
        if text := tidy((store.read(path) or b"").decode("utf-8-sig", errors="replace")):
            yield _Part(path, path, _as_text(f"\n## {path}\n\n{text}\n"))
    if _gives_memory(store):
        clause = f"WHERE archived = 0 AND pinned = 1 {table.LIST_ORDER}"
        for memory in table.select(store.cache.db, clause):
            heading = f"{memory.name} ({memory.path})" if memory.name else memory.path
            yield _Part(memory.path, memory.title, _as_text(f"\n## {heading}\n\n{memory.text}\n"))


def _index(store: Store, room: int) -> tuple[dict[str, str], int]:
    """The latest memories' lines that fit, by path, and how many memories that leaves unlisted."""
    db, unpinned = store.cache.db, "WHERE archived = 0 AND pinned = 0"
    most = max(0, room // _SHORTEST_LINE)
    rows = table.select_rows(db, f"{unpinned} {table.LIST_ORDER} LIMIT ?", most)
    lines = _fitting([_as_text(index_line(row)) + "\n" for row in rows], room)
    (total,) = db.execute(f"SELECT count(*) FROM memories {unpinned}").fetchone()
    return dict(zip((row.path for row in rows), lines, strict=False)), total - len(lines)


def _fitting(lines: list[str], room: int) -> list[str]:
    for number, line in enumerate(lines):
        room -= len(line)
        if room < 0:
            return lines[:number]
    return lines


def _usage(store: Store, folder: Path) -> str:
    names = ["brief.md", *(["brief-memory.md"] if _gives_memory(store) else [])]
    template = "".join((RESOURCES / "prompts" / name).read_text("utf-8") for name in names)
    name = shorten(store.settings.text("name") or store.root.name, 60)
    return _as_text(Template(template).substitute(name=name, folder=shlex.quote(str(folder))))


def _gives_memory(store: Store) -> bool:
    return store.settings.switch("memory.give_to_jobs")


def _as_text(text: str) -> str:
    return _OUR_TAG.sub("&lt;", text)
