"""The smallest edits that make front matter readable. Nothing is ever dumped again as a whole."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from spacekeeper.base.text.front_matter import Document, KeyLines, scalar
from spacekeeper.base.text.lines import shorten, split_lines

_RULE = r"---[ \t]*\r?\n"
_FIELD = r"[ \t]*[\"']?[\w-]+[\"']?[ \t]*:"
_START = re.compile(rf"\A[\ufeff\s]+(?={_RULE})")
_PREAMBLE = re.compile(
    rf"\A[\ufeff\s]*((?:<!--(?:(?!-->).)*+-->\s*|\#[^\n]*+\n\s*)++)({_RULE}.*?^---[ \t]*\r?$\n?)",
    re.DOTALL | re.MULTILINE,
)
_BLOCK = re.compile(rf"\A({_RULE})(.*?)^(---|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_OPEN_BLOCK = re.compile(rf"\A{_RULE}(?:{_FIELD}[^\n]*\n(?:(?:[ \t]+\S|- )[^\n]*\n)*)+")
_BARE_FIELDS = re.compile(r"\A(?:name|description):[^\n]*\n(?:[^\n]*\S[^\n]*\n)*?---[ \t]*\r?\n")
_OUR_FIELD = re.compile(r"^[ \t]*(?:name|description)[ \t]*:", re.MULTILINE | re.IGNORECASE)
_MISSPELT = re.compile(
    r"^(name|description)(?::[\xa0\u202f\u3000]+|:(?=\S)|：[ \t]*|(?=[ \t]*:))",
    re.M | re.IGNORECASE,
)
_HEADING = re.compile(r"\n[ \t\r]*\n#{1,6} ")
_INNER_LINE = re.compile(r"([ \t]*(?:- +)?(?:[\w-]+: +)?)(.*?)(\r?\n)")
_NOT_PROSE = re.compile(
    r"^(```|~~~).*?(?:^\1|\Z)|<!--.*?(?:-->|\Z)|^[ \t]*(?:[#|<]|[-=*_]{3,}|\[?!\[)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
# The loader recurses, and would overflow the stack on many thousands of levels.
_DEEPEST_NESTING = 500
_TAKEN_DESCRIPTION = 300


def loaded(block: str) -> Any:
    """The block as YAML reads it, or None where it cannot."""
    import yaml

    if sum(map(block.count, ("[", "{", "- -", "? "))) > _DEEPEST_NESTING:
        return None
    try:
        return yaml.load(block, yaml.CBaseLoader)
    except (yaml.YAMLError, RecursionError, UnicodeError):
        return None


def reframed(text: str) -> Iterator[tuple[str, str, str]]:
    """What is wrong with the lines around the fields: the message, the fix, and the fixed text."""
    end = "\r\n" if "\r\n" in text else "\n"
    if "\r" in text and "\n" not in text.rstrip("\n"):
        yield "Lines end in a carriage return alone.", "Use line feeds.", text.replace("\r", "\n")
    elif start := _START.match(text):
        what = "A byte-order mark" if "\ufeff" in start[0] else "Blank space"
        yield f"{what} comes before the front matter.", "Remove it.", text[start.end() :]
    elif (found := _PREAMBLE.match(text)) and _OUR_FIELD.search(found[2]):
        front = found[2] if found[2].endswith("\n") else found[2] + end
        moved = front + found[1] + text[found.end() :]
        yield "Text comes before the front matter.", "Move it below.", moved
    elif _BARE_FIELDS.match(text):
        yield "The front matter has no opening ---.", "Add it.", f"---{end}{text}"
    elif _is_left_open(text) and (fields := _OPEN_BLOCK.match(text.rstrip("\r\n") + end)):
        closed = f"{fields[0]}---{end}{text[fields.end() :]}"
        yield "The front matter has no closing ---.", "Add it after the fields.", closed
    elif block := _BLOCK.match(text):
        yield from _inside_the_rules(text, block)


def quoted(entry: KeyLines, end: str) -> KeyLines:
    """The entry with its value as the text that was plainly meant."""
    first, *rest = split_lines(entry.source)
    key, _, beside = first.partition(":")
    if rest and not beside.strip() and entry.key != "description":
        nested = first + "".join(map(_quoted_line, rest))
        if isinstance(loaded(nested), dict):
            return KeyLines(entry.key, nested)
    raw = re.sub(r"\A[|>][+-]?[ \t\r]*\n", "", entry.raw_value).strip()
    if entry.key in ("name", "description") and len(raw) > 1 and raw[0] == raw[-1] in "\"'":
        raw = raw[1:-1]
    value = " ".join(line.strip() for line in split_lines(raw) if line.strip())
    return KeyLines(entry.key, f"{key}: {scalar(value)}{end}")


def description_from(document: Document, name: str) -> str:
    """The body's first paragraph of prose, or else its first heading."""
    body = document.body.replace("\r\n", "\n")
    prose = re.split(r"\n\s*\n", _NOT_PROSE.sub("\n", body).strip())[0].lstrip("> ")
    heading = re.search(r"^#+ +(\S.*)", body, re.MULTILINE)
    choices = (prose, heading[1] if heading else "", name.replace("-", " "), "A skill")
    return next(filter(None, (shorten(choice, _TAKEN_DESCRIPTION) for choice in choices)))


def _is_left_open(text: str) -> bool:
    """Also where a rule further down the page only seems to close it."""
    block = _BLOCK.match(text)
    return not block or bool(_HEADING.search(block[2]) and not isinstance(loaded(block[2]), dict))


def _inside_the_rules(text: str, block: re.Match[str]) -> Iterator[tuple[str, str, str]]:
    def with_fields(fields: str) -> str:
        return block[1] + fields + text[block.end(2) :]

    def respelt(found: re.Match[str]) -> str:
        return found[1].lower() + ("" if found[0] == found[1] else ": ")

    if block[3] == "...":
        closed = f"{text[: block.start(3)]}---{text[block.end(3) :]}"
        yield "The front matter ends with dots.", "End it with ---.", closed
    elif re.match(r"\s*?^[ \t]+\w", block[2], re.MULTILINE) and _OUR_FIELD.search(block[2]):
        ends = [line[len(line.rstrip("\r\n")) :] for line in split_lines(block[2])]
        lines = textwrap.dedent(block[2].replace("\r\n", "\n")).lstrip(" \t").split("\n")
        flush = "".join(line + end for line, end in zip(lines, ends, strict=False))
        if flush != block[2]:
            yield "The fields are indented.", "Start them at the margin.", with_fields(flush)
    elif (fields := _MISSPELT.sub(respelt, block[2])) != block[2]:
        known = loaded(block[2])
        if not (isinstance(known, dict) and {"name", "description"} <= known.keys()):
            fix = "Write it in lower case, with a colon and a space."
            yield "A field's name is misspelt.", fix, with_fields(fields)


def _quoted_line(line: str) -> str:
    parts = _INNER_LINE.fullmatch(line)
    if not parts:
        return line
    lead, value, end = parts[1].replace("\t", "  "), parts[2], parts[3]
    return lead + (value if loaded(f"{lead.lstrip()}{value}") is not None else scalar(value)) + end
