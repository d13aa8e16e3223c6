"""`[[Links]]` between memories, by title or by file name."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import PurePosixPath

from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import Memory

# As Obsidian has them: `[[Name]]`, `[[Name#Heading]]` and `[[Name|what is shown]]`.
_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]")
_NEAREST = 50


def links_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the name of each."""
    return ((*found.span(), found[1].strip()) for found in _LINK.finditer(text))


def name_for(title: str, path: str) -> str:
    """What a link to that memory says."""
    is_usable = (
        not title.endswith("…") and _LINK.fullmatch(f"[[{title}]]") and not {"|", "#"} & {*title}
    )
    return title if is_usable else PurePosixPath(path).stem


def target_of(db: sqlite3.Connection, name: str, project: str) -> Memory | None:
    """Of several with that name, the one in the linking memory's project."""
    hits = table.TEXT[False].search(db, name.replace("-", " "), _NEAREST)
    named = [m for m in table.select(db, *table.in_order(hits)) if name.casefold() in _names(m)]
    named = named or table.select(db, "WHERE archived = 0 AND instr(path, ?)", f"/{name}.md")
    return min(named, key=lambda m: (m.project != project, bool(m.project)), default=None)


def backlinks(db: sqlite3.Connection, memory: Memory) -> list[Memory]:
    def leads_here(source: Memory) -> bool:
        names = (name for _, _, name in links_in(source.text) if name.casefold() in _names(memory))
        targets = (target_of(db, name, source.project) for name in names)
        return any(target and target.id == memory.id for target in targets)

    return [m for m in table.select(db, table.WITH_LINKS) if m.id != memory.id and leads_here(m)]


def _names(memory: Memory) -> tuple[str, str]:
    return memory.title.casefold(), PurePosixPath(memory.path).stem.casefold()
