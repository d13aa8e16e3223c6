"""How strong the evidence is that a sentence is meant to outlast its job.

In real work nearly every sentence that sounds like a rule is a requirement of the task at hand.
So sounding like one is never enough.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from spacekeeper.agents.conversation import Turn
from spacekeeper.learning.builtin.clauses import as_memory
from spacekeeper.learning.builtin.cues import CUES, STANDING
from spacekeeper.learning.builtin.remarks import Remark
from spacekeeper.learning.wording import wording

# Sentences in a turn. A longer one is a specification, a review or an unmarked paste.
_SHORT_TURN = 6
_MOST_WORDS = 14  # That carry meaning.
_FEWEST_WORDS = 2
_LEAST_NEWS = 0.6
_UNSETTLED = ("supposing", "pointing", "trouble", "enquiring", "hearsay", "asking", "progress")
_OF_THE_TASK = (*_UNSETTLED, "wish", "interface", "ongoing")
_CLAUSE = re.compile(r"[,;:] (?:and |but |so )?| [-–—] | and ")
# Such as `getUser`, `user_id`, `--json`, `#12` and `src/main.c`.
_OF_THE_CODE = re.compile(r"\b[a-z]+[A-Z]|\w_\w|(?<!\S)(?:--?|[#@/])\w|\w\(|/\S*\.\w")
_ORDER = re.compile(rf"{CUES['request'].pattern}|don't|do not|stop", re.IGNORECASE)
_TO_REMEMBER = re.compile(
    r"(?:\w+,? )?(?:remember|keep in mind|bear in mind)(?: that\b|(?: this)?[,:])"
    r"|for (?:the record|future reference)",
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
    return is_rule and is_brief(remark) and not _has_cue(text, (*_UNSETTLED, "interface"))


def is_plain(remark: Remark) -> bool:
    """A short, settled statement that names nothing in the code."""
    text = remark.text
    return is_brief(remark) and not _has_cue(text, _OF_THE_TASK) and not _OF_THE_CODE.search(text)


def is_order(remark: Remark) -> bool:
    """An order is for the task at hand, unless it is marked as standing or it recurs."""
    return any(_ORDER.match(clause) for clause in _clauses(remark.text))


def is_correction(remark: Remark) -> bool:
    """It tells the agent to do otherwise. Said once, that may be about this task alone."""
    said = wording(remark.text)
    is_against = remark.interrupts or remark.text.lower().startswith("no, ")
    is_against = is_against or bool(wording(remark.text.replace(" to stop ", " ")).denied)
    unsettled = [cue for cue in _UNSETTLED if cue != "pointing"]
    is_settled = len(said.words) >= _FEWEST_WORDS and not _has_cue(remark.text, unsettled)
    return is_against and is_settled and is_brief(remark)


def is_brief(remark: Remark) -> bool:
    words = wording(remark.text).words
    return remark.turn_length <= _SHORT_TURN and len(words) <= _MOST_WORDS


def _clauses(text: str) -> list[str]:
    return [as_memory(clause) for clause in _CLAUSE.split(text) if clause.strip()]


def _opens_for_good(clause: str) -> bool:
    found = STANDING.match(clause)
    return bool(found) and not clause.lower().startswith("by default")


def _has_cue(text: str, names: Sequence[str]) -> bool:
    unscoped = CUES["scope"].sub("", text)  # "In this repo" points at nothing that passes.
    return any(CUES[name].search(unscoped) for name in names)
