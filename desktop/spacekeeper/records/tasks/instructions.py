"""Telling a post that gives someone work from one that only talks to them."""

import re
from collections.abc import Sequence

from spacekeeper.records.roster.mentions import Mentions
from spacekeeper.records.roster.roster import PERSON
from spacekeeper.records.team.offers import TEAM_THREAD
from spacekeeper.records.threads import table
from spacekeeper.records.threads.record import Thread
from spacekeeper.store.core.store import Store

_SENTENCE_END = re.compile(r"(?<=[.!?？])\s+|\n+")
_MENTION = re.compile(r"^(?:@\S+[\s,:]*)+")
_REQUEST = re.compile(
    r"\bplease\b|\b(?:can|could|would|will) you (?!tell|explain|say|remind|show)", re.IGNORECASE
)
_COURTESY = re.compile(
    r"(?:(?:hi|hello|hey|(?:good )?morning|thanks?(?: you)?|ok(?:ay)?|yes|no|great|good|nice|"
    r"perfect|got it|sorry|all|team|everyone|a lot|(?:so|very) much|cheers|sure|fine|noted|"
    r"(?:sounds|looks) (?:good|great|right)|that help(?:s|ed)|well done|for that)\b\W*)*",
    re.IGNORECASE,
)
_LONGEST_TALK = 2000
# How news for a colleague begins, as no order does.
_TELLING = re.compile(
    r"\W*(?:i|we|you|he|she|it|they|the|an?|this|that|these|those|t?here|my|our|your|his|her|their"
    r"|fyi|just|heads|done|agreed|welcome|congrat\w+|great|good|nice|thanks?|yes|no|sorry)\b",
    re.IGNORECASE,
)
# It points back at what was said, or asks for a change to it.
_GOING_ON = re.compile(
    r"\b(?:it|that|this|them|those|these|one|instead|again|also|too|more|less|shorter|longer)\b"
    r"|^\W*(?:(?:please|(?:can|could|would) you) )*(?:and|but|now|ok(?:ay)?|sure|go|continue|carry"
    r"|proceed|try|add|include|remove|drop|leave|keep|use|change|shorten|expand|rewrite|redo"
    r"|do not|don['’]t|not|actually|perfect|sounds|looks|explain|tell)\b",
    re.IGNORECASE,
)


def work_in(
    store: Store, thread: Thread, post: str, agents: Sequence[str]
) -> list[tuple[str, str]]:
    """Each who is given work by the post, agents first, with the task's text.

    What follows an agent's answer is a reply to it, unless it calls on the agent by name.
    """
    named, said = Mentions.of(store).addressed(post)
    if not is_instruction(said):
        return []
    actors = [f"agent:{agent}" for agent in agents]
    is_reply = not named and _is_reply(store, thread, said, actors)
    is_news = _TELLING.match(said) and not _REQUEST.search(said)
    people = [] if is_news else [member for member in named if member.kind == PERSON]
    for_agents = [] if is_reply else [(actor, post) for actor in actors]
    return [*for_agents, *((member.actor, said[:1].upper() + said[1:]) for member in people)]


def _is_reply(store: Store, thread: Thread, post: str, actors: Sequence[str]) -> bool:
    """A thread is about one piece of work. Only in the team's own is new work given too."""
    not_cards = "WHERE thread = ? AND (job != '' OR about = '')"
    messages = table.messages(store.cache.db, not_cards, thread.name)
    senders = {actor.casefold() for actor in actors}
    last = next((m for m in reversed(messages) if m.sender.casefold() in senders), None)
    if last is None or thread.name != TEAM_THREAD:
        return last is not None
    has_asked = "?" in last.text.rstrip().rpartition("\n")[2]
    return has_asked or bool(_TELLING.match(post) or _GOING_ON.search(post[:_LONGEST_TALK]))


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
