"""`smriti.md`, the team's memory: a learning a line. A reverted one stays, struck through."""

import hashlib
import re
from typing import NamedTuple

from spacekeeper.team import list_lines
from spacekeeper.team.list_lines import BOM, BULLET, bytes_of, text_of
from spacekeeper.text.lines import one_line, split_lines

PATH = "smriti.md"
_INTRO = "What the team has learned. Every job is given it, and only promotion changes it."
HEADER = f"# Team memory\n\n{_INTRO}\n\n"
# Sync knows a struck line by what is between the marks, so who struck it stands after them.
_STRUCK = re.compile(r"~~(.*)~~(.*)")


class Learning(NamedTuple):
    id: str
    text: str
    line: int
    last_line: int
    is_reverted: bool
    promoted: str = ""  # A date.
    promoted_by: str = ""
    proposed_by: str = ""
    source: str = ""
    reverted: str = ""
    reverted_by: str = ""

    @property
    def state(self) -> str:
        return "reverted" if self.is_reverted else "promoted"


def parse(content: bytes | None) -> list[Learning]:
    """In a file that was written by hand, any line of prose is a learning too."""
    found: list[tuple[int, list[str]]] = []
    is_open = False
    for number, line in enumerate(split_lines(text_of(content).removeprefix(BOM)), 1):
        bare = line.strip()
        if is_open and bare and line.startswith(("  ", "\t")):
            found[-1][1].append(bare)
        elif is_open := _says_something(bare):
            found.append((number, [bare]))
    return [_learning(number, lines) for number, lines in found]


def standing(content: bytes | None) -> list[Learning]:
    return [learning for learning in parse(content) if not learning.is_reverted]


def line_for(text: str, fields: dict[str, str]) -> str:
    return "- " + list_lines.with_fields(list_lines.escaped(text), fields)


def with_struck(content: bytes, learning: Learning, date: str, actor: str) -> bytes:
    note = list_lines.with_fields("", {"reverted": date, "by": actor})
    return _rewritten(content, learning, f"- ~~{_inside(content, learning)}~~{note}")


def with_unstruck(content: bytes, learning: Learning) -> bytes:
    struck = _STRUCK.match(_inside(content, learning))
    return _rewritten(content, learning, f"- {struck[1]}") if struck else content


def without(content: bytes, learning: Learning) -> bytes:
    return _rewritten(content, learning, None)


def source_of(content: bytes, learning: Learning) -> str:
    return f"- {_inside(content, learning)}"


def for_agents(content: bytes) -> bytes:
    """Reverted learnings become blank lines, so that the others keep their numbers."""
    lines = split_lines(text_of(content))
    for learning in parse(content):
        if learning.is_reverted:
            for index in range(learning.line - 1, learning.last_line):
                lines[index] = "\n"
    return bytes_of("".join(lines))


def gist(text: str) -> str:
    """Two texts with the same gist are one learning."""
    return text.casefold().rstrip(". ")


def _says_something(line: str) -> bool:
    return not line.startswith(("#", "<!--")) and line != _INTRO and any(map(str.isalnum, line))


def _learning(number: int, lines: list[str]) -> Learning:
    marked = _without_bullet(" ".join(lines))
    struck = _STRUCK.match(marked)
    text, fields = list_lines.split_fields(struck[1] if struck else marked)
    text = one_line(list_lines.unescaped(text))
    note = list_lines.split_fields(struck[2])[1] if struck else {}
    return Learning(
        fields.get("id") or hashlib.sha256(text.encode()).hexdigest()[:12],
        text,
        number,
        number + len(lines) - 1,
        bool(struck),
        *(fields.get(key, "") for key in ("promoted", "by", "from", "source")),
        *(note.get(key, "") for key in ("reverted", "by")),
    )


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := BULLET.match(line)) else line


def _inside(content: bytes, learning: Learning) -> str:
    lines = split_lines(text_of(content).removeprefix(BOM))[learning.line - 1 : learning.last_line]
    return _without_bullet(" ".join(line.strip() for line in lines))


def _rewritten(content: bytes, learning: Learning, line: str | None) -> bytes:
    text = text_of(content)
    lines, end = split_lines(text.removeprefix(BOM)), "\r\n" if "\r\n" in text else "\n"
    lines[learning.line - 1 : learning.last_line] = [] if line is None else [line + end]
    return bytes_of(BOM * text.startswith(BOM) + "".join(lines))
