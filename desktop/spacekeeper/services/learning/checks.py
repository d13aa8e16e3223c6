"""What code verifies about a candidate before a person sees it. No reader is taken at its word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.records.jobs.findings import Dropped, Trap
from spacekeeper.records.memory.keys import TYPES
from spacekeeper.services.learning.copied import is_copied_output
from spacekeeper.services.learning.lessons import verified
from spacekeeper.services.learning.quotes import Source, find_source, is_quote
from spacekeeper.services.learning.reader import Candidate, Known, Related
from spacekeeper.services.learning.revision import (
    keep_the_rest,
    new_statements,
    replace_statement,
    replaceable,
)
from spacekeeper.services.learning.sentences import statements
from spacekeeper.services.learning.similarity import (
    already_says,
    differs_in_detail,
    is_revision,
    is_same,
    overlap,
    share_found,
    swaps_a_name,
)
from spacekeeper.services.learning.task_state import is_task_state
from spacekeeper.services.learning.titles import title_for
from spacekeeper.services.learning.words import is_verbatim
from spacekeeper.store.review.proposal import Evidence

LONGEST_CLAIM = 1_000  # Characters of new text; what an update keeps does not count.
LONGEST_QUOTE = 1_000

EMPTY = "It has no text."
NO_QUOTE = "It has no quote from the transcript."
QUOTE_NOT_FOUND = "Its quote is not in the transcript."
INJECTED = "Its quote is only in text that was injected into the job."
REPEATS_INJECTED = "It only repeats text that was injected into the job."
UNSUPPORTED = "Its quote does not support it."
SECRET = "It holds a secret."
TASK_STATE = "It is the state of a task."
KNOWN = "A memory already says this."
WAITING = "The same proposal is already waiting."
REJECTED = "The same proposal was rejected before."
NO_CHANGE = "The update changes nothing."
COPIED = "It is a block of output."
TOO_LONG = "It is too long for one memory."

RELATIVE_DATE = "Its date would mean another day when it is read later."
NOT_ALONE = "It does not say who it is about."
_RELATIVE_DATE = re.compile(
    r"\b(?:tomorrow|yesterday|tonight"
    r"|(?<!the )(?:next|last|this) (?:week|month|year|\w+day))\b(?! of)",
    re.I,
)
_YEAR, _PRONOUN = re.compile(r"\b20\d\d\b"), re.compile(r"(?:he|she|they)\b", re.I)
_MASK = "[masked: "
_QUERY_LENGTH = 1_000
_LEAST_SUPPORT = 0.2
_OWN_WORDS = 0.5
_REPEATED = 0.75


@dataclass(frozen=True)
class CheckedCandidate:
    text: str
    title: str
    type: str
    evidence: Evidence  # Without its job.
    updates: str | None = None
    is_own_words: bool = False  # The person typed it, just so.
    trap: Trap | None = None  # Of a lesson.


@dataclass(frozen=True, kw_only=True)
class MoreEvidence(Dropped):
    """It is more evidence for a proposal that waits."""

    twin: str  # That proposal's text.
    evidence: Evidence
    trap: Trap | None


@dataclass(frozen=True, kw_only=True)
class SaidAgain(Dropped):
    """A memory says it, and yet the person had to."""

    memory: str  # Its id.
    evidence: Evidence


@dataclass(frozen=True)
class _Proof:
    source: Source
    trap: Trap | None = None

    def supports(self, claim: str) -> bool:
        if self.trap:  # Commands have few of a sentence's words, so one of them is enough.
            return overlap(claim, self.trap.text) > 0
        source = self.source
        said = (source.quote, source.sentence, f"{source.question} {source.quote}")
        # A complaint has few words of the rule behind it, which the reply then spells out.
        return (
            any(overlap(claim, words) >= _LEAST_SUPPORT for words in said)
            or share_found(claim, f"{source.sentence} {source.reply}") >= _LEAST_SUPPORT
        )

    @property
    def evidence(self) -> Evidence:
        return Evidence(
            quote=self.source.quote[:LONGEST_QUOTE],
            speaker=self.source.speaker,
            pasted=self.source.pasted,
            worked=self.trap.worked if self.trap else "",
        )


def check(
    candidate: Candidate,
    turns: Sequence[Turn],
    related: Related,
    waiting: Sequence[str],
    rejected: Sequence[str],
) -> CheckedCandidate | Dropped:
    """`turns` includes the injected ones; `waiting` and `rejected` are the texts of proposals."""
    text = candidate.text.strip()
    if not any(character.isalnum() for character in text):
        return Dropped(text, EMPTY)
    proof = _proof(candidate, turns)
    if isinstance(proof, str):
        return Dropped(text, proof)
    source = proof.source

    known = related(text[:_QUERY_LENGTH])
    nearest = [each for each in known if each.kind == "memory"]
    target = _target(candidate.updates, nearest, source, turns, related)
    claim = " ".join(new_statements(target.text, text)) if target else text
    if not target and (instruction := _instruction(candidate, known)):
        return told_already(text, instruction, proof.evidence)
    if reason := _fault(claim, proof, turns):
        return Dropped(text, reason)
    if target:
        text = keep_the_rest(target.text, text, source.quote)
        if _changes_nothing(target.text, text):
            return SaidAgain(text, NO_CHANGE, memory=target.id, evidence=proof.evidence)
    elif same := _memory_that_says(candidate, nearest):
        return SaidAgain(text, KNOWN, memory=same.id, evidence=proof.evidence)
    else:
        target, text = _as_update(text, nearest)
    if any(_repeats(other, text, claim) for other in rejected):
        return Dropped(text, REJECTED)
    if (twin := _twin(candidate, waiting, text, claim)) is not None:
        return MoreEvidence(text, WAITING, twin=twin, evidence=proof.evidence, trap=proof.trap)
    kind = candidate.type.strip().lower()
    is_typed = source.speaker == "person" and not source.pasted
    return CheckedCandidate(
        text=text,
        title=title_for(claim or text, "" if _MASK in candidate.title else candidate.title),
        type="lesson" if proof.trap else kind if kind in TYPES and kind != "lesson" else "fact",
        evidence=proof.evidence,
        updates=target.id if target else None,
        is_own_words=is_typed and kind != "lesson" and is_verbatim(claim, source.sentence),
        trap=proof.trap,
    )


def told_already(text: str, instruction: Known, evidence: Evidence) -> Dropped:
    """That the file was not enough is worth showing."""
    said = f"{instruction.title} already says this"
    if evidence.worked:
        return Dropped(text, f"{said}, yet the agent fell into it.", ignored=instruction.title)
    if evidence.speaker == "person" and not evidence.pasted:
        return Dropped(text, f"{said}, yet you had to say it again.", ignored=instruction.title)
    return Dropped(text, f"{said}.")


def _proof(candidate: Candidate, turns: Sequence[Turn]) -> _Proof | str:
    """Or why there is none."""
    is_lesson = candidate.type.strip().lower() == "lesson"
    trap = verified(candidate.quote, candidate.worked, candidate.text, turns) if is_lesson else ""
    if isinstance(trap, Trap):
        return _Proof(Source(trap.failed, "tool", pasted=False), trap)
    source = find_source(candidate.quote, turns)
    is_answer = source and source.question and source.quote == source.sentence
    if is_lesson and not (source and source.speaker == "person"):
        return trap  # A trap that the person tells of is kept as a fact.
    if not (is_quote(candidate.quote) or is_answer):
        return NO_QUOTE
    if source is None:
        return QUOTE_NOT_FOUND
    return INJECTED if source.speaker == "injected" else _Proof(source)


def _is_named(candidate: Candidate, kind: str) -> bool:
    """Whether the reader says that it repeats a thing of that kind, and that can be so."""
    named = candidate.repeats
    if named is None or named.kind != kind:
        return False
    if candidate.worked:  # Its commands hold figures and denials that say nothing of its point.
        return True
    texts = (named.text, candidate.text)
    return not (differs_in_detail(*texts) or (is_revision(*texts) and swaps_a_name(*texts)))


def _memory_that_says(candidate: Candidate, nearest: Sequence[Known]) -> Known | None:
    if _is_named(candidate, "memory"):
        return candidate.repeats
    return next((m for m in nearest if already_says(m.text, candidate.text.strip())), None)


def _instruction(candidate: Candidate, known: Sequence[Known]) -> Known | None:
    if _is_named(candidate, "instructions"):
        return candidate.repeats
    lines = (each for each in known if each.kind == "instructions")
    return next((line for line in lines if _restates(line.text, candidate.text)), None)


def _twin(candidate: Candidate, waiting: Sequence[str], text: str, claim: str) -> str | None:
    if candidate.repeats and _is_named(candidate, "waiting") and candidate.repeats.text in waiting:
        return candidate.repeats.text
    return next((other for other in waiting if _repeats(other, text, claim)), None)


def _target(
    memory_id: str | None,
    nearest: Sequence[Known],
    source: Source,
    turns: Sequence[Turn],
    related: Related,
) -> Known | None:
    if memory_id is None:
        return None
    # A correction may share no word with its memory, which another turn then named.
    spoken = [source.quote, *(t.text for t in turns if t.speaker in ("person", "assistant"))]
    queries = dict.fromkeys(
        piece for text in spoken for piece in (text[:_QUERY_LENGTH], text[-_QUERY_LENGTH:])
    )
    memories = chain(nearest, chain.from_iterable(map(related, queries)))
    return next((memory for memory in memories if memory.id == memory_id), None)


def _fault(claim: str, proof: _Proof, turns: Sequence[Turn]) -> str | None:
    source = proof.source
    if not claim:
        return None  # An update that only takes something out.
    if _MASK in claim:
        return SECRET
    if len(claim) > LONGEST_CLAIM:
        return TOO_LONG
    if not proof.supports(claim):
        return UNSUPPORTED
    is_own = source.speaker == "person" and share_found(claim, source.quote) >= _OWN_WORDS
    if (source.pasted or not is_own or "\n" in claim) and is_copied_output(claim, turns):
        return COPIED
    if not is_own and _repeats_injected(claim, source, turns):
        return REPEATS_INJECTED
    if is_task_state(claim) and not proof.trap:
        return TASK_STATE
    if _RELATIVE_DATE.search(claim) and not _YEAR.search(claim):
        return RELATIVE_DATE
    return NOT_ALONE if _PRONOUN.match(claim) else None


def _repeats_injected(claim: str, source: Source, turns: Sequence[Turn]) -> bool:
    injected = [turn for turn in turns if turn.speaker == "injected"]
    if source.speaker != "person" and find_source(source.quote, injected):
        return True
    lines = (span.of(turn.text) for turn in injected for span in statements(turn.text))
    return any(_restates(line, claim) for line in lines)


def _restates(line: str, claim: str) -> bool:
    # An outdated line is close to its own correction, which is no repetition.
    return already_says(line, claim) or (
        share_found(claim, line) >= _REPEATED
        and not (is_revision(line, claim) or differs_in_detail(line, claim))
    )


def _changes_nothing(old: str, new: str) -> bool:
    return is_same(" ".join(new_statements(new, old)), " ".join(new_statements(old, new)))


def _as_update(text: str, nearest: Sequence[Known]) -> tuple[Known | None, str]:
    outdated = [
        (share_found(text, span.of(memory.text)), memory, span)
        for memory in nearest
        for span in replaceable(memory.text)
        if is_revision(span.of(memory.text), text)
    ]
    if outdated:
        _, memory, span = max(outdated, key=lambda found: found[0])
        return memory, replace_statement(memory.text, span, text)
    for memory in nearest:
        if is_revision(memory.text, text):
            return memory, keep_the_rest(memory.text, text, "")
    return None, text


def _repeats(other: str, text: str, claim: str) -> bool:
    return already_says(other, claim) if claim else is_same(other, text)
