"""A reader and the checks, without a space around them."""

from spacekeeper.agents.conversation import Turn
from spacekeeper.learning.checks import Kept, check
from spacekeeper.learning.wording import wording

SPEAKERS = {"user": "person", "assistant": "assistant", "tool": "tool"}
MOST_RELATED = 8


def turns_of(messages):
    return [Turn(SPEAKERS.get(m["role"], "injected"), m["content"]) for m in messages]


def search_in(memories):
    """Like full-text search, it finds only the memories that share a word with the query."""

    def related(text):
        words = wording(text).words
        shared = {m: len(words & wording(f"{m.title} {m.text}").words) for m in memories}
        return sorted(filter(shared.get, memories), key=shared.get, reverse=True)[:MOST_RELATED]

    return related


def kept_from(reader, turns, memories=()):
    related = search_in(memories)
    reading = reader.read([turn for turn in turns if turn.speaker != "injected"], related)
    kept = []
    for candidate in reading.candidates:
        result = check(candidate, turns, related, [earlier.text for earlier in kept], [])
        if isinstance(result, Kept):
            kept.append(result)
    return kept
