"""Cutting Markdown into passages that can be understood apart from their neighbours."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import dropwhile, groupby, islice
from typing import Literal

from spacekeeper.adapters.importers.items import MOST_ITEMS, too_many
from spacekeeper.base.text.lines import shorten
from spacekeeper.base.text.lists import fence_after, item_on, without_bullet

Kind = Literal["heading", "bullet", "step", "paragraph", "block", "rule"]

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_BOLD_LINE = re.compile(r"\*\*([^*.!]{1,80})\*\*:?")
_UNDERLINE = re.compile(r"(=|-)\1{2,}")
_RULE = re.compile(r"(?:[-*_] ?){3,}|§")
_TAG = re.compile(r"<(/?)([A-Za-z][\w -]{0,60})>")
_HTML = ("details", "summary", "div", "p", "br", "table", "ul", "ol", "center", "picture")
_BEARS = re.compile(
    r"n['’]t|\b(?:never|not?|dont|avoid|stop|without|forbid\w*|prohibit\w*|ban(?:ned)?|disallow\w*"
    r"|deprecat\w*|obsolete|anti.?patterns?|mistakes?|pitfalls?|wrong|bad|only|unless|except|ask"
    r"|nie(?:mals)?|nicht|verboten|nunca|prohibido|jamais|interdit\w*|pas|mai|vietato|nooit)\b",
    re.IGNORECASE,
)
_POINTS_DOWN = re.compile(
    r"\b(?:following|these|below|folgende\w*|siguientes?|suivante?s?)\b", re.I
)
_BOLD_LEVEL, _TAG_LEVEL = 7, 8
# A list that a line introduces stays with it up to this length; in a longer one, each item does.
_SHORT_LIST = 600
_LONGEST_CONTEXT = 200
_LONGEST_SECTION = 1_400


@dataclass
class _Block:
    kind: Kind
    first: int
    lines: list[str] = field(default_factory=list)
    level: int = 0  # A heading's, or a list item's indent.

    @property
    def text(self) -> str:
        return "\n".join(self.lines).rstrip()


@dataclass(frozen=True)
class MarkdownPassage:
    text: str
    headings: tuple[str, ...]  # Those above it, then the line that introduces it, if any.
    lines: range
    is_bullet: bool = False
    name: str = ""  # Of a whole section, which keeps it when lines are added above.


def passages(text: str, first_line: int = 1) -> Iterator[MarkdownPassage]:
    """A heading on top that has no equal is the file's title, and is given to no passage."""
    found = dropwhile(lambda block: block.kind == "rule", _blocks(text, first_line))
    blocks = list(islice(found, 2 * MOST_ITEMS + 1))
    if len(blocks) > 2 * MOST_ITEMS:  # Each item may have a heading.
        raise too_many()
    tops = [block for block in blocks if block.kind == "heading" and block.level == 1]
    has_title = len(tops) == 1 and blocks[0] is tops[0] and not bears_on_items(tops[0].text)
    above: list[_Block] = []
    section: list[_Block] = []
    tags: list[str] = []
    for block in [*blocks[has_title:], _Block("heading", 0)]:
        if block.kind != "heading":
            section.append(block)
            continue
        names = (*(heading.text for heading in above), *tags)
        headings = tuple(shorten(name, _LONGEST_CONTEXT) for name in names)
        groups = list(_groups(section))
        if not groups and above and above[-1].level >= block.level and _instructs(above[-1].text):
            yield _passage(above[-1:], headings[: len(above) - 1])
        is_deeper = max((h.level for h in above), default=0) < block.level < _TAG_LEVEL
        if is_deeper and groups and _is_only_a_lead(groups[-1]):  # Of the sections below it.
            above.append(replace(groups.pop()[0], level=block.level - 1))
        for group in groups:
            yield from _passages_of(group, headings)
        section = []
        if block.level != _TAG_LEVEL:
            above = [*(h for h in above if h.level < block.level), block]
        else:  # A tag holds until it is closed, across any heading.
            tags = (
                tags[:-1] if block.text.startswith("/") else [*tags, block.text.replace("_", " ")]
            )


def whole_sections(found: list[MarkdownPassage], *, has_title: bool) -> Iterator[MarkdownPassage]:
    """The passages under each heading, or under the title, as one, or as a few if they are long."""
    uses = Counter[str]()
    for headings, section in groupby(found, lambda passage: passage.headings):
        groups: list[list[MarkdownPassage]] = [[]]
        for passage in section:
            if groups[-1] and sum(len(p.text) for p in (*groups[-1], passage)) > _LONGEST_SECTION:
                groups.append([])
            groups[-1].append(passage)
        for group in groups:
            # With no heading, nothing says that they belong together.
            if len(group) == 1 or not (headings or has_title):
                yield from group
                continue
            uses[name := f"section {' › '.join(headings)}" if headings else "top"] += 1
            texts = (
                "- " + p.text.replace("\n", "\n  ") if p.is_bullet else f"\n{p.text}\n"
                for p in group
            )
            lines = range(group[0].lines.start, group[-1].lines.stop)
            name += f" ({uses[name]})" if uses[name] > 1 else ""
            yield MarkdownPassage(
                "\n".join(texts).strip().replace("\n\n\n", "\n\n"), headings, lines, name=name
            )


def bears_on_items(heading: str) -> bool:
    """Whether what stands under it would say something else without it."""
    return _instructs(heading) or bool(_BEARS.search(heading)) or not heading.isascii()


def _instructs(heading: str) -> bool:
    return bool(re.match(r"(?i)always|never|do not|don['’]t|avoid|use |task group", heading))


def _groups(blocks: list[_Block]) -> Iterator[list[_Block]]:
    """Code and tables go with the text before them, steps together, a list with its lead-in."""
    group: list[_Block] = []
    is_led = False
    for block in blocks:
        if block.kind == "rule":  # What stands above one introduces nothing below it.
            if not (is_led and len(group) == 1):
                yield from [group] if group else []
                group = []
            continue
        joins = group and (
            block.kind == "block"
            or (block.kind == "step" and any(b.kind == "step" for b in group[-3:]))
            or (is_led and (block.kind != "paragraph" or len(group) == 1))
            or (block.kind != "paragraph" and _may_lead(group[0]))
        )
        if not joins:
            yield from [group] if group else []
            group = []
            is_led = _leads(block)
        group.append(block)
    yield from [group] if group else []


def _leads(block: _Block) -> bool:
    return block.kind == "paragraph" and block.text.rstrip("*_").endswith((":", "："))


def _is_only_a_lead(group: list[_Block]) -> bool:
    return len(group) == 1 and _leads(group[0]) and len(group[0].text) <= _LONGEST_CONTEXT


def _may_lead(block: _Block) -> bool:
    """A line before a list needs no colon to introduce it."""
    if block.kind != "paragraph" or block.text.startswith("@"):
        return False
    is_unfinished = block.text.rstrip("*_")[-1:] not in ".!?。`)" and "\n" not in block.text
    return is_unfinished or bool(_POINTS_DOWN.search(block.text[-_LONGEST_CONTEXT:]))


def _passages_of(group: list[_Block], headings: tuple[str, ...]) -> Iterator[MarkdownPassage]:
    lead, *rest = group
    is_list = rest and all(block.kind == "bullet" for block in rest)
    is_long = sum(len(block.text) for block in group) > _SHORT_LIST
    if is_list and is_long and len(lead.text) <= _LONGEST_CONTEXT:
        yield from (_passage([block], (*headings, lead.text)) for block in rest)
    else:
        yield _passage(group, headings)


def _passage(group: list[_Block], headings: tuple[str, ...]) -> MarkdownPassage:
    first, last = group[0], group[-1]
    parts = [first.text]
    if first.kind == "bullet":
        line, _, below = first.text.partition("\n")
        parts = [f"{without_bullet(f'{line} ').rstrip()}\n{textwrap.dedent(below)}".strip()]
    for block in group[1:]:
        parts += ["\n" if block.kind in ("bullet", "step") else "\n\n", block.text]
    lines = range(first.first, last.first + last.text.count("\n") + 1)
    return MarkdownPassage("".join(parts).strip(), headings, lines, first.kind == "bullet")


def _blocks(text: str, first_line: int) -> Iterator[_Block]:
    block: _Block | None = None
    fence = ""
    in_comment = is_closed = False
    for number, line in enumerate(text.split("\n"), first_line):
        if not fence and (in_comment or line.lstrip().startswith("<!--")):
            _, end, line = line.partition("-->")
            in_comment, line = not end, line.strip()
        line = line.rstrip()
        if block and fence:
            block.lines.append(line)
            fence, is_closed = fence_after(line, fence), True
        elif not line:
            is_closed = True
            if block:
                block.lines.append("")
        elif block and _is_underlined(block, line):
            block.kind, block.level = "heading", 1 if line[0] == "=" else 2
        else:
            # A sample may begin on an item's own line.
            fence = fence_after(without_bullet(line).rjust(len(line)), "")
            new = _begun(line, number, "block" if fence or line[0] in "|\t " else "paragraph")
            if block and _goes_on(block, new, line, is_closed, bool(fence)):
                block.lines.append(line)
            else:
                yield from [block] if block else []
                block = new
            is_closed = False
    yield from [block] if block else []


def _is_underlined(block: _Block, line: str) -> bool:
    is_one_line = block.kind == "paragraph" and len(block.lines) == 1
    return is_one_line and not block.text.endswith(".") and bool(_UNDERLINE.fullmatch(line))


def _begun(line: str, number: int, otherwise: Kind) -> _Block:
    if _RULE.fullmatch(line):
        return _Block("rule", number)
    if heading := _HEADING.match(line):
        return _Block("heading", number, [heading[2].removesuffix(" #").rstrip()], len(heading[1]))
    if (tag := _TAG.fullmatch(line)) and tag[2].lower() not in _HTML:
        return _Block("heading", number, [tag[1] + tag[2]], _TAG_LEVEL)
    if bold := _BOLD_LINE.fullmatch(line):
        return _Block("heading", number, [bold[1]], _BOLD_LEVEL)
    if (item := item_on(f"{line} ")) and len(item.indent.expandtabs(4)) <= 3:
        return _Block("step" if item.is_numbered else "bullet", number, [line], len(item.indent))
    return _Block(otherwise, number, [line])


def _goes_on(block: _Block, new: _Block, line: str, is_closed: bool, is_fence: bool) -> bool:
    if {"heading", "rule"} & {block.kind, new.kind} or line.startswith("@"):
        return False
    if block.kind in ("bullet", "step") and line.startswith(("\t", " " * (block.level + 2))):
        return True
    if (block.kind, new.kind) == ("step", "bullet"):  # People often do not indent those.
        return not is_closed
    return not (is_closed or is_fence or new.kind in ("bullet", "step") or block.lines[0][0] == "@")
