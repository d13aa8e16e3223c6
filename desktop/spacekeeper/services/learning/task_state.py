"""Tells how far a task has got, which is stale tomorrow, from what stays true."""

import re

from spacekeeper.services.learning.sentences import sentences

_STANDING = re.compile(
    r"\b(?:always|never|every|each|whenever|from now on|going forward|by default|usually|on purpose"
    r"|must|should|prefers?|policy|rule|convention)\b|^(?:if|when|do not|don['’]t)\b",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"""\b(?:for\ now|for\ the\ moment|right\ now|so\ far|this\ time|just\ this\ once|for\ today
      | (?:in|for)\ this\ (?:session|chat|conversation|task)|halfway|half-way|next\ step\ is
      | (?:is|are|still)\ (?:in\ progress|pending|underway|unfinished|blocked)
      | (?:is|are|am)\ (?:still\ |now\ |currently\ )?
        (?:waiting|awaiting|failing|passing|debugging|investigating|working\ on)
      | (?:i|we)['’](?:m|re)\ (?:still\ |currently\ )?(?:waiting|debugging|working\ on)
      | still\ (?:needs?|ha(?:ve|s)\ to|fail(?:s|ing)?|to\ do|broken)
      | not\ yet|(?:not|n['’]t)\ (?:been\ )?\w+\ yet|left\ to\ \w+|remains?\ to\ be|left\ off
      | (?:files?|tests?|items?|steps?|tasks?|pages?)\ (?:are\ )?(?:left|remain(?:ing)?)
      | \d+\ (?:out\ )?of\ (?:the\ )?\d+\ (?:\w+\ ){0,2}(?:done|migrated|converted|pass|finished)
      | (?:tests?|build)\ (?:now\ pass(?:es)?|pass(?:es)?\ now|passed|failed)
      | (?:just|already)\ (?:finished|fixed|pushed|merged|committed|ran)
      | (?:has|have)\ been\ (?:fixed|pushed|merged|committed|completed)
      | unpushed|uncommitted)\b
    | ^(?:todo|wip|status|next\ steps?):
    | ^(?:the\ )?(?:user|person|assistant)\ (?:asked|requested|fixed|ran|is\ asking)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def is_task_state(text: str) -> bool:
    """The first sentence makes the point; a later one may add how things stand today."""
    point = next((span.of(text) for span in sentences(text)), "")
    return bool(_PASSING.search(point)) and not _STANDING.search(text)
