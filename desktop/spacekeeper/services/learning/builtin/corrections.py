"""Finds the statement of a memory that a sentence corrects."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spacekeeper.services.learning.builtin.classifier import shipped
from spacekeeper.services.learning.builtin.clauses import as_memory, is_dependent
from spacekeeper.services.learning.builtin.cues import CHANGE, STANDING
from spacekeeper.services.learning.builtin.features import correction_features
from spacekeeper.services.learning.builtin.remarks import Remark
from spacekeeper.services.learning.reader import Known, Related
from spacekeeper.services.learning.revision import replace_statement, replaceable
from spacekeeper.services.learning.sentences import Span, sentences
from spacekeeper.services.learning.similarity import (
    already_says,
    is_revision,
    is_sibling,
    overlap,
    share_found,
)
from spacekeeper.services.learning.words import wording

_STATEMENTS_TRIED = 3  # Of each memory.
_NAMED = 0.5  # The share of a statement's words by which it counts as named.
_CLOSE, _VERY_CLOSE = 0.5, 0.6  # In meaning.
_NAMED_BONUS = 3.0
_DETAILS = (
    re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day", re.IGNORECASE),
    re.compile(r"\d+(?:[.:,]\d+)*(?: ?[ap]m\b)?"),
    # A sentence's first word is capitalised anyway, so alone it does not count as a name.
    re.compile(
        r"(?:^(?!The |Our |It )[A-Z][a-z]+ |(?<= ))(?!\w+days?\b)[A-Z][a-z]+(?: [A-Z][a-z]+)*"
    ),
)


@dataclass(frozen=True)
class Correction:
    memory: Known
    span: Span
    margin: float

    @property
    def place(self) -> tuple[str, Span]:
        return self.memory.id, self.span

    def applied(self, statement: str) -> str:
        """The memory's whole new text."""
        return replace_statement(self.memory.text, self.span, statement)


def find_correction(
    remark: Remark, text: str, related: Related, closeness: Callable[[str, str], float]
) -> Correction | None:
    said = f"{remark.previous} {remark.text}"
    announces_change = bool(CHANGE.search(remark.text) or CHANGE.search(remark.previous))
    # "From now on" opens new rules as often as changed ones, so it does not point back.
    context = f"{remark.answers} {remark.previous}" if CHANGE.search(STANDING.sub("", said)) else ""
    found = []
    for memory, span in _statements_near(text, context, related):
        old = span.of(memory.text)
        if already_says(old, text):
            return None
        if is_sibling(old, text) and not announces_change:
            continue
        is_other = announces_change or is_revision(old, text) or _changes_figure(old, text)
        if not (is_other and _is_about(old, text, context, closeness(old, text))):
            continue
        features = correction_features(old, text, closeness(old, text))
        margin = shipped("corrections").margin(features | {"change": float(announces_change)})
        named = min(1, share_found(old, context) / _NAMED)
        margin += named * _NAMED_BONUS
        if named == 1 and is_dependent(remark.text):
            margin = max(margin, _NAMED_BONUS)  # "It" can only be what was just named.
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
            revised = re.sub(rf"(?<![\d.]){re.escape(olds[0])}(?!\d)", news[0], revised)
    return revised if revised != old else None


def _is_about(old: str, new: str, context: str, closeness: float) -> bool:
    """A wrong update overwrites something true, so sharing a subject is not enough."""
    if share_found(old, new) > _NAMED:
        return True
    if closeness > _VERY_CLOSE and CHANGE.search(new.replace(" now", "")):
        return True
    is_just_said = any(share_found(old, span.of(context)) >= _NAMED for span in sentences(context))
    has_new_detail = _changes_figure(old, new) or (is_dependent(new) and with_new_detail(old, new))
    return bool(has_new_detail) and (is_just_said or closeness > _CLOSE)


def _changes_figure(old: str, new: str) -> bool:
    before, after = set(wording(old).figures), set(wording(new).figures)
    return any(a.isalpha() == b.isalpha() for a in before - after for b in after - before)


def _statements_near(text: str, context: str, related: Related) -> Iterator[tuple[Known, Span]]:
    memories = {m.id: m for query in (text, context) if query for m in related(query)}
    for memory in memories.values():
        scored = [
            (overlap(old := span.of(memory.text), text) + share_found(old, context), span)
            for span in replaceable(memory.text)
        ]
        yield from ((memory, span) for _, span in sorted(scored)[-_STATEMENTS_TRIED:])
