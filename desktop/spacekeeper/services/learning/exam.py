"""An exam for a background model: made-up jobs with known answers, read as real ones are."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.transcripts.conversation import Speaker, Turn
from spacekeeper.base.assets import RESOURCES
from spacekeeper.services.learning.checks import CheckedCandidate, check
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.reader import Known, Reader, Related
from spacekeeper.services.learning.words import wording

_SPEAKERS: dict[str, Speaker] = {"user": "person", "assistant": "assistant", "tool": "tool"}
_MOST_RELATED = 8


@dataclass(frozen=True)
class Marks:
    jobs: int
    precision: float  # The share of its proposals that were right; 0 if it made none.
    recall: float
    seconds: float
    tokens: int
    wrong: tuple[str, ...]
    missed: tuple[str, ...]  # The names of the jobs whose fact it did not find.


def sit(reader: Reader) -> Marks:
    jobs = json.loads((RESOURCES / "reader" / "exam.json").read_bytes())
    start, right, wrong, missed = time.monotonic(), 0, [], []
    for job in jobs:
        memories = [Known(str(n), "", text) for n, text in enumerate(job["memories"])]
        try:
            kept = read(reader, turns_of(job["messages"]), memories)
        except ModelError as error:
            if error.code != "malformed_reply":
                raise
            kept = []
        for fact in job["expect"]:
            if found := next((k for k in kept if _is_right(k, fact)), None):
                kept.remove(found)
                right += 1
            else:
                missed.append(job["name"])
        wrong += [proposal.text for proposal in kept]
    shares = (right / max(right + len(wrong), 1), right / (right + len(missed)))
    tokens = reader.model.tokens if reader.model else 0
    return Marks(len(jobs), *shares, time.monotonic() - start, tokens, (*wrong,), (*missed,))


def turns_of(messages: Sequence[Mapping[str, str]]) -> list[Turn]:
    return [Turn(_SPEAKERS.get(m["role"], "injected"), m["content"]) for m in messages]


def search_in(memories: Sequence[Known]) -> Related:
    """Like full-text search, it finds only the memories that share a word with the query."""

    def related(text: str) -> list[Known]:
        words = wording(text).words
        shared = {m: len(words & wording(f"{m.title} {m.text}").words) for m in memories}
        return sorted(filter(shared.get, memories), key=lambda m: -shared[m])[:_MOST_RELATED]

    return related


def read(
    reader: Reader, turns: Sequence[Turn], memories: Sequence[Known]
) -> list[CheckedCandidate]:
    """What would be proposed."""
    related, kept = search_in(memories), list[CheckedCandidate]()
    reading = reader.read(Part.of(turns), related)
    for candidate in reading.candidates:
        verdict = check(candidate, turns, related, [earlier.text for earlier in kept], [])
        kept += [verdict] if isinstance(verdict, CheckedCandidate) else []
    return kept


def _is_right(kept: CheckedCandidate, fact: Mapping[str, Any]) -> bool:
    target = str(fact["updates"]) if "updates" in fact else None
    return kept.updates == target and all(word in kept.text.lower() for word in fact["words"])
