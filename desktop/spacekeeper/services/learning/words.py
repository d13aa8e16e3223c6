"""A text reduced to the words that carry its meaning."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_TOKEN = re.compile(
    rf"[{UNSPACED}]+|\d+(?:[.:]\d+)*|[^\W\d_{UNSPACED}]+(?:'[a-zA-Z]+|\+\+|#)?|[,;:.!?](?=\s)"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NOUN_ENDINGS = ("s", "ing", "tion", "ment")  # An opening "Backups" is no name.
_CACHED_LENGTH = 2_000


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLERS = word_set(
    """a an the this that these those it its is are was were be been being am do does did done
    have has had will would shall should must can could i me my we us our you your he him his she
    her they them their to of in on at by for with from as and or but so then than there here
    which who what when where how if also just please now always every each all any ever very
    really actually too into up out get gets go goes going need needs want wants user person
    remember note btw fyi ok okay yes way let instead still"""
)
_NEGATIONS = word_set(
    """not no never none nobody nothing neither nor without cannot dont avoid stop stopped
    nicht nie kein keine keinen keinem keiner niemals ohne niet nooit geen zonder nunca jamas
    ningun ninguna jamais pas aucun aucune sans non mai senza nao nem inte aldrig ikke aldri ei
    nigdy nikdy degil asla khong tidak jangan bukan не нет никогда нельзя ні ніколи δεν μην לא
    لا नहीं 안 못 않는다 않습니다 마세요 금지"""
)
# Scripts without spaces have their grammar inside the run of characters.
_UNSPACED_DENIAL = re.compile(
    "不再|不要|不能|不用|不得|禁止|[不没沒别勿]|ない|ません|ではなく|ไม่|อย่า|ห้าม"
)
_UNSPACED_GRAMMAR = re.compile(
    "[\u3041-\u309f]+|[现現]在|已[经經]|以[后後]|今[后後]|改[为為成到]?|[变變][为為成更]|[每毎]|[的了是在于於请請都要]"
)
_UNSPACED_CLAUSE = re.compile(f"[。、]|(?<=[{UNSPACED}])[,;!?]")
_UNSPACED_DAY = re.compile("(?:周|週|星期|礼拜)([一二三四五六日天])|週?([月火水木金土日])曜日?")
_WEEK = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "sunday"]
_DAY_NAMES = dict(zip("一二三四五六日天", _WEEK, strict=True)) | dict(
    zip("月火水木金土", _WEEK, strict=False)
)
_VERBATIM_WORD = re.compile(r"[^\s.,;:!“”\"`*。，、；：！–—-]+")
_OMISSIBLE = word_set(
    """a an the our my please always just also and so oh ok okay yes actually btw fyi by way from
    now on going forward in future remember note that"""
)
_DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday weekend weekday")
_MONTHS = word_set(
    "january february march april may june july august september october november december"
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_SAME_MEANING = {
    **{word: str(value) for value, word in enumerate(_NUMBERS.split())},
    "ran": "run",
    "sent": "send",
    "kept": "keep",
    "built": "build",
    "made": "make",
    "written": "write",
    "wrote": "write",
    "given": "give",
    "held": "hold",
    "paid": "pay",
    "db": "database",
    "repo": "repository",
    "prod": "production",
    "docs": "documentation",
    "like": "prefer",
    "likes": "prefer",
    "stored": "keep",
    "store": "keep",
    "stores": "keep",
}


@dataclass(frozen=True)
class Wording:
    words: frozenset[str]  # Stems; pairs of characters in scripts without spaces.
    denied: frozenset[str]  # Those that follow "not", "never", "instead of" and the like.
    figures: tuple[str, ...]  # Numbers, days and months, in order.
    capitalised: tuple[str, ...]  # In order; a sentence's first word may be a name too.


def wording(text: str) -> Wording:
    # Every candidate meets the same thousands of proposals.
    return _cached(text) if len(text) <= _CACHED_LENGTH else _analyse(text)


def is_verbatim(claim: str, sentence: str) -> bool:
    """Whether the claim is the whole sentence, in order, less only words known to say nothing.

    No list has every language's "not", so a word that we do not know may never be left out.
    """
    wanted, said = (_VERBATIM_WORD.findall(text.casefold()) for text in (claim, sentence))
    for word in said:
        if wanted[:1] == [word]:
            del wanted[0]
        elif word not in _OMISSIBLE:
            return False
    return bool(claim) and not wanted and not sentence.endswith(("?", "？"))


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED_RUN.match(word))


def _analyse(text: str) -> Wording:
    words: dict[str, None] = {}
    denied: set[str] = set()
    figures: list[str] = []
    capitalised: list[str] = []
    denying = choosing = False
    for token, following in pairwise([*_tokens(text), ""]):
        word = token.casefold()
        if word in ",;:.!?" or word == "but":
            denying = choosing = False
        elif word in _NEGATIONS or word == "instead" or word.endswith("n't"):
            denying = True
        elif word == "rather":
            choosing = True
        elif (word == "than" and choosing) or (word == "over" and not following[:1].isdigit()):
            denying = True
        elif (word := word.partition("'")[0]) not in _FILLERS and not (
            denying and word in ("longer", "anymore")
        ):
            word = _SAME_MEANING.get(word, word)
            stem = _stem(word)
            words[stem] = None
            if denying:
                denied.add(stem)
            if word[0].isdigit() or word.removesuffix("s") in _DAYS or word in _MONTHS:
                figures.append(stem)
            elif token[0].isupper() and (len(words) > 1 or not word.endswith(_NOUN_ENDINGS)):
                capitalised.append(stem)
    return Wording(frozenset(words), frozenset(denied), tuple(figures), tuple(capitalised))


_cached = lru_cache(maxsize=20_000)(_analyse)


def _tokens(text: str) -> Iterator[str]:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    plain = _THOUSANDS.sub("", unicodedata.normalize("NFC", plain))
    if _UNSPACED_RUN.search(plain):
        plain = ", ".join(map(_spaced, _UNSPACED_CLAUSE.split(plain)))
    for token in _TOKEN.findall(plain):
        if len(token) > 2 and is_unspaced(token):
            yield from (token[at : at + 2] for at in range(len(token) - 1))
        else:
            yield token


def _spaced(clause: str) -> str:
    """With days and denials as English has them. Japanese denies at the end of the clause."""
    clause = _UNSPACED_DAY.sub(lambda day: f" {_DAY_NAMES[day[1] or day[2]]} ", clause)
    clause, denials = _UNSPACED_DENIAL.subn(" ", clause)
    return ("not " if denials else "") + _UNSPACED_GRAMMAR.sub(" ", clause)


def _stem(word: str) -> str:
    if len(word) < 3 or not word.isalpha():
        return word
    if word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and not word.endswith("ss"):
        word = word.removesuffix("s")
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 2:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
