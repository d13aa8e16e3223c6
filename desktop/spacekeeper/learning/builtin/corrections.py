"""Finds the statement of a memory that a sentence corrects."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spacekeeper.learning.builtin.classifier import shipped
from spacekeeper.learning.builtin.clauses import as_memory, is_dependent
from spacekeeper.learning.builtin.cues import CHANGE
from spacekeeper.learning.builtin.features import correction_features
from spacekeeper.learning.builtin.remarks import Remark
from spacekeeper.learning.reader import Known, Related
from spacekeeper.learning.revising import replace_statement, replaceable
from spacekeeper.learning.sentences import Span
from spacekeeper.learning.similarity import already_says, overlap, share_found

_STATEMENTS_TRIED = 3  # Of each memory.
_NAMED = 0.5  # The share of a statement's words by which the assistant has named it.
_NAMED_BONUS = 2.0
_DETAILS = (
    re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day", re.IGNORECASE),
    re.compile(r"\d+(?:[.:,]\d+)*(?: ?[ap]m\b)?"),
    re.compile(r"\b(?!It\b|That\b|The\b|Our\b|We\b|They\b|\w+days?\b)[A-Z][a-z]+(?: [A-Z][a-z]+)*"),
)


@dataclass(frozen=True)
class Correction:
    memory: Known
    span: Span
    margin: float

    def applied(self, statement: str) -> str:
        """The memory's whole new text."""
        return replace_statement(self.memory.text, self.span, statement)


def find_correction(
    remark: Remark, text: str, related: Related, closeness: Callable[[str, str], float]
) -> Correction | None:
    objects = bool(CHANGE.search(remark.text) or CHANGE.search(remark.previous))
    found = []
    for memory, span in _statements_near(text, remark.answers if objects else "", related):
        old = span.of(memory.text)
        if already_says(old, text):
            return None
        features = correction_features(old, text, closeness(old, text))
        margin = shipped("corrections").margin(features | {"change": float(objects)})
        if objects and share_found(old, remark.answers) >= _NAMED:
            margin += _NAMED_BONUS
            if is_dependent(remark.text) and with_new_detail(old, remark.text):
                margin = max(margin, _NAMED_BONUS)
        if margin > 0:
            found.append(Correction(memory, span, margin))
    return max(found, key=lambda correction: correction.margin, default=None)


def with_new_detail(old: str, sentence: str) -> str | None:
    """The old statement with the one day, number or name that "It's Friday now" replaces."""
    sentence = re.sub(r", not .*", "", as_memory(sentence))
    if re.search(r"\b(?:not|never|no)\b|n['’]t", sentence):
        return None
    revised = old
    for detail in _DETAILS:
        olds = detail.findall(old)
        news = [value for value in detail.findall(sentence) if value not in olds]
        if news and (len(news) > 1 or len(olds) != 1):
            return None
        if news:
            revised = detail.sub(news[0], revised)
    return revised if revised != old else None


def _statements_near(text: str, answers: str, related: Related) -> Iterator[tuple[Known, Span]]:
    memories = {m.id: m for query in (text, answers) if query for m in related(query)}
    for memory in memories.values():
        scored = [
            (overlap(old := span.of(memory.text), text) + share_found(old, answers), span)
            for span in replaceable(memory.text)
        ]
        yield from ((memory, span) for _, span in sorted(scored)[-_STATEMENTS_TRIED:])
