"""Picks the few sentences of the person's that strong evidence shows are meant to last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spacekeeper.adapters.models.embedder import Embedder
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.services.learning.builtin.classifier import shipped
from spacekeeper.services.learning.builtin.clauses import as_memory, is_dependent, without_urging
from spacekeeper.services.learning.builtin.corrections import (
    Correction,
    find_correction,
    with_new_detail,
)
from spacekeeper.services.learning.builtin.cues import CUES, HABIT, STANDING
from spacekeeper.services.learning.builtin.features import normalised, sentence_features
from spacekeeper.services.learning.builtin.remarks import Remark, remarks
from spacekeeper.services.learning.builtin.strength import (
    Work,
    forbid_other_deeds,
    forbid_the_same,
    is_brief,
    is_correction,
    is_fact,
    is_plain,
    is_practice,
    is_standing,
    replaces_a_command,
)
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.reader import Candidate, Known, Reading, Related
from spacekeeper.services.learning.similarity import already_says, differs_in_detail, swaps_a_name

MOST_PICKS = 5
TOO_MANY = "The built-in reader keeps only its surest few."

# Margins are in log-odds. Contradicting a memory is evidence too, so a correction needs less.
_CORRECTION_ALLOWANCE = 2.5
_CONTEXT_ALLOWANCE = 2.5
_SEQUEL_ALLOWANCE = 1.0
_RECURRING_ALLOWANCE = 3.0
_SURE_OF_A_BAN = 3.0
_SAME_POINT, _SAID_AGAIN, _FORBIDDEN_AGAIN = 0.8, 0.75, 0.5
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

    def read(self, part: Part, related: Related) -> Reading:
        self._vectors.clear()
        said = [remark for remark in remarks(part) if is_brief(remark) or is_standing(remark)]
        picks = self._picks(said, Work(part.work), related)
        if bans := self._bans(said, part, related):
            quoted = " ".join(ban.candidate.quote for ban in bans)
            updates = [pick for pick in picks if pick.correction and pick.said in quoted]
            picks = [pick for pick in picks if pick.said not in quoted] + (updates or bans)
        picked = {pick.said for pick in picks}
        unsure = []
        for remark in said:
            if remark.text not in picked and (pick := self._correction(remark, related)):
                if pick.candidate.repeats:
                    picks.append(pick)
                else:
                    unsure.append(remark.text)
        kept: list[_Pick] = []
        dropped = []
        for pick in sorted(picks, key=lambda pick: -pick.margin):
            if any(self._repeats(pick.candidate.quote, other.candidate.quote) for other in kept):
                continue
            if len(kept) < MOST_PICKS:
                kept.append(pick)
            else:
                dropped.append(Dropped(as_memory(pick.said), TOO_MANY))
        return Reading([pick.candidate for pick in sorted(kept, key=picks.index)], dropped, unsure)

    def close(self) -> None:
        self._vectors.clear()

    def margin(self, sentence: str) -> float:
        """Above zero, the sentence sounds worth keeping."""
        vector = self._vector(normalised(sentence))
        return shipped("sentences").margin(sentence_features(sentence), vector)

    def _picks(self, said: Sequence[Remark], work: Work, related: Related) -> list[_Pick]:
        found = [(remark, pick) for remark in said if (pick := self._pick(remark, work, related))]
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
            elif new := self._pick(remark, work, lambda _: ()):
                picks.append(new)
        # A pick that takes in the sentence before it stands for both.
        openings = {pick.candidate.quote.removesuffix(pick.said).strip() for pick in picks}
        return [pick for pick in picks if pick.candidate.quote not in openings]

    def _pick(self, remark: Remark, work: Work, related: Related) -> _Pick | None:
        is_marked = is_standing(remark) or is_practice(remark)
        if not (is_marked or is_plain(remark)):
            return None
        margin = self.margin(remark.text)
        if is_marked and margin <= 0:
            margin = max(margin, self.margin(without_urging(remark.text)))
        if margin <= -_CORRECTION_ALLOWANCE:
            return None
        quote = self._standing_alone(remark)
        text = as_memory(quote or remark.text)
        correction = find_correction(remark, text, _memories_of(related), self._closeness)
        if correction and margin + correction.margin > 0:
            update = _update(correction, remark, quote)
            return _Pick(update, remark.text, margin + correction.margin, correction)
        if quote and quote != remark.text and margin > -_SEQUEL_ALLOWANCE:
            margin = max(margin, self.margin(remark.previous))
        if margin > 0 and self._is_like_rejected(text):
            margin -= _REJECTED_PENALTY
        if not quote or margin <= 0:
            return None
        if is_marked or is_fact(replace(remark, text=quote), work, margin):
            return self._new(remark, quote, margin, related)
        return None

    def _bans(self, said: Sequence[Remark], part: Part, related: Related) -> list[_Pick]:
        """Once is enough for these. The other way may be named in the next sentence."""
        commands = [turn.command for turn in part.work if turn.command]
        found: list[_Pick] = []
        for remark in said if commands else ():
            if found and found[-1].said == remark.previous:
                continue
            quotes = (remark.text, f"{remark.previous} {remark.text}".strip())
            quote = next((q for q in quotes if replaces_a_command(remark, q, commands)), "")
            if quote and not self._is_like_rejected(quote):
                found.append(self._new(remark, quote, _SURE_OF_A_BAN, related))
        return found

    def _correction(self, remark: Remark, related: Related) -> _Pick | None:
        """One that counts only if it recurs."""
        if not is_correction(remark) or is_dependent(remark.text):
            return None
        margin = self.margin(remark.text)
        if margin <= -_RECURRING_ALLOWANCE or self._is_like_rejected(remark.text):
            return None
        pick = self._new(remark, remark.text, margin, related, is_unsure=True)
        return replace(pick, candidate=replace(pick.candidate, type="preference"))

    def _new(
        self, remark: Remark, quote: str, margin: float, related: Related, is_unsure: bool = False
    ) -> _Pick:
        text = as_memory(quote)
        twin = self._twin(text, related, is_unsure)
        return _Pick(Candidate(text, quote, type=_type(quote), repeats=twin), remark.text, margin)

    def _twin(self, text: str, related: Related, is_unsure: bool) -> Known | None:
        """What says the same already. Another job's remark counts only if nothing else does."""
        alike = (
            known
            for known in related(text)
            if not differs_in_detail(known.text, text) and not swaps_a_name(known.text, text)
            if not forbid_other_deeds(known.text, text)
            if self._closeness(text, as_memory(known.text)) > _bar(text, known, is_unsure)
        )
        return min(alike, key=lambda known: known.kind == "remark", default=None)

    def _is_like_rejected(self, text: str) -> bool:
        return any(self._closeness(text, rejected) > _LIKE_REJECTED for rejected in self._rejected)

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


def _bar(text: str, known: Known, is_unsure: bool) -> float:
    """A correction comes back in other words. The lower bar is kept from hiding a sure pick."""
    is_harmless = is_unsure or known.kind == "remark"
    return _FORBIDDEN_AGAIN if is_harmless and forbid_the_same(text, known.text) else _SAID_AGAIN


def _memories_of(related: Related) -> Related:
    return lambda text: [known for known in related(text) if known.kind == "memory"]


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
