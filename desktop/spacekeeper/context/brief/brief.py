"""The brief: what a job starts with, within a budget, naming whatever did not fit."""

import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import NamedTuple

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.context.brief import selection
from spacekeeper.context.brief.parts import (
    PARTS,
    memory_holders,
    pinned_memories,
)
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.context.brief.sections import KEPT_FOR_EACH, Line, Section, lines_of, share
from spacekeeper.records.memory import table
from spacekeeper.records.memory.table import index_line
from spacekeeper.store.core import roots
from spacekeeper.store.core.paths import MEMORY_INDEX
from spacekeeper.store.core.store import Store

USAGE, INDEX, NAMES = "How to use the space", "Memory index", "Naming what was left out"
# Readers of transcripts know our own text by these tags, and never learn from it.
_OPENING, _CLOSING = "<spacekeeper>\n", "</spacekeeper>\n"
_OUR_TAG = re.compile(r"<(?=/?spacekeeper\b)", re.IGNORECASE)
_LEFT_OUT = "\n## Left out for lack of room\n\nOpen or search these when you need them.\n\n"
# Always kept back to say what is missing, and the share of the budget that may go on naming it.
_ROOM_FOR_SUMMARY, _ROOM_FOR_A_ROOT = len(_LEFT_OUT) + 150, 60
_MOST_FOR_NAMES = 0.2
_SHORTEST_LINE, _LONGEST_WHOLE, _MOST_INDEXED, _MOST_PROJECTS_NAMED = 16, 400, 40, 12
_MOST_LOADED = 1000  # Imported from files that the agent loads, and so passed over.
PINS = "Pinned memories"
_FIRST = ("Guardrails and instructions", "About you")
KINDS = {
    "Preferences": ("preference",),
    "Lessons": ("lesson",),
    "Decisions": ("decision",),
    INDEX: ("fact", "reference"),
}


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
    given: tuple[str, ...]  # The paths whose text it carries.
    listed: tuple[str, ...]  # Those that it only has a line for.
    parts: tuple[PartSize, ...]  # In order. Together they are the text's length.


def build(
    store: Store,
    recipient: Recipient,
    folder: Path | None = None,
    *,
    longest: int = sys.maxsize,
    request: str = "",
) -> Brief:
    """`folder` is the space's place in a rendered folder, if the job has one."""
    budget = min(store.settings.number("brief.budget"), longest)
    usage, sections, unlisted = _laid_out(store, recipient, folder, budget, request)
    texts = [(USAGE, usage), *((each.part, each.text) for each in sections if each.text)]
    room = budget - sum(len(text) for _, text in texts) - len(_OPENING + _CLOSING)
    omitted = [each for each in sections if each.title and not each.text]
    spare = room - _ROOM_FOR_SUMMARY - _ROOM_FOR_A_ROOT * (len(unlisted) - 1)
    names = _fitting([_as_text(f"- {each.path or each.title}\n") for each in omitted], spare)
    if unnamed := len(omitted) - len(names):
        names.append(f"- {unnamed:,} more, which {MEMORY_INDEX} lists under Pinned\n")
    left_out = [_left_out(each) for each in sections if each.title and each.room < each.size]
    lines = [line for section in sections for line in section.kept if line.path]
    unlisted.subtract(line.path.partition("memory/")[0] + MEMORY_INDEX for line in lines)
    for path, count in (+unlisted).items():
        more = counted(count, "more memory", "more memories")
        names.append(f"- {more}, listed in {path}\n")
        left_out.append(LeftOut(path, more, "They are found by search, or when needed.", INDEX))
    for name, error in store.roots.withheld().items():
        names.append(f"- {name}/, which could not be read\n")
        left_out.append(LeftOut(f"{name}/", f"The {name} root", error.message))
    texts += [(NAMES, _LEFT_OUT + "".join(names))] if names else []
    sizes = Counter({USAGE: len(_OPENING + _CLOSING)})
    for part, text in texts:
        sizes[part] += len(text)
    files = (each.path for each in sections if each.path and each.text)
    return Brief(
        _OPENING + "".join(text for _, text in texts) + _CLOSING,
        tuple(left_out),
        budget,
        (*files, *(line.path for line in lines if line.is_whole)),
        tuple(line.path for line in lines if not line.is_whole),
        tuple(map(PartSize._make, sizes.items())),
    )


def as_ours(text: str) -> str:
    """Further context for a job, in the tags that keep it from being learned from."""
    return f"{_OPENING}{_as_text(text)}\n{_CLOSING}"


def has_room_to_spare(store: Store, project: str) -> bool:
    """Whether every pin fits, whatever else is remembered. That is quick to tell."""
    budget = store.settings.number("brief.budget")
    usage = _usage(store, None, has_roots=True) + _about_projects(store, project)
    room = _room(budget, usage, len(roots.STANDING_FILES)) - budget * _MOST_FOR_NAMES
    pieces = sum(each.size for each in _pieces(store, Recipient(project)))
    return pieces <= room * (1 - KEPT_FOR_EACH * len(KINDS))


def short_of_room(store: Store, project: str) -> list[Section]:
    """The files and pins that a job of this project would not get whole."""
    budget = store.settings.number("brief.budget")
    sections = _laid_out(store, Recipient(project), None, budget, "")[1]
    return [each for each in sections if each.path and each.room < each.size]


def _left_out(section: Section) -> LeftOut:
    missing = section.size - len(section.text)
    reason = f"{missing:,} of its" if section.text else "Its"
    return LeftOut(
        section.path,
        section.title,
        f"{reason} {section.size:,} characters did not fit.",
        section.part,
    )


def _laid_out(
    store: Store, recipient: Recipient, folder: Path | None, budget: int, request: str
) -> tuple[str, list[Section], Counter[str]]:
    """How to use the space, the sections with their room, and each index file's unpinned count."""
    sections, counts = list(_pieces(store, recipient)), Counter[str]()
    for title, types in KINDS.items():
        most = _MOST_INDEXED if title == INDEX else budget // _SHORTEST_LINE
        if lines := _memory_lines(store, recipient, types, request, most, counts):
            sections.append(
                Section(title, "", "", f"\n## {title}\n\n", lines, is_last=title == INDEX)
            )
    paths = (*(each.path for each in sections), *counts)
    names = {path.partition("/")[0] for path in paths} & set(roots.STANDING_FILES)
    usage = _usage(store, folder, has_roots=bool(names))
    usage += "" if recipient.sees_all else _about_projects(store, recipient.project)
    room = _room(budget, usage, len({*names, *store.roots.withheld()}))
    share(sections, room)
    if omitted := [each for each in sections if each.title and not each.text]:
        for_names = sum(len(each.path or each.title) + 3 for each in omitted) + _ROOM_FOR_A_ROOT
        share(sections, room - min(for_names, int(budget * _MOST_FOR_NAMES)))
    return usage, sections, counts


def _room(budget: int, usage: str, root_count: int) -> int:
    kept_back = _ROOM_FOR_SUMMARY + _ROOM_FOR_A_ROOT * root_count
    return budget - len(_OPENING + usage + _CLOSING) - kept_back


def _pieces(store: Store, recipient: Recipient) -> Iterator[Section]:
    for part, provide in (*PARTS, (PINS, lambda store: pinned_memories(store, recipient))):
        for path, title, text, excess in provide(store):
            if roots.split(path)[0]:  # A root may hold what this space has named as a secret.
                path, title, text = map(store.own_secrets.mask, (path, title, text))
            heading, gap, body = _as_text(text).partition("\n\n")
            ending = _as_text(f"\n[The rest is in {path}.]\n")
            yield Section(
                part, path, title, heading + gap, lines_of(body), excess, ending, part in _FIRST
            )


def _memory_lines(
    store: Store,
    recipient: Recipient,
    types: Sequence[str],
    request: str,
    most: int,
    counts: Counter[str],
) -> list[Line]:
    """The weightiest first. `counts` gains how many there are, less what the agent has anyway."""
    found = []
    for prefix, holder in memory_holders(store).items():
        weighed, count = selection.weighed(
            holder,
            recipient,
            types,
            request,
            most + _MOST_LOADED * recipient.has_instructions,
        )
        new = [(weight, memory) for weight, memory in weighed if not recipient.loads(memory)]
        counts += Counter({prefix + MEMORY_INDEX: count - len(weighed) + len(new)})
        found += [((weight, memory.updated), prefix, memory) for weight, memory in new]
    lines = []
    for _, prefix, memory in sorted(found, key=lambda entry: entry[0], reverse=True)[:most]:
        path = prefix + memory.path
        is_short = len(memory.text) <= _LONGEST_WHOLE and "\n" not in memory.text
        if is_whole := is_short and memory.type not in KINDS[INDEX]:
            is_titled = memory.name and not memory.guard and memory.name not in memory.text
            text = f"- {f'{memory.name}: ' if is_titled else ''}{memory.text} ({path})"
        else:
            text = index_line(replace(memory, path=path))
        text = recipient.cautioned(memory, text)
        text = store.own_secrets.mask(text) if prefix else text
        lines.append(Line(f"{_as_text(text)}\n", path, is_whole))
    return lines


def _about_projects(store: Store, project: str) -> str:
    if not store.gives_memory or not (others := list(table.projects(store.cache.db))):
        return ""
    if project:
        return _as_text(f"This job is in the project {shorten(project, 60)}.\n")
    names = shorten(", ".join(others[:_MOST_PROJECTS_NAMED]), 120)
    return _as_text(f"Projects whose own memories only a search gives: {names}.\n")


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
