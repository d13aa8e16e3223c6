"""Finds a reader's quote in the transcript, and who said it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from spacekeeper.adapters.transcripts.conversation import Speaker, Turn
from spacekeeper.services.learning.pasted import pasted_spans
from spacekeeper.services.learning.sentences import Span, sentences
from spacekeeper.services.learning.words import UNSPACED

# One character for one, so that positions in the folded text are positions in the original.
_PLAIN = str.maketrans('‘’‚“”„"–—‑İς', "'''''''---iσ")
_COMPARED = re.compile(r"[^\s*`]+")  # Models drop Markdown's marks when they quote.
_WORD_END = re.compile(r"[a-zA-Z0-9]*")
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\s{UNSPACED}]*\w")
_OUTER = " \t\r\n\"'‘’“”„«»「」『』`.…。,;"
_FEWEST_WORDS = 3
_FEWEST_CHARACTERS = 6
_ASKS = re.compile("[?？]")
_QUESTION_LENGTH, _ANSWER_LENGTH, _REPLY_LENGTH = 500, 200, 900
_OCCURRENCES = 5  # Looked at in each turn.
_TRUST: tuple[Speaker, ...] = ("person", "assistant", "tool", "injected")


@dataclass(frozen=True)
class Source:
    quote: str  # As the transcript has it.
    speaker: Speaker
    pasted: bool
    sentence: str = ""  # The whole of the sentence, or sentences, that it is taken from.
    question: str = ""  # What the assistant had asked, if this is the person's short answer.
    reply: str = ""  # How the assistant took the person's words, before it ran anything.


def is_quote(quote: str) -> bool:
    """A word or two could be found in any transcript, and proves nothing."""
    core = quote.strip(_OUTER)[:200]
    return len(core) >= _FEWEST_CHARACTERS and len(_WORD.findall(core)) >= _FEWEST_WORDS


def stands_in(quote: str, text: str) -> bool:
    return is_quote(quote) and _squeezed(quote.strip(_OUTER)) in _squeezed(text)


def find_source(quote: str, turns: Sequence[Turn]) -> Source | None:
    """The most trusted place where these words stand: best of all, the person's own words."""
    wanted = _squeezed(quote.strip(_OUTER))
    for speaker in _TRUST if wanted else ():
        sources = (
            source
            for before, turn in pairwise([Turn("injected", ""), *_without_hints(turns, speaker)])
            if turn.speaker == speaker
            for source in _sources(wanted, turn, _question(before, turn))
        )
        if best := min(sources, key=lambda source: source.pasted, default=None):
            is_typed = speaker == "person" and not best.pasted
            return replace(best, reply=_reply(best.quote, turns)) if is_typed else best
    return None


def _reply(quote: str, turns: Sequence[Turn]) -> str:
    for turn, after in pairwise(turn for turn in turns if turn.speaker != "injected"):
        if (turn.speaker, after.speaker) == ("person", "assistant") and quote in turn.text:
            return after.text[:_REPLY_LENGTH]
    return ""


def _without_hints(turns: Sequence[Turn], speaker: Speaker) -> Sequence[Turn]:
    """A hook may add its text between a question and the answer."""
    return [turn for turn in turns if turn.speaker in (speaker, "assistant")]


def _question(before: Turn, turn: Turn) -> str:
    asked = before.text[-_QUESTION_LENGTH:]
    is_answer = turn.speaker == "person" and len(turn.text) <= _ANSWER_LENGTH
    return asked if is_answer and before.speaker == "assistant" and _ASKS.search(asked) else ""


def _sources(wanted: str, turn: Turn, question: str) -> Iterator[Source]:
    found = list(islice(re.finditer(re.escape(wanted), _squeezed(turn.text)), _OCCURRENCES))
    pasted = pasted_spans(turn.text) if found and turn.speaker in ("person", "assistant") else []
    for match in found:
        span = _original_span(turn.text, *match.span())
        inside = sum(max(0, min(span.end, end) - max(span.start, start)) for start, end in pasted)
        yield Source(
            quote=span.of(turn.text),
            speaker=turn.speaker,
            pasted=inside * 3 > span.end - span.start,
            sentence=_around(span, turn.text) if turn.speaker == "person" else "",
            question=question,
        )


def _around(span: Span, text: str) -> str:
    touched = [s for s in sentences(text) if s.start < span.end and span.start < s.end]
    return text[touched[0].start : touched[-1].end] if touched else span.of(text)


def _squeezed(text: str) -> str:
    return "".join(_COMPARED.findall(text)).translate(_PLAIN).lower().translate(_PLAIN)


def _original_span(text: str, start: int, end: int) -> Span:
    first = last = seen = 0
    for run in _COMPARED.finditer(text):
        if seen <= start:
            first = run.start() + start - seen
        last = run.start() + end - seen
        seen += len(run[0])
        if seen >= end:
            break
    # A quote that stops inside "5432" must not pass as "543".
    if text[last - 1].isascii() and (rest := _WORD_END.match(text, last)):
        last = rest.end()
    if text.count("`", first, last) % 2:
        if text[last : last + 1] == "`":
            last += 1
        elif text[first - 1 : first] == "`":
            first -= 1
    return Span(first, last + (text[last : last + 1] in (".", "。")))
