"""Whether two texts say the same thing, or speak of the same thing.

One word put in the place of another is never "the same": it may be a name or a value, and a
missed correction costs more than a repeated proposal.
"""

from spacekeeper.services.learning.sentences import statements
from spacekeeper.services.learning.words import Wording, is_unspaced, wording

_WORDS_PER_ADDED_WORD = 5
_LIMITING = wording("only except unless before after until least most").words


def is_same(one: str, other: str) -> bool:
    first, second = wording(one), wording(other)
    if not first.words or not second.words:
        return one.casefold().split() == other.casefold().split()
    return _adds_nothing(first, second) and _adds_nothing(second, first)


def already_says(text: str, claim: str) -> bool:
    """Whether every statement of the claim is somewhere in the text, perhaps reworded."""
    whole, claimed = wording(text), wording(claim)
    if not claimed.words:
        return is_same(text, claim)
    if len(claimed.words - whole.words) * _WORDS_PER_ADDED_WORD > len(claimed.words):
        return False
    if _adds_nothing(claimed, whole):
        return True
    known = {wording(span.of(text)) for span in statements(text)}
    parts = (wording(span.of(claim)) for span in statements(claim))
    return all(
        not part.words or part in known or any(_adds_nothing(part, old) for old in known)
        for part in parts
    )


def is_revision(old: str, new: str) -> bool:
    """Whether `new` is nearly `old`, with a number, day, name or negation changed or added."""
    before, after = wording(old), wording(new)
    shared = before.words & after.words
    gone, come = before.words - shared, after.words - shared
    only_figures = gone and come and gone | come <= {*before.figures, *after.figures}
    if len(shared) < (1 if only_figures else 2) or is_same(old, new):
        return False
    if not gone:
        return len(come) <= len(shared)
    if _changes_figures(before, after):
        gone, come = gone - set(before.figures), come - set(after.figures)
        # With another subject as well ("staging", "production") it is another fact.
        return not (gone and come) and len(shared) >= len(gone) + len(come)
    if gone <= set(before.capitalised) and come & set(after.capitalised):
        return len(come - set(after.capitalised)) <= 1
    return _contradicts(before, after) and len(shared) >= len(gone) + len(come)


def differs_in_detail(one: str, other: str) -> bool:
    """Whether two texts on one subject give other figures, or one denies what the other says."""
    first, second = wording(one), wording(other)
    return _changes_figures(first, second) or _contradicts(first, second)


def swaps_a_name(one: str, other: str) -> bool:
    """Whether each has a name that the other lacks."""
    first, second = wording(one), wording(other)
    return bool(set(first.capitalised) - second.words and set(second.capitalised) - first.words)


def is_sibling(one: str, other: str) -> bool:
    """Whether they give different figures for two things of a kind, such as two servers' ports."""
    first, second = wording(one), wording(other)
    swapped = (first.words ^ second.words) - {*first.figures, *second.figures}
    return _changes_figures(first, second) and len(swapped) == 2 and len(swapped & first.words) == 1


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that the other has too."""
    first, second = wording(one).words, wording(other).words
    return len(first & second) / max(1, min(len(first), len(second)))


def share_found(part: str, text: str) -> float:
    """The share of the part's words that are in the text."""
    words = wording(part).words
    return len(words & wording(text).words) / max(1, len(words))


def _adds_nothing(new: Wording, old: Wording) -> bool:
    added, missing = new.words - old.words, old.words - new.words
    if (added and missing) or len(added) * _WORDS_PER_ADDED_WORD > len(new.words):
        return False
    if any(is_unspaced(word) for word in added):  # One character can be a negation.
        return False
    if len(missing) > len(new.words) or (added | missing) & _LIMITING:
        return False
    if added & {*new.figures, *new.capitalised} or _changes_figures(old, new):
        return False
    return not _contradicts(old, new) and not _swaps_names(old, new)


def _changes_figures(old: Wording, new: Wording) -> bool:
    if not old.figures or not new.figures:
        return False
    # A day may move to the front of a sentence, but two numbers may not change places.
    return sorted(old.figures, key=str.isalpha) != sorted(new.figures, key=str.isalpha)


def _contradicts(one: Wording, other: Wording) -> bool:
    first, second = one.denied & other.words, other.denied & one.words
    return bool(first or second) and not first & second


def _swaps_names(one: Wording, other: Wording) -> bool:
    both = set(one.capitalised) & set(other.capitalised)
    first, second = (
        list(dict.fromkeys(name for name in side.capitalised if name in both))
        for side in (one, other)
    )
    return first != second
