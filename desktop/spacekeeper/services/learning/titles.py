"""A short title for a proposed memory."""

import re

from spacekeeper.services.learning.sentences import sentences

LONGEST_TITLE = 60
_SHORTEST_CLAUSE = 20
_LEAD_IN = re.compile(
    r"^(?:(?:from now on|going forward|in (?:the )?future|please|remember(?: that)?)[,:]? )+",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;:] | [-–—] | \(| because |[，、；]")
_DANGLING = re.compile(r"(?: (?:a|an|the|and|or|of|to|in|on|at|by|for|with|as|is|are))+$")


def title_for(text: str, suggested: str = "") -> str:
    return _shortened(suggested) or _shortened(text) or "Untitled"


def _shortened(text: str) -> str:
    text = text[:1000]
    first = next(iter(sentences(text)), None)
    title = " ".join(first.of(text).replace("`", "").replace("**", "").split()) if first else ""
    title = _LEAD_IN.sub("", title).rstrip(".。!！;:, ")
    if title.partition(" ")[0].isalpha() and title.partition(" ")[0].islower():
        title = title[0].upper() + title[1:]
    if len(title) <= LONGEST_TITLE:
        return title
    head = title[:LONGEST_TITLE]
    if clauses := [end.start() for end in _CLAUSE_END.finditer(head, _SHORTEST_CLAUSE)]:
        return head[: clauses[-1]]
    space = head.rfind(" ", _SHORTEST_CLAUSE)
    return _DANGLING.sub("", head[:space] if space > 0 else head[:-1]) + "…"
