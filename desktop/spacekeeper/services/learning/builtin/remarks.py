"""The person's own sentences that are worth scoring at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.services.learning.builtin.clauses import without_request
from spacekeeper.services.learning.builtin.cues import CHANGE, HABIT, PASSING, STANDING
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.pasted import without_pasted
from spacekeeper.services.learning.quotes import is_quote
from spacekeeper.services.learning.sentences import sentences
from spacekeeper.services.learning.similarity import share_found

_LONGEST = 400
_CONTEXT = 1_000
_QUESTION = re.compile(
    r"[?？]\W*$|^(?:(?:\w+ )?\w+, )?(?:why|how|what|where|who) (?:is|are|do|does|did|can)\b"
    r"|^(?:(?:so|then|but|and),? )*(?:\w+n['’]t|can|should|do|did) (?:we|i)\b",
    re.IGNORECASE,
)
_FAVOUR = re.compile(r"(?:\w+,? )?(?:can|could|would|will) you\b", re.I)
_CODE = re.compile(r"[{}<>=;|\\\[\]()]")
_INLINE_CODE = re.compile(r"`[^`]*`")
_MOST_CODE_MARKS = 5
_LONGEST_MESSAGE = 20  # Sentences. A longer turn is a document.
_MOST_SHARED = 0.5


@dataclass(frozen=True)
class Remark:
    text: str  # As it was typed, less any one-off request.
    previous: str  # The sentence just before it, if only spaces are between them.
    answers: str  # The end of the assistant's turn before it.
    turn_length: int  # In sentences.
    is_aside: bool  # The rest of its message is about something else.
    interrupts: bool  # The person stopped a command to say it.


def remarks(part: Part) -> Iterator[Remark]:
    previous = [*part.earlier[-1:]] or [Turn("injected", "")]
    for before, turn in pairwise([*previous, *part.pieces]):
        if turn.speaker == "person":
            yield from _remarks(turn.text, before)


def _remarks(whole: str, before: Turn) -> Iterator[Remark]:
    own = without_pasted(whole)
    answers = before.text[-_CONTEXT:] if before.speaker == "assistant" else ""
    spans = sentences(own)
    previous, previous_end = "", 0
    for span in spans:
        if span.end - span.start > _LONGEST:
            continue
        sentence = " ".join(span.of(own).split())
        text = without_request(sentence)
        # Next to a blanked quotation, it is only a piece of a sentence.
        around = slice(max(0, span.start - 2), span.end + 2)
        is_piece = own[around] != whole[around] and not (text[0].isupper() and text[-1] in ".!")
        if _is_statement(text) and not is_piece:
            is_adjacent = not whole[previous_end : span.start].strip(" ")
            is_aside = len(spans) <= _LONGEST_MESSAGE and (
                share_found(text, f"{own[: span.start]} {own[span.end :]}") < _MOST_SHARED
            )
            yield Remark(
                text=text,
                previous=previous if is_adjacent and not _QUESTION.search(previous) else "",
                answers=answers,
                turn_length=len(spans),
                is_aside=is_aside,
                interrupts=bool(before.command),
            )
        previous, previous_end = sentence, span.end


def _is_statement(text: str) -> bool:
    return (
        is_quote(text)
        and not _QUESTION.search(text)
        and not (_FAVOUR.match(text) and not STANDING.search(text) and not HABIT.search(text))
        and not (PASSING.search(text) and not STANDING.search(text) and not CHANGE.search(text))
        and not text.endswith((":", "："))
        and len(_CODE.findall(_INLINE_CODE.sub("", text))) <= _MOST_CODE_MARKS
    )
