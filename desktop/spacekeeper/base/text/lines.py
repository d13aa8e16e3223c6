"""Making arbitrary text safe to stand on one line, and cutting it to length."""

import re

# Control characters, line separators, the marks that reorder text, and lone surrogates.
_UNSAFE_ON_A_LINE = re.compile(
    "[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]+"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def is_utf8(text: str) -> bool:
    """False for what an argument or a file name in another encoding decodes to."""
    return not _SURROGATE.search(text)


def one_line(text: str) -> str:
    return _UNSAFE_ON_A_LINE.sub(" ", text).strip()


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where there are any."""
    line = one_line(text.lstrip()[: limit * 8])
    if len(line) <= limit:
        return line
    end = line.rfind(" ", limit // 2, limit)
    return line[: end if end > 0 else limit - 1].rstrip(" ,;:") + "…"


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only a line feed ends one."""
    return _LINE.findall(text)


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def cut(text: str, start: int, size: int) -> int:
    """Where a piece ends: after a paragraph, a line, a sentence or a word if there is one."""
    limit = start + size
    if limit >= len(text):
        return len(text)
    for separator in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(separator, start + size // 2, limit)) >= 0:
            return found + len(separator)
    return limit
