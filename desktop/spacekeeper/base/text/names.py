"""File names made from titles."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

# In bytes, which is what file systems limit; it leaves room for suffixes and Windows' paths.
_LONGEST_SLUG = 60


def slug(title: str, fallback: str) -> str:
    """Lower-case words and hyphens, valid on Linux, macOS and Windows."""
    from pathvalidate import is_valid_filename

    letters = unicodedata.normalize("NFC", title[:400].lower())
    spaced = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" else " "
        for letter in re.sub("['’]", "", letters)
    )
    whole = "-".join(spaced.split())
    name = whole.encode()[:_LONGEST_SLUG].decode(errors="ignore")
    if name != whole and (last_gap := whole.rfind("-", len(name) // 2, len(name) + 1)) > 0:
        name = name[:last_gap]
    if not name:
        return fallback
    return name if is_valid_filename(name, platform="universal") else f"{name}-{fallback}"


def first_free(stem: str, suffix: str, is_taken: Callable[[str], bool]) -> str:
    """`stem` + `suffix`, with -2, -3 and so on between them only after a collision."""
    names = (f"{stem}{suffix}" if n == 1 else f"{stem}-{n}{suffix}" for n in count(1))
    return next(name for name in names if not is_taken(name))
