"""Telling a post that gives an agent work from one that only talks to it."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?？])\s+|\n+")
_MENTION = re.compile(r"^(?:@\S+[\s,:]*)+")
_REQUEST = re.compile(
    r"\bplease\b|\b(?:can|could|would|will) you (?!tell|explain|say|remind|show)", re.IGNORECASE
)
_COURTESY = re.compile(
    r"(?:(?:hi|hello|hey|(?:good )?morning|thanks?(?: you)?|ok(?:ay)?|yes|no|great|good|nice|"
    r"perfect|got it|sorry|all|team|everyone|a lot)\b\W*)*",
    re.IGNORECASE,
)
_LONGEST_TALK = 2000


def is_instruction(post: str) -> bool:
    """Anything but questions and courtesies. A wrong yes costs one press, so doubt says yes."""
    if len(post) > _LONGEST_TALK:
        return True
    sentences = (_MENTION.sub("", part.strip()) for part in _SENTENCE_END.split(post))
    return any(
        _REQUEST.search(sentence)
        or not (sentence.endswith(("?", "？")) or _COURTESY.fullmatch(sentence))
        for sentence in sentences
    )
