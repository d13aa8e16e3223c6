"""Cuts the one-off request and the small talk away from a statement."""

import re

from spacekeeper.services.learning.builtin.cues import HABIT, STANDING, TASK_VERBS
from spacekeeper.services.learning.words import wording

_VERBS = re.sub(r"\s", "", TASK_VERBS)
_FEWEST_WORDS = 4
_TRAILING_REQUEST = re.compile(
    rf"""(?:,?\ so\ (?:please\ |just\ )?(?:{_VERBS})\b(?!\ (?:is|are)\b)
      | (?:[,;]|\ [-–—])\ (?:so\ |and\ )?(?:please\ \w+|(?:can|could|would)\ you)\b
      | (?:[,;]|\ [-–—])\ (?:and\ )?(?:fix|redo|update|change|rewrite)\ (?:it|this|that|the)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_LEADING_REQUEST = re.compile(
    rf"""^(?:please\ )?(?:{_VERBS})\b.*?(?:[,;]|\ [-–—]|\ and)\ (?:and\ |but\ )?
    (?=from\ now\ on|going\ forward|in\ (?:the\ )?future|remember\b|(?:keep|bear)\ in\ mind)""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDITION = re.compile(r"\b(?:if|when|unless|before|after)\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"""^(?:(?:(?:oh|ah|ok(?:ay)?|no|nope|yes|yeah|well|wait|stop|oh\ right|right
            |thanks|great|good|sorry|note|correction|(?:small|quick|one)\ (?:correction|note|thing)
            |one\ more\ thing|update|remember(?:\ this)?|for\ the\ record
            |for\ (?:your\ |future\ )?reference|heads[- ]up|just\ so\ you\ know
            |that['’]?s\ (?:wrong|outdated|out\ of\ date|changed))(?:[,:;]|\ [-–—])
        | (?:actually|also|and|but|btw|by\ the\ way|fyi|oh)(?:[,:]|\ [-–—])?
        | (?:please\ )?(?:remember|note|(?:keep|bear)\ in\ mind)\ that)\ )+""",
    re.IGNORECASE | re.VERBOSE,
)
_DEPENDENT = re.compile(
    r"(?:(?:from now on|now),? )?(?:it|its|that|they|she|he|her|his|their|those|these"
    r"|this (?:is|was|means|has)|not any ?more|we \w+ed (?:it|that|them))\b",
    re.IGNORECASE,
)
_URGING = re.compile(
    r"^(?:please )?(?:(?:make|be) sure|remember|i (?:want|need|told) you) (?:to|you) ", re.I
)
_OBJECT = re.compile(r"\b(?:them|it(?! when| if)|(?:that|this|these|those)(?=\W*$| again))\b", re.I)


def without_request(sentence: str) -> str:
    """A piece of the sentence, so that it is still a quote."""
    if (lead := _LEADING_REQUEST.match(sentence)) and not HABIT.search(lead[0]):
        rest = sentence[lead.end() :]
        sentence = rest if len(rest.split()) > _FEWEST_WORDS else sentence
    if request := _TRAILING_REQUEST.search(sentence):
        head, tail = sentence[: request.start()], sentence[request.start() :]
        # In "If it fails, please ask" and "…, so run it every night" the request is the rule.
        is_rule = HABIT.search(tail) or STANDING.search(tail) or " every " in tail
        is_opening = STANDING.search(head) and len(STANDING.sub("", head).split()) < _FEWEST_WORDS
        is_condition = _CONDITION.match(_LEAD_IN.sub("", head)) or head.lower().startswith("when")
        if len(head.split()) >= _FEWEST_WORDS and not (is_rule or is_opening or is_condition):
            return head
    return sentence


def without_urging(sentence: str) -> str:
    """The order itself, less an opening such as "make sure to"."""
    return as_memory(_URGING.sub("", as_memory(sentence)))


def as_memory(statement: str) -> str:
    text = _LEAD_IN.sub("", statement).rstrip(",;: ") or statement
    first = text.partition(" ")[0].rstrip(",")
    if first.isalpha() and first.islower():
        text = text[0].upper() + text[1:]
    return text + "." if text[-1].isascii() and text[-1] not in ".!" else text


def is_dependent(statement: str) -> bool:
    """Whether it has a word such as "it" or "them", which only an earlier sentence explains."""
    text = _LEAD_IN.sub("", statement)
    if _DEPENDENT.match(text):
        return True
    # With no more than a verb before it, the sentence has named nothing that it could stand for.
    pronoun = _OBJECT.search(text := STANDING.sub("", text))
    return pronoun is not None and len(wording(text[: pronoun.start()]).words) <= 1
