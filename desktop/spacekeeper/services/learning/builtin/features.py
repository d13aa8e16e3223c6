"""What the two classifiers see: named features, and for a sentence also its vector."""

import re
from itertools import pairwise

from spacekeeper.services.learning.builtin.cues import CHANGE, CUES
from spacekeeper.services.learning.similarity import is_revision, overlap, share_found
from spacekeeper.services.learning.words import word_set, wording

Features = dict[str, float]

_WORD = re.compile(r"[\w']+|[,:;]")
_NO_APOSTROPHE = re.compile(
    r"\b(?:(?:do|does|did|is|are|wo|ca|have|has)n(?=t\b)|i(?=m\b|ve\b)|(?:that|there)(?=s\b))", re.I
)
_GRAMMAR = word_set(
    """i me my we us our you your it its they the a an this that these those is are was were be
    been am do does did don't doesn't isn't not no has have had will would should must can to of
    in on at by for with from as and or but so if when before after all every any only always
    never now please use go goes i'm it's we're we've i've that's there than without , : ;"""
)
_PATTERN_WEIGHT = 0.35  # There are many of them, and each says less than a cue.


def normalised(sentence: str) -> str:
    """Hurried typing, without apostrophes or a full stop, should score like careful typing."""
    return _NO_APOSTROPHE.sub(r"\g<0>'", sentence.replace("’", "'")).rstrip(".。")


def sentence_features(sentence: str) -> Features:
    sentence = normalised(sentence)
    features = {f"cue:{name}": 1.0 for name, cue in CUES.items() if cue.search(sentence)}
    words = _WORD.findall(sentence)
    features[f"length:{min(len(words) // 5, 5)}"] = _PATTERN_WEIGHT
    # The vector says what a sentence is about; its skeleton says what it is doing.
    skeleton = ["^", *(_shape(word, first=not at) for at, word in enumerate(words)), "$"]
    for pattern in (*skeleton[1:-1], *map(" ".join, pairwise(skeleton))):
        features[f"pattern:{pattern}"] = _PATTERN_WEIGHT
    return features


def correction_features(old: str, new: str, closeness: float) -> Features:
    """For a memory's statement and a sentence that may replace it."""
    before, after = wording(old), wording(new)
    kinds = [{figure.isalpha() for figure in side.figures} for side in (before, after)]
    return {
        "closeness": closeness * 4,
        "overlap": overlap(old, new),
        "old_words_kept": share_found(old, new),
        "change": float(bool(CHANGE.search(new))),
        "revision": float(is_revision(old, new)),
        "same_kind_of_figure": float(bool(kinds[0] & kinds[1])),
    }


def _shape(word: str, first: bool) -> str:
    lower = word.lower()
    if lower in _GRAMMAR:
        return lower
    if word[0].isdigit():
        return "0"
    if word[0].isupper() and not first:
        return "Name"
    return next((f"-{end}" for end in ("ing", "ed", "ly", "s") if lower.endswith(end)), "-")
