"""`smriti.md`, the team's memory: a learning a line. A reverted one stays, struck through."""

import hashlib
import re
from typing import NamedTuple

from spacekeeper.base.text import list_fields
from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.base.text.lines import one_line, split_lines
from spacekeeper.base.text.lists import (
    ITEM,
    PROSE,
    Block,
    ListItem,
    Outline,
    item_on,
    without_comments,
)

PATH = "smriti.md"
_INTRO = "What the team has learned. Every job is given it, and only promotion changes it."
HEADER = f"# Team memory\n\n{_INTRO}\n\n"
# Sync knows a struck line by what is between the marks, so who struck it stands after them.
_STRUCK = re.compile(r"~~(.*)~~(.*)")


class TeamLearning(NamedTuple):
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


def parse(content: bytes | None) -> list[TeamLearning]:
    """In a file that was written by hand, any line of prose is a learning too."""
    outline = Outline(decode_exactly(content))
    said = ((b, _marked(outline, b)) for b in outline.blocks if b.kind in (ITEM, PROSE))
    return [_learning(block, marked) for block, marked in said if _says_something(marked)]


def asides(content: bytes | None) -> set[str]:
    """The lines that are no learning: headings, samples and comments."""
    outline = Outline(decode_exactly(content))
    others = (block for block in outline.blocks if block.kind not in (ITEM, PROSE))
    lines = [*outline.hidden, *(block.start for block in others)]
    remarks = (without_comments(line)[1] for line in outline.lines)
    return {text.strip() for text in (*remarks, *(outline.lines[index] for index in lines))} - {""}


def standing(content: bytes | None) -> list[TeamLearning]:
    return [learning for learning in parse(content) if not learning.is_reverted]


def line_for(text: str, fields: dict[str, str]) -> str:
    return "- " + list_fields.with_fields(list_fields.escaped(text), fields)


def with_struck(content: bytes, learning: TeamLearning, date: str, actor: str) -> bytes:
    note = list_fields.with_fields("", {"reverted": date, "by": actor})
    return _rewritten(content, learning, f"~~{_inside(content, learning)}~~{note}")


def with_unstruck(content: bytes, learning: TeamLearning) -> bytes:
    struck = _STRUCK.match(_inside(content, learning))
    return _rewritten(content, learning, struck[1]) if struck else content


def without(content: bytes, learning: TeamLearning) -> bytes:
    return _rewritten(content, learning, None)


def source_of(content: bytes, learning: TeamLearning) -> str:
    return f"- {_inside(content, learning)}"


def for_agents(content: bytes) -> bytes:
    """Reverted learnings become blank lines, so that the others keep their numbers."""
    lines = split_lines(decode_exactly(content))
    for learning in parse(content):
        if learning.is_reverted:
            for index in range(learning.line - 1, learning.last_line):
                lines[index] = "\n"
    return encode_exactly("".join(lines))


def gist(text: str) -> str:
    """Two texts with the same gist are one learning."""
    return text.casefold().rstrip(". ")


def _says_something(marked: str) -> bool:
    return marked != _INTRO and any(map(str.isalnum, marked))


def _marked(outline: Outline, block: Block) -> str:
    return " ".join(filter(None, [block.text, *map(str.strip, outline.notes(block))]))


def _learning(block: Block, marked: str) -> TeamLearning:
    struck = _STRUCK.match(marked)
    text, fields = list_fields.split_fields(struck[1] if struck else marked)
    text = one_line(list_fields.unescaped(text))
    note = list_fields.split_fields(struck[2])[1] if struck else {}
    return TeamLearning(
        fields.get("id") or hashlib.sha256(text.encode()).hexdigest()[:12],
        text,
        block.start + 1,
        block.stop,
        bool(struck),
        *(fields.get(key, "") for key in ("promoted", "by", "from", "source")),
        *(note.get(key, "") for key in ("reverted", "by")),
    )


def _located(content: bytes, learning: TeamLearning) -> tuple[Outline, Block]:
    outline = Outline(decode_exactly(content))
    return outline, next(block for block in outline.blocks if block.start == learning.line - 1)


def _inside(content: bytes, learning: TeamLearning) -> str:
    return _marked(*_located(content, learning))


def _rewritten(content: bytes, learning: TeamLearning, text: str | None) -> bytes:
    outline, block = _located(content, learning)
    item = item_on(first := outline.lines[block.start])
    item = item or ListItem("", "-", "", without_comments(first)[1])
    lines = [] if text is None else [str(item._replace(text=text))]
    return encode_exactly(
        outline.edited((block.start, block.stop, lines + outline.comments(block)))
    )
