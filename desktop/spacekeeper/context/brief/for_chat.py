"""The brief for a chat in a browser, which has no tools and can open no file: only whole texts."""

import re
from collections.abc import Iterator
from itertools import chain
from textwrap import indent

from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.context.brief import selection
from spacekeeper.context.brief.brief import KINDS, Brief, LeftOut, PartSize, as_ours
from spacekeeper.context.brief.parts import PARTS, memory_holders, pinned_memories
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.context.brief.sections import Line, Section, lines_of, share
from spacekeeper.records.memory import table
from spacekeeper.store.core.store import Store

_OPENING = "These are my notes for you. Go by them in this chat; you need not reply to them.\n"
OF_PROJECTS = "Projects"
_OF_USE = ("About you", "About the space", "Team memory")
_SHORTEST_LINE = 16
_ROOM_FOR_TAGS = 40


def build(store: Store, project: str, request: str = "") -> Brief:
    budget = store.settings.number("brief.budget")
    sections, unfetched = [*_texts(store, project)], 0
    for title, types in KINDS.items():
        lines, count = _memories(store, project, types, request, budget // _SHORTEST_LINE)
        name = "Facts" if "fact" in types else title
        sections += [Section(name, "", "", f"\n## {name}\n\n", lines)] if lines else []
        unfetched += count - len(lines)
    share(sections, budget - len(_OPENING) - _ROOM_FOR_TAGS)
    cut = (each for each in sections if len(each.kept) < len(each.lines))
    left_out = [LeftOut(each.path, each.title, "It did not fit.") for each in cut if each.path]
    missing = sum(len(each.lines) - len(each.kept) for each in sections if not each.path)
    if missing := missing + unfetched:
        left_out.append(LeftOut("", counted(missing, "memory", "memories"), "They did not fit."))
    if not project and store.gives_memory and (others := [*table.projects(store.cache.db)]):
        title = f"the memories of {shorten(', '.join(others), 80)}"
        left_out.append(LeftOut("", title, "No project was chosen.", OF_PROJECTS))
    kept = [each for each in sections if each.text]
    paths = chain.from_iterable((each.path, *(line.path for line in each.kept)) for each in kept)
    # A root may hold what this space has named as a secret.
    text = as_ours(store.own_secrets.mask(_OPENING + "".join(each.text for each in kept)).rstrip())
    given = tuple(filter(None, paths))
    return Brief(text, tuple(left_out), budget, given, (), (PartSize("For a chat", len(text)),))


def _texts(store: Store, project: str) -> Iterator[Section]:
    parts = [(name, provide(store)) for name, provide in PARTS if name in _OF_USE]
    for name, pieces in (*parts, ("Pinned", pinned_memories(store, Recipient(project)))):
        for path, title, text, excess in pieces:
            body = re.sub(rf" \({re.escape(path)}:\d+\)$", "", text.split("\n\n", 1)[1], flags=re.M)
            heading = name if title == path or body.startswith(title) else title
            yield Section(name, path, title, f"\n## {heading}\n\n", lines_of(body), excess)


def _memories(
    store: Store, project: str, types: tuple[str, ...], request: str, most: int
) -> tuple[list[Line], int]:
    """The weightiest first, and how many there are."""
    found, total = [], 0
    for prefix, holder in memory_holders(store).items():
        weighed, count = selection.weighed(holder, Recipient(project), types, request, most)
        total += count
        for weight, memory in weighed:
            title = f"{memory.name}: " if memory.name not in memory.text else ""
            text = indent(title + memory.text, "  ").lstrip()
            found.append((weight, Line(f"- {text}\n", prefix + memory.path, is_whole=True)))
    return [line for _, line in sorted(found, key=lambda entry: -entry[0])], total
