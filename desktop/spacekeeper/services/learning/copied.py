"""Tells a block of output, copied into a memory, from a statement that rests on it."""

import re
from collections.abc import Iterable, Iterator

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.services.learning.pasted import pasted_spans, without_pasted

_NOT_COMPARED = re.compile(r"[\W_]+")
_LINE_NUMBER = re.compile(r"^\s*\d+[→\t]", re.MULTILINE)
_LEAD_IN = re.compile(r"\A[^:\n]{1,80}:\s+(?=\S+\s+\S+\s+\S)")  # Such as "The command printed: ".
_SHORTEST_LINE = 4
_OPENING = 24  # A claim that was cut off inside a line still holds this much of it.
_MOST_COPIED = 0.5
_OWN_SENTENCE = 30  # Letters.
_PLAIN_WORD = re.compile(r"[(“\"'`]?[^\W\d_][^\W_]*(?:['’-]\w+)*[)”\"'`,;.!。]*")
_LEAST_PLAIN = 0.7


def is_copied_output(claim: str, turns: Iterable[Turn]) -> bool:
    texts = {text: _squeezed(text) for text in (claim, _LEAD_IN.sub("", claim))}
    return any(
        _is_copied(text, wanted, turn, output)
        for turn, output in _outputs(turns)
        for text, wanted in texts.items()
    )


def _outputs(turns: Iterable[Turn]) -> Iterator[tuple[Turn, str]]:
    for turn in turns:
        if turn.speaker == "tool":
            yield turn, _LINE_NUMBER.sub("", turn.text)
        elif turn.speaker != "injected" and "\n" in turn.text:
            # Output is output still when someone shows it, in a fence or as a log.
            spans = [span.of(turn.text) for span in pasted_spans(turn.text)]
            lines = (line for span in spans for line in span.splitlines())
            yield turn, "\n".join(line for line in lines if not _is_prose(line))


def _is_copied(claim: str, wanted: str, turn: Turn, output: str) -> bool:
    lines = {line for line in map(_squeezed, output.splitlines()) if len(line) >= _SHORTEST_LINE}
    copied = [place for line in lines if (place := _place(line, wanted))]
    # Paths begin alike, so several lines may match the same characters.
    is_mostly_copied = len(set().union(*copied)) > _MOST_COPIED * len(wanted)
    if not is_mostly_copied and not any(wanted in line for line in lines):
        return False
    if len(copied) > 1 and max(map(len, copied)) < len(wanted):
        return True
    # One line, such as a path, may be what a sentence of the claim's own is about.
    is_explained = copied and len(wanted) - max(map(len, copied)) >= _OWN_SENTENCE
    return turn.failed or not (is_explained or _is_prose(claim))


def _place(line: str, wanted: str) -> range:
    """Where the claim holds the line, whole or cut off by the claim's end."""
    if (start := wanted.find(line)) >= 0:
        return range(start, start + len(line))
    start = wanted.rfind(line[:_OPENING], -len(line))
    return range(start, len(wanted)) if start >= 0 else range(0)


def _is_prose(text: str) -> bool:
    words = text.split()
    is_plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) >= _LEAST_PLAIN * len(words)
    return is_plain and without_pasted(text) == text


def _squeezed(text: str) -> str:
    return _NOT_COMPARED.sub("", text).lower()
