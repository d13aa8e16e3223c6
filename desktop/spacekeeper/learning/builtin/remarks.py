"""The person's own sentences that are worth scoring at all."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from spacekeeper.learning.builtin.clauses import without_request
from spacekeeper.learning.builtin.cues import CHANGE, HABIT, PASSING, STANDING
from spacekeeper.learning.parts import Part
from spacekeeper.learning.pasted import without_pasted
from spacekeeper.learning.quotes import is_quote
from spacekeeper.learning.sentences import sentences

_LONGEST = 400
_CONTEXT = 1_000
_QUESTION = re.compile(
    r"[?？]\W*$|^(?:(?:\w+ )?\w+, )?(?:why|how|what|where|who) (?:is|are|do|does|did|can)\b", re.I
)
_FAVOUR = re.compile(r"(?:\w+,? )?(?:can|could|would|will) you\b", re.I)
_CODE = re.compile(r"[{}<>=;|\\\[\]()]")
_INLINE_CODE = re.compile(r"`[^`]*`")
_MOST_CODE_MARKS = 5


@dataclass(frozen=True)
class Remark:
    text: str  # As it was typed, less any one-off request.
    previous: str  # The sentence just before it, if only spaces are between them.
    answers: str  # The end of the assistant's turn before it.
    turn_length: int  # In sentences.


def remarks(part: Part) -> Iterator[Remark]:
    answers = "".join(turn.text for turn in part.earlier[-1:] if turn.speaker == "assistant")
    for turn in part.pieces:
        if turn.speaker == "assistant":
            answers = turn.text[-_CONTEXT:]
        elif turn.speaker == "person":
            yield from _remarks(without_pasted(turn.text), turn.text, answers)
            answers = ""


def _remarks(own: str, whole: str, answers: str) -> Iterator[Remark]:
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
            yield Remark(text, previous if is_adjacent else "", answers, len(spans))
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
