"""How strong the evidence is that a sentence is meant to outlast its job.

In real work nearly every sentence that sounds like a rule is a requirement of the task at hand.
So sounding like one is never enough.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.records.memory.patterns import matching
from spacekeeper.services.learning.builtin.clauses import as_memory, without_urging
from spacekeeper.services.learning.builtin.cues import CUES, STANDING, TASK_VERBS
from spacekeeper.services.learning.builtin.remarks import Remark
from spacekeeper.services.learning.triggers import trigger_of_correction
from spacekeeper.services.learning.words import wording

# Sentences in a turn. A longer one is a specification, a review or an unmarked paste.
_SHORT_TURN = 6
_MOST_WORDS, _WORDS_OF_A_FACT = 14, 8  # That carry meaning.
_FEWEST_WORDS, _CURT = 2, 3
_LEAST_NEWS = _LEAST_FORBIDDEN_ALIKE = 0.6
_SURE = 1.5  # In log-odds.
_VERBS = wording(TASK_VERBS).words
_DEEDS = _VERBS - wording("add put use make write include create leave keep").words
_UNSETTLED = ("supposing", "pointing", "trouble", "enquiring", "hearsay", "asking", "progress")
_OF_THE_TASK = (*_UNSETTLED, "wish", "interface", "ongoing")
_CLAUSE = re.compile(r"[,;:] (?:and |but |so )?| [-–—] | and ")
# Such as `getUser`, `user_id`, `--json`, `#12` and `src/main.c`.
_OF_THE_CODE = re.compile(r"\b[a-z]+[A-Z]|\w_\w|(?<!\S)(?:--?|[#@/])\w|\w\(|/\S*\.\w")
_FORBIDDING = re.compile(
    r"(?:please |just |you (?:should|must) )?(?:don['’]?t|do not|stop|avoid|never(?! mind))\b", re.I
)
_CONTRAST = re.compile(r"\w`?,? (?:instead of|rather than) |\w`?, (?:not|never) ", re.IGNORECASE)
_MEANS = re.compile(r"\b(?:use|using|with|via|through|instead)\b", re.IGNORECASE)
_OTHER_WAY = re.compile(r"(?:^|[,;:.!–—-] )(?:(?:we|please|just|always) )*use \S", re.IGNORECASE)
_TO_REMEMBER = re.compile(
    r"(?:\w+,? )?(?:remember|keep in mind|bear in mind)(?: that\b|(?: this)?[,:])"
    r"|(?:note )?for (?:the record|future reference|next time)",
    re.IGNORECASE,
)
_SAYS_FOR_GOOD = re.compile(r"\b(?:from now on|going forward|in future)\W*$", re.IGNORECASE)


class Work:
    """What the agent has read, run and said in the job."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._turns = turns

    def is_news(self, remark: Remark) -> bool:
        """A requirement speaks in the words of the work; a lasting fact brings its own."""
        words = wording(remark.text).words
        said = self._said_before(remark)
        new = [word for word in words if word not in self._seen and word not in said]
        return len(new) >= max(_LEAST_NEWS * len(words), _FEWEST_WORDS)

    @cached_property
    def _seen(self) -> str:
        steps = (turn for turn in self._turns if turn.speaker == "tool")
        return " ".join(f"{step.command} {step.text}" for step in steps).casefold()

    def _said_before(self, remark: Remark) -> str:
        """Less its last reply, which a correction repeats; later ones repeat the person."""
        said: list[str] = []
        for turn in self._turns:
            if turn.speaker == "person" and remark.text in " ".join(turn.text.split()):
                break
            said += [turn.text] if turn.speaker == "assistant" else []
        return " ".join(said[:-1]).casefold()


def is_standing(remark: Remark) -> bool:
    """The person says that it is for good, at the start of a clause or at the very end."""
    text, clauses = remark.text, _clauses(remark.text)[:3]
    is_declared = _SAYS_FOR_GOOD.search(text) or _TO_REMEMBER.match(text)
    if is_declared or any(map(_opens_for_good, clauses)):
        return not _has_cue(text, ("supposing", "enquiring", "hearsay", "trouble", "ongoing"))
    is_rule = any(CUES["rule_opening"].match(clause) for clause in clauses)
    text = without_urging(text)
    return is_rule and is_brief(remark) and not _has_cue(text, (*_UNSETTLED, "interface"))


def is_practice(remark: Remark) -> bool:
    """It sets our way against another, so it has the words of the work and lasts all the same."""
    text = as_memory(remark.text).replace(" here", "")  # With "we", it means the project.
    is_ours = CUES["we_do"].match(text) and _CONTRAST.search(text)
    return bool(is_ours) and is_plain(replace(remark, text=text))


def is_fact(remark: Remark, work: Work, margin: float) -> bool:
    """A long statement mostly describes the work, so it needs a surer margin."""
    is_short = len(wording(remark.text).words) <= _WORDS_OF_A_FACT or margin > _SURE
    is_short = is_short and remark.turn_length <= _SHORT_TURN
    return is_short and is_plain(remark) and not _is_order(remark) and work.is_news(remark)


def is_plain(remark: Remark) -> bool:
    """A short, settled statement that names nothing in the code."""
    text = remark.text
    return is_brief(remark) and not _has_cue(text, _OF_THE_TASK) and not _OF_THE_CODE.search(text)


def _is_order(remark: Remark) -> bool:
    """An order is for the task at hand, unless it is marked as standing or it recurs."""
    clauses = _clauses(remark.text)
    return any(CUES["request"].match(clause) or _FORBIDDING.match(clause) for clause in clauses)


def is_correction(remark: Remark) -> bool:
    """It says what not to do, or how else to do it. Said once, that may be about this task alone.

    A state ("we have conflicts") and a task ("rebase first") come back too, and correct nothing.
    """
    text, said = remark.text, wording(remark.text)
    objects = remark.interrupts or text.lower().startswith("no, ") or "instead" in text
    is_against = (
        any(map(_FORBIDDING.match, _clauses(text)))
        or (_CONTRAST.search(text) and (_is_order(remark) or len(said.words) <= _CURT))
        or (objects and _is_order(remark) and _MEANS.search(text))
    )
    unsettled = [cue for cue in _UNSETTLED if cue != "pointing"]
    is_settled = len(said.words) >= _FEWEST_WORDS and not _has_cue(remark.text, unsettled)
    # A long opening message is a prompt, and one that is used again says all its lines again.
    is_reply = remark.turn_length <= _SHORT_TURN or bool(remark.answers)
    return bool(is_against) and is_settled and is_reply and is_brief(remark)


def replaces_a_command(remark: Remark, text: str, commands: Sequence[str]) -> bool:
    """`text` rules out, with no condition, a command that the job ran, and says what to use."""
    is_settled = is_brief(remark) and not _has_cue(text, ("supposing", "enquiring", "hearsay"))
    if not (is_settled and _OTHER_WAY.search(text)):  # First, as the commands are slow to parse.
        return False
    ban = trigger_of_correction(text, text, "", commands)
    return bool(ban and ban.is_forbidden and any(matching([ban.pattern], c) for c in commands))


def forbid_the_same(one: str, other: str) -> bool:
    first, second = wording(one).denied, wording(other).denied
    is_alike = len(first & second) >= _LEAST_FORBIDDEN_ALIKE * min(len(first), len(second))
    return is_alike and bool((first & second) - _VERBS)


def forbid_other_deeds(one: str, other: str) -> bool:
    """Such as pushing to a branch and merging it, which an embedding takes for the same."""
    first, second = (wording(text).denied & _DEEDS for text in (one, other))
    return bool(first and second) and first.isdisjoint(second)


def is_brief(remark: Remark) -> bool:
    words = wording(remark.text).words
    return (remark.turn_length <= _SHORT_TURN or remark.is_aside) and len(words) <= _MOST_WORDS


def _clauses(text: str) -> list[str]:
    return [without_urging(clause) for clause in _CLAUSE.split(text) if clause.strip()]


def _opens_for_good(clause: str) -> bool:
    found = STANDING.match(clause)
    return bool(found) and not clause.lower().startswith("by default")


def _has_cue(text: str, names: Sequence[str]) -> bool:
    unscoped = CUES["scope"].sub("", text)  # "In this repo" points at nothing that passes.
    return any(CUES[name].search(unscoped) for name in names)
