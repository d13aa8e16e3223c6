"""Splitting text and queries into the same words."""

import re
import unicodedata
from itertools import pairwise

# Scripts written without spaces, or with endings attached: Thai to Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
)
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
# With the selector that follows an emoji, which would otherwise join the next word.
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LANGUAGE_NAME = re.compile(r"\b([a-z])(\+\+|#)(?!\w)")
_LONGEST_QUERY = 2000
_MOST_TERMS = 64

STOP_WORDS = frozenset(
    """a about am an and any are as at be been but by can could did do does for from had has have
    he her him his how i if in into is it its me my of on or our s she should so t than that the
    their them then there these they this to us was we were what when where which who whom why
    will with would you your""".split()  # noqa: SIM905
)


def indexable(text: str) -> str:
    """Folded, and with each character of an unspaced script a word of its own."""
    folded = _fold(text)
    if folded.isascii():
        return folded
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", folded)


def terms(query: str) -> list[str]:
    """The query's words in order. Unspaced scripts give pairs of characters, as phrases."""
    letters = (
        letter if unicodedata.category(letter)[0] in "LMN" else " "
        for letter in _fold(query[:_LONGEST_QUERY])
    )
    found: list[str] = []
    for word in _UNSPACED_RUN.sub(r" \1 ", "".join(letters)).split():
        is_run = len(word) > 1 and _UNSPACED_RUN.fullmatch(word)
        found += map(" ".join, pairwise(word)) if is_run else [word]
    return found


def telling(words: list[str]) -> list[str]:
    """Without stop words, which are slow and say little, unless there are no others."""
    return list(dict.fromkeys([w for w in words if w not in STOP_WORDS] or words))[:_MOST_TERMS]


def _fold(text: str) -> str:
    folded = text.casefold()
    if not folded.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", folded))
        folded = unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN_LETTERS)
    if "++" in folded or "#" in folded:
        # C++ and C# would otherwise both be just C.
        return _LANGUAGE_NAME.sub(lambda m: m[1] + ("sharp" if m[2] == "#" else "plusplus"), folded)
    return folded
