"""The syntax of a Markdown list: items, what is nested in them, and what only looks like one.

What a box or a field means is left to each kind of record.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacekeeper.base.text.codec import BYTE_ORDER_MARK
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import split_lines

HEADING, ITEM, PROSE, SAMPLE, COMMENT = "heading", "item", "prose", "sample", "comment"
# What an item begins with, for the patterns of those who read more than a list.
MARK = r"(?:[-*+•]|\d{1,9}[.)])"
_OPENS, _CLOSES = "<!--", "-->"
_SPACE = " \t\xa0"
_BULLET = re.compile(rf"([ \t\xa0]*)({MARK})[ \t\xa0]+")
_RULE = re.compile(r"\s*(?:(?:-\s*){3,}|(?:\*\s*){3,})")
_UNDERLINE = re.compile(r"=+|-{2,}")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_BOX = re.compile(r"\[(.?)\](?:\s+|$)")
_COMMENT = re.compile(r"(?<!\\)<!--(?:(?!<!--).)*?-->")
_NESTING, _CODE_INDENT = 2, 4  # Columns.


class ListItem(NamedTuple):
    """The first line of a list item."""

    indent: str
    bullet: str
    text: str
    remark: str  # The comments at its end, with the space before them.

    @property
    def box(self) -> tuple[str, str] | None:
        """What is in its box and what follows, if it begins with one."""
        found = _BOX.match(self.text)
        return (found[1], self.text[found.end() :]) if found else None

    @property
    def is_numbered(self) -> bool:
        return self.bullet[0].isdigit()

    def __str__(self) -> str:
        return f"{self.indent}{self.bullet} {self.text}{self.remark}"


class Block(NamedTuple):
    """A heading, a line of prose or an item with all that is indented under it, or hidden lines."""

    kind: str
    start: int  # Indexes of lines.
    stop: int
    text: str = ""  # Of its first line, without the marks and the remark.
    level: int = 0  # Of a heading.


class Outline:
    """A file's lines, and the blocks that they make."""

    def __init__(self, source: str) -> None:
        self._mark = BYTE_ORDER_MARK if source.startswith(BYTE_ORDER_MARK) else ""
        self.end = "\r\n" if "\r\n" in source else "\n"
        self._written = split_lines(source.removeprefix(BYTE_ORDER_MARK))
        self.lines = [line.rstrip("\r\n") for line in self._written]
        self.hidden: dict[int, Block] = {}  # Each line of a sample or a comment, by index.
        self.unclosed: Block | None = None
        self._closer = ""
        self._hide(_front_matter_lines(source))
        self.blocks = list(self._blocks())

    def items(self) -> Iterator[tuple[Block, ListItem]]:
        """Those that are nested in no other."""
        for block in self.blocks:
            if block.kind == ITEM and (item := item_on(self.lines[block.start])):
                yield block, item

    def all_items(self) -> Iterator[tuple[int, ListItem]]:
        """At any depth, each with the index of its line."""
        for index, line in enumerate(self.lines):
            if index not in self.hidden and (item := item_on(line)):
                yield index, item

    def notes(self, block: Block) -> list[str]:
        """The lines under its first, without the comments."""
        below = range(block.start + 1, block.stop)
        return [self.lines[index] for index in below if not self._is_comment(index)]

    def comments(self, block: Block) -> list[str]:
        below = range(block.start + 1, block.stop)
        return [self.lines[index] for index in below if self._is_comment(index)]

    def lost_item(self) -> Block | None:
        """A sample or a comment that is never closed, if an item follows."""
        below = self.lines[self.unclosed.start :] if self.unclosed else ()
        return self.unclosed if any(map(item_on, below)) else None

    def edited(self, *edits: tuple[int, int, list[str]]) -> str:
        """Each edit puts lines in place of those from a start to a stop. All other bytes stay."""
        pieces, position = [self._mark], 0
        for start, stop, lines in sorted(edits, key=lambda edit: edit[:2]):
            pieces += self._written[position:start]
            if lines and start == len(self.lines):
                pieces.append(self._ending())
            pieces += [line + self.end for line in lines]
            position = max(position, stop)
        return "".join(pieces + self._written[position:])

    def with_lines(self, *lines: str) -> str:
        return self.edited((len(self.lines), len(self.lines), list(lines)))

    def _ending(self) -> str:
        """What the file lacks before another line can follow and be seen."""
        is_ended = not self._written or self._written[-1].endswith("\n")
        return ("" if is_ended else self.end) + (self._closer and self._closer + self.end)

    def _is_comment(self, index: int) -> bool:
        return index in self.hidden and self.hidden[index].kind == COMMENT

    def _hide(self, front_matter: int) -> None:
        def hide(kind: str, start: int, stop: int) -> Block:
            self.hidden.update(dict.fromkeys(range(start, stop), block := Block(kind, start, stop)))
            return block

        hide(COMMENT, 0, front_matter)
        start, closer = 0, ""
        for index in range(front_matter, len(self.lines)):
            line = self.lines[index]
            if not closer:
                start = index
                closer = fence_after(line, "")
                if closer or not line.lstrip(_SPACE).startswith(_OPENS):
                    continue
                closer = _CLOSES
            if _closes(line, closer):
                hide(COMMENT if closer == _CLOSES else SAMPLE, start, index + 1)
                closer = ""
        if closer:
            self.unclosed = hide(COMMENT if closer == _CLOSES else SAMPLE, start, len(self.lines))
        self._closer = closer

    def _blocks(self) -> Iterator[Block]:
        index = 0
        while index < len(self.lines):
            if index in self.hidden or self.lines[index].strip():
                yield (block := self.hidden.get(index) or self._block_at(index))
                index = block.stop
            else:
                index += 1

    def _block_at(self, start: int) -> Block:
        line = self.lines[start]
        if item := item_on(line):
            return Block(ITEM, start, self._end_of_item(start), item.text)
        text = _split_remark(line.strip())[0]
        if text.startswith("#"):
            level = len(text) - len(text.lstrip("#"))
            return Block(HEADING, start, start + 1, text.strip(f"#{_SPACE}"), level)
        stop = start + 1
        below = self.lines[stop].strip() if stop < len(self.lines) else ""
        if _UNDERLINE.fullmatch(below):
            return Block(HEADING, start, stop + 1, text, 1 if "=" in below else 2)
        while stop < len(self.lines) and self._continues_prose(stop, start):
            stop += 1
        return Block(PROSE, start, stop, text)

    def _continues_prose(self, index: int, start: int) -> bool:
        line = self.lines[index]
        is_own_block = index in self.hidden or item_on(line) or not line.strip()
        return not is_own_block and _depth(line) >= _depth(self.lines[start]) + _NESTING

    def _end_of_item(self, start: int) -> int:
        """Blank lines and comments are part of it only if more of it follows."""
        inside, index = _depth(self.lines[start]) + _NESTING, start + 1
        stop = index
        while index < len(self.lines):
            line, hidden = self.lines[index], self.hidden.get(index)
            after = hidden.stop if hidden else index + 1
            if line.strip() and _depth(line) >= inside:
                stop = after
            elif line.strip() and not self._is_comment(index):
                break
            index = after
        return stop


def item_on(line: str) -> ListItem | None:
    if not (found := _BULLET.match(line)) or _RULE.fullmatch(line):
        return None
    return ListItem(found[1], found[2], *_split_remark(line[found.end() :].rstrip()))


def without_bullet(line: str) -> str:
    found = _BULLET.match(line)
    return line[found.end() :] if found else line


def fence_after(line: str, fence: str) -> str:
    """The fence that is open after this line, given the one before it; empty for none."""
    found = _FENCE.match(line)
    if not found:
        return fence
    if not fence:
        return found[0]
    is_bare = line.strip() == found[1] and _depth(line) < _depth(fence) + _CODE_INDENT
    return "" if is_bare and found[1].startswith(fence.lstrip()) else fence


def fenced(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is part of a sample."""
    fence = ""
    for line in lines:
        before, fence = fence, fence_after(line, fence)
        yield line, bool(before or fence)


def without_comments(text: str) -> tuple[str, str]:
    """A line's text without the comments anywhere in it, and those as a remark."""
    return _COMMENT.sub("", text), "".join(f" {found}" for found in _COMMENT.findall(text))


def hiding_nothing(text: str) -> str:
    """For writing: no part of `text` is then read as a comment. `as_typed` undoes it."""
    return text.replace(_OPENS, f"\\{_OPENS}")


def as_typed(text: str) -> str:
    return text.replace(f"\\{_OPENS}", _OPENS)


def _split_remark(text: str) -> tuple[str, str]:
    end = len(text)
    for comment in reversed(list(_COMMENT.finditer(text))) if text.endswith(_CLOSES) else ():
        if text[comment.end() : end].strip():
            break
        end = comment.start()
    kept = text[:end].rstrip()
    return kept, text[len(kept) :]


def _closes(line: str, closer: str) -> bool:
    if closer == _CLOSES:
        return line.rfind(_CLOSES) > line.rfind(_OPENS)
    return not fence_after(line, closer)


def _depth(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(_SPACE))].expandtabs(4))


def _front_matter_lines(source: str) -> int:
    if not source.removeprefix(BYTE_ORDER_MARK).startswith("---"):
        return 0
    document = Document.parse(source)
    has_keys = bool(document.entries and document.entries[0].key)
    return len(split_lines(source[: len(source) - len(document.body)])) if has_keys else 0
