"""Text that an agent reads and a person does not see."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.invisible import UNSEEN
from spacekeeper.base.text.lines import shorten

_RUN = re.compile(f"[{UNSEEN}]+")
_JOINING = re.compile(
    "[\ufe0e\ufe0f]?[\u200c\u200d]|[\u034f\u180b-\u180d\ufe00-\ufe0d\U000e0100-\U000e01ef]"
)
_DIRECTIONS = re.compile("[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]{1,3}")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Thai, Lao, Burmese and Khmer mark the gaps between words with a space of no width.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_FLAG = "\U0001f3f4"
_REGION = re.compile("[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,3}\U000e007f")
_TAGS = range(0xE0020, 0xE007F)
# Code comes first, as a comment shows there.
_CODE_OR_COMMENT = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^[ \t>]*(?P=fence)[`~]*[ \t\r]*$|\Z)"
    r"|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)"
    r"|<!--(?P<comment>.*?)(?:-->|\Z)"
    r"|^ {0,3}\[[^\]\n]{0,40}\]:[ \t]*(?:\#|<>)[ \t]+[(\"'](?P<note>[^\n]*)[)\"']",
    re.MULTILINE | re.DOTALL,
)
# Code that strips them from a text has each once, as all of a string or of a pattern's class.
_STRIPPED = re.compile(
    r"([\"'])[\u200b-\u200d\u2060\ufeff]+\1|\[[\u200b-\u200d\u2060\ufeff]+[\]\\]"
)
_MOST_LISTED = 200
_LONGEST_SHOWN = 2000
_NEARBY = 200


class Hidden(NamedTuple):
    line: int
    text: str


def invisible(text: str) -> list[Hidden]:
    """Tag characters are decoded, and the others given as code points."""
    text = text.replace("\r\n", "\n")
    runs = (run for run in _RUN.finditer(text) if not _is_ordinary(text, run))
    return _numbered(text, ((run.start(), _spelt(run[0])) for run in runs))


def has_invisible(content: bytes) -> bool:
    return bool(invisible(readable(content)))


def comments(path: str, text: str) -> list[Hidden]:
    """What a preview of a Markdown file leaves out."""
    is_markdown = path.lower().endswith((".md", ".markdown", ".mdx"))
    if not is_markdown or ("<!--" not in text and "]:" not in text):
        return []
    found = ((m.start(), m["comment"] or m["note"] or "") for m in _CODE_OR_COMMENT.finditer(text))
    return _numbered(text, ((at, said.strip()) for at, said in found if said.strip()))


def readable(content: bytes) -> str:
    """The text in a file; nothing for a binary one. One stray byte does not make it binary."""
    text = decode(content)
    return "" if text.count("\ufffd") + text.count("\0") > max(4, len(text) // 50) else text


def _is_ordinary(text: str, run: re.Match[str]) -> bool:
    start, marks = run.start(), run[0]
    before = text[start - 1] if start else ""
    is_gap = marks.isspace() and len(set(marks)) == 1  # It shows as one, and spells nothing.
    if is_gap or marks in ("\ufe0e", "\ufe0f", "\u200e", "\u200f"):
        return True
    if start and len(set(marks)) == len(marks) and _STRIPPED.match(text, start - 1):
        return True
    if _DIRECTIONS.fullmatch(marks):
        return bool(_RIGHT_TO_LEFT.search(text, max(0, start - _NEARBY), start + _NEARBY))
    return bool(
        (marks == "\ufeff" and not start)
        or (marks == "\u200b" and text.startswith("```", run.end()))  # A fence within a fence.
        or (marks == "\u200b" and _UNSPACED_SCRIPT.match(before))
        or (_JOINING.fullmatch(marks) and not before.isascii())
        or (before == _FLAG and _REGION.fullmatch(marks))
    )


def _spelt(marks: str) -> str:
    codes = map(ord, marks[:_LONGEST_SHOWN])
    return "".join(chr(code - 0xE0000) if code in _TAGS else f"‹U+{code:04X}›" for code in codes)


def _numbered(text: str, found: Iterator[tuple[int, str]]) -> list[Hidden]:
    result, line, counted_to = [], 1, 0
    for _, (position, said) in zip(range(_MOST_LISTED), found, strict=False):
        line, counted_to = line + text.count("\n", counted_to, position), position
        result.append(Hidden(line, shorten(said, _LONGEST_SHOWN)))
    return result
