"""Picks the few sentences of the person's that sound meant to last."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacekeeper.agents.conversation import Turn
from spacekeeper.learning.builtin.classifier import shipped
from spacekeeper.learning.builtin.clauses import as_memory, is_dependent
from spacekeeper.learning.builtin.corrections import Correction, find_correction, with_new_detail
from spacekeeper.learning.builtin.cues import CUES, HABIT, STANDING
from spacekeeper.learning.builtin.features import normalised, sentence_features
from spacekeeper.learning.builtin.remarks import Remark, remarks
from spacekeeper.learning.reader import Candidate, Dropped, Reading, Related
from spacekeeper.learning.similarity import already_says
from spacekeeper.models.embedder import Embedder

MOST_PICKS = 5
TOO_MANY = "The built-in reader keeps only its surest few."

# Margins are in log-odds. Contradicting a memory is evidence too, so a correction needs less.
_CORRECTION_ALLOWANCE = 2.5
_CONTEXT_ALLOWANCE = 2.5
_SEQUEL_ALLOWANCE = 1.0
_LONG_TURN = 12  # Sentences; beyond it a turn is usually a specification or an unmarked paste.
_LONG_TURN_PENALTY = 1.5
_SAME_POINT = 0.8
_LIKE_REJECTED, _REJECTED_PENALTY = 0.6, 2.5


@dataclass(frozen=True)
class _Pick:
    candidate: Candidate
    said: str
    margin: float
    correction: Correction | None = None


class BuiltinReader:
    part_size = 20_000
    model = None

    def __init__(self, embedder: Embedder | None = None, rejected: Sequence[str] = ()) -> None:
        self._rejected = rejected
        self._embedder = embedder or Embedder()
        self._vectors: dict[str, list[float]] = {}

    def read(self, turns: Sequence[Turn], related: Related) -> Reading:
        self._vectors.clear()
        picks = self._picks(turns, related)
        kept: list[_Pick] = []
        dropped = []
        for pick in sorted(picks, key=lambda pick: -pick.margin):
            if any(self._repeats(pick.candidate.quote, other.candidate.quote) for other in kept):
                continue
            if len(kept) < MOST_PICKS:
                kept.append(pick)
            else:
                dropped.append(Dropped(as_memory(pick.said), TOO_MANY))
        return Reading([pick.candidate for pick in sorted(kept, key=picks.index)], dropped)

    def close(self) -> None:
        self._vectors.clear()
        self._embedder.close()

    def margin(self, sentence: str) -> float:
        """Above zero, the sentence sounds worth keeping."""
        vector = self._vector(normalised(sentence))
        return shipped("sentences").margin(sentence_features(sentence), vector)

    def _picks(self, turns: Sequence[Turn], related: Related) -> list[_Pick]:
        found = [(said, pick) for said in remarks(turns) if (pick := self._pick(said, related))]
        # A statement has one correction, the surest; any other is judged as a new memory.
        surest = {
            pick.correction.place: pick
            for _, pick in sorted(found, key=lambda pair: pair[1].margin)
            if pick.correction
        }
        picks = []
        for remark, pick in found:
            if not pick.correction or surest[pick.correction.place] is pick:
                picks.append(pick)
            elif new := self._pick(remark, lambda _: ()):
                picks.append(new)
        # A pick that takes in the sentence before it stands for both.
        openings = {pick.candidate.quote.removesuffix(pick.said).strip() for pick in picks}
        return [pick for pick in picks if pick.candidate.quote not in openings]

    def _pick(self, remark: Remark, related: Related) -> _Pick | None:
        margin = self.margin(remark.text) - _LONG_TURN_PENALTY * (remark.turn_length > _LONG_TURN)
        if margin <= -_CORRECTION_ALLOWANCE:
            return None
        quote = self._standing_alone(remark)
        text = as_memory(quote or remark.text)
        # "The import no longer works" sounds like a change, but is a bug report.
        may_correct = margin > 0 or not CUES["trouble"].search(text)
        correction = may_correct and find_correction(remark, text, related, self._closeness)
        if correction and margin + correction.margin > 0:
            update = _update(correction, remark, quote)
            return _Pick(update, remark.text, margin + correction.margin, correction)
        if quote and quote != remark.text and margin > -_SEQUEL_ALLOWANCE:
            margin = max(margin, self.margin(remark.previous))
        if margin > 0 and any(self._closeness(text, no) > _LIKE_REJECTED for no in self._rejected):
            margin -= _REJECTED_PENALTY
        if quote and margin > 0:
            return _Pick(Candidate(text, quote, type=_type(quote)), remark.text, margin)
        return None

    def _standing_alone(self, remark: Remark) -> str | None:
        if not is_dependent(remark.text):
            return remark.text
        previous = remark.previous
        if previous and not is_dependent(previous) and self.margin(previous) > -_CONTEXT_ALLOWANCE:
            return f"{previous} {remark.text}"
        return None

    def _repeats(self, one: str, other: str) -> bool:
        # Close vectors alone would merge two facts that differ in one name.
        has_details = CUES["figure"].search(one) or CUES["name"].search(one)
        return already_says(other, one) or (
            not has_details and self._closeness(one, other) > _SAME_POINT
        )

    def _closeness(self, one: str, other: str) -> float:
        return sum(a * b for a, b in zip(self._vector(one), self._vector(other), strict=True))

    def _vector(self, text: str) -> list[float]:
        if text not in self._vectors:
            self._vectors[text] = self._embedder.embed([text])[0].tolist()
        return self._vectors[text]


def _update(correction: Correction, remark: Remark, standing_alone: str | None) -> Candidate:
    old = correction.span.of(correction.memory.text)
    quote = standing_alone or remark.text
    text = as_memory(quote)
    if is_dependent(remark.text) and (revised := with_new_detail(old, remark.text)):
        text = revised
    elif not standing_alone:
        text = f"{old.rstrip('.;')}. Correction: {text}"  # "It" needs the old words to make sense.
    return Candidate(correction.applied(text), quote, "", _type(text), correction.memory.id)


def _type(sentence: str) -> str:
    if CUES["decided"].search(sentence):
        return "decision"
    if "://" in sentence or CUES["place"].search(sentence):
        return "reference"
    is_instruction = CUES["request"].match(sentence) or HABIT.match(sentence)
    if is_instruction or STANDING.search(sentence) or CUES["taste"].search(sentence):
        return "preference"
    return "fact"
