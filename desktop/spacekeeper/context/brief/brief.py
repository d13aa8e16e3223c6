"""The brief: what a job starts with, within a budget, naming whatever did not fit."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import NamedTuple

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.context.brief import selection
from spacekeeper.context.brief.parts import PARTS, Piece, may_be_whole, memory_holders
from spacekeeper.records.memory.table import index_line, pinned_paths
from spacekeeper.records.shares.shelf import record_for
from spacekeeper.store.core import roots
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.paths import MEMORY_INDEX
from spacekeeper.store.core.store import Store

USAGE, INDEX, NAMES = "How to use the space", "Memory index", "Naming what was left out"
# Readers of transcripts know our own text by these tags, and never learn from it.
_OPENING, _CLOSING = "<spacekeeper>\n", "</spacekeeper>\n"
_OUR_TAG = re.compile(r"<(?=/?spacekeeper\b)", re.IGNORECASE)
_LEFT_OUT = "\n## Left out for lack of room\n\nOpen or search these when you need them.\n\n"
_INDEX = "\n## Memory index\n\n"
# Always kept back to say what is missing, and the share of the budget that may go on naming it.
_ROOM_FOR_SUMMARY, _ROOM_FOR_A_ROOT = len(_LEFT_OUT) + 150, 60
_MOST_FOR_NAMES = 0.2
_SHORTEST_LINE = 16


class LeftOut(NamedTuple):
    path: str
    title: str
    reason: str
    part: str = ""


class PartSize(NamedTuple):
    name: str
    characters: int


@dataclass(frozen=True)
class Brief:
    text: str
    left_out: tuple[LeftOut, ...]
    budget: int
    given: tuple[str, ...]  # The paths that it carries, whole or as a line of the index.
    parts: tuple[PartSize, ...]  # In order. Together they are the text's length.


_Placed = list[tuple[str, Piece]]  # Each with the name of its part.


def build(
    store: Store, folder: Path | None = None, *, longest: int = sys.maxsize, request: str = ""
) -> Brief:
    """`folder` is the space's place in a rendered folder, if the job has one."""
    budget = min(store.settings.number("brief.budget"), longest)
    whole, omitted, room = _whole_pieces(store, budget, folder)
    names = _fitting([_as_text(f"- {p.path or p.title}\n") for _, p in omitted], room)
    room -= sum(map(len, names)) + len(_INDEX)
    if unnamed := len(omitted) - len(names):
        names.append(f"- {unnamed:,} more, which {MEMORY_INDEX} lists under Pinned\n")
    left_out = [
        LeftOut(piece.path, piece.title, f"Its {len(piece.text):,} characters did not fit.", part)
        for part, piece in omitted
    ]
    listed, unlisted = _index(store, room, request)
    for path, count in unlisted.items():
        more = counted(count, "more memory", "more memories")
        names.append(f"- {more}, listed in {path}\n")
        left_out.append(LeftOut(path, more, "Their lines of the index did not fit.", INDEX))
    for name, error in store.roots.withheld().items():
        names.append(f"- {name}/, which could not be read\n")
        left_out.append(LeftOut(f"{name}/", f"The {name} root", error.message))
    sections = [(part, piece.text) for part, piece in whole]
    sections += [(INDEX, _INDEX + "".join(listed.values()))] if listed else []
    sections += [(NAMES, _LEFT_OUT + "".join(names))] if names else []
    sizes = Counter({USAGE: len(_OPENING + _CLOSING)})
    for part, text in sections:
        sizes[part] += len(text)
    return Brief(
        _OPENING + "".join(text for _, text in sections) + _CLOSING,
        tuple(left_out),
        budget,
        (*(piece.path for _, piece in whole if piece.path), *listed),
        tuple(map(PartSize._make, sizes.items())),
    )


def as_ours(text: str) -> str:
    """Further context for a job, in the tags that keep it from being learned from."""
    return f"{_OPENING}{_as_text(text)}\n{_CLOSING}"


def pin_warnings(store: Store, change: Change) -> tuple[str, ...]:
    """A pin's promise is to be in every brief, so say at once when it cannot be kept."""
    paths = {edit.path for edit in change.edits if edit.content is not None}
    has_memories = any(path.startswith("memory/") for path in paths)
    pins_a_memory = has_memories and not paths.isdisjoint(pinned_paths(store.cache.db))
    if not pins_a_memory and not any(map(may_be_whole, paths)):
        return ()
    if space := store.roots.reached_from:
        store, paths = space, {f"{store.root_name}/{path}" for path in paths}
    budget = store.settings.number("brief.budget")
    omitted = [piece for _, piece in _whole_pieces(store, budget, None)[1]]
    ours = [piece for piece in omitted if paths & {piece.path, record_for(piece.path)}]
    if pins_a_memory and not ours:
        ours = omitted  # It may have taken their room.
    if not ours:
        return ()
    what = f"“{ours[0].title}” does" if len(ours) == 1 else f"{len(ours):,} pinned memories do"
    return (
        f"{what} not fit the brief's {budget:,} characters, so jobs are only told where to look.",
    )


def _whole_pieces(store: Store, budget: int, folder: Path | None) -> tuple[_Placed, _Placed, int]:
    """The pieces that fit, those that do not, and the room that is left."""
    pieces = list(_pieces(store))
    names = {piece.path.partition("/")[0] for _, piece in pieces} & set(roots.STANDING_FILES)
    for prefix, holder in memory_holders(store).items():
        names |= {prefix[:-1]} if prefix and holder.cache.count("memory", most=1) else set()
    usage = _usage(store, folder, has_roots=bool(names))
    room = budget - len(_OPENING + usage + _CLOSING) - _ROOM_FOR_SUMMARY
    room -= _ROOM_FOR_A_ROOT * len({*names, *store.roots.withheld()})
    kept_back = 0
    if sum(len(piece.text) for _, piece in pieces) > room:
        for_names = sum(len(piece.path or piece.title) + 3 for _, piece in pieces)
        kept_back = min(for_names, int(budget * _MOST_FOR_NAMES))
    whole, omitted = [(USAGE, Piece("", "", usage))], []
    for part, piece in pieces:
        if len(piece.text) <= room - kept_back:
            whole.append((part, piece))
            room -= len(piece.text)
        else:
            omitted.append((part, piece))
    return whole, omitted, room


def _pieces(store: Store) -> Iterator[tuple[str, Piece]]:
    for part, provide in PARTS:
        for piece in provide(store):
            if roots.split(piece.path)[0]:
                # A root may hold what this space has named as a secret.
                piece = Piece(*map(store.own_secrets.mask, piece))
            yield part, piece._replace(text=_as_text(piece.text))


def _index(store: Store, room: int, request: str) -> tuple[dict[str, str], dict[str, int]]:
    """The weightiest memories' lines that fit, by path, and how many more each index file lists."""
    rows, unlisted, most = [], Counter[str](), max(0, room // _SHORTEST_LINE)
    for prefix, holder in memory_holders(store).items():
        for weight, row in selection.weighed(holder, request, most):
            rows.append(((weight, row.updated), prefix, row._replace(path=prefix + row.path)))
        count = f"SELECT count(*) FROM memories WHERE {selection.UNPINNED}"
        (unlisted[prefix + MEMORY_INDEX],) = holder.cache.db.execute(count).fetchone()
    listed = {}
    for _, prefix, row in sorted(rows, key=lambda entry: entry[0], reverse=True):
        if prefix:
            title, summary, path = map(store.own_secrets.mask, (row.title, row.summary, row.path))
            row = row._replace(title=title, summary=summary, path=path)
        line = _as_text(index_line(row)) + "\n"
        if (room := room - len(line)) < 0:
            break
        listed[row.path] = line
        unlisted[prefix + MEMORY_INDEX] -= 1
    return listed, +unlisted


def _fitting(lines: list[str], room: int) -> list[str]:
    for number, line in enumerate(lines):
        room -= len(line)
        if room < 0:
            return lines[:number]
    return lines


def _usage(store: Store, folder: Path | None, *, has_roots: bool) -> str:
    names = ["brief.md"]
    names += ["brief-roots-rendered.md" if folder else "brief-roots.md"] if has_roots else []
    names += ["brief-memory.md"] if store.gives_memory else []
    template = "".join((RESOURCES / "prompts" / name).read_text("utf-8") for name in names)
    values = {
        "name": shorten(store.settings.text("name") or store.root.name, 60),
        "folder": shlex.quote(str(folder or store.root)),
        "roots": shlex.quote(str(roots.folder_of(roots.USER).parent)),
    }
    return _as_text(Template(template).substitute(values))


def _as_text(text: str) -> str:
    return _OUR_TAG.sub("&lt;", text)
