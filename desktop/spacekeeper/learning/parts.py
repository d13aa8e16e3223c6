"""Cutting a transcript into parts that a reader can take, losing none of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spacekeeper.agents.conversation import Turn

# What was injected early can be repeated late, so this much of it is carried along.
_MOST_INJECTED = 200_000
# Keeps the work on one part bounded when turns are very short.
_COST_OF_A_TURN = 20


@dataclass
class Part:
    pieces: list[Turn] = field(default_factory=list)  # For the reader; never injected text.
    context: list[Turn] = field(default_factory=list)  # For the checks: whole and injected turns.
    size: int = 0
    end: int = 0  # How many characters of the transcript lie before the next part.


def parts(turns: Iterable[Turn], start: int, size: int) -> Iterator[Part]:
    """The parts from character `start` on. The last may be empty, to reach the end."""
    injected: dict[Turn, None] = {}
    part, position, carried = Part(end=start), 0, 0
    for turn in turns:
        offset = max(0, start - position)
        if turn.speaker == "injected" and turn not in injected and carried < _MOST_INJECTED:
            injected[turn] = None
            carried += len(turn.text)
        while turn.speaker != "injected" and offset < len(turn.text):
            end = cut(turn.text, offset, size)
            if part.pieces and part.size + end - offset > size:
                part.context += injected
                yield part
                part = Part()
            part.pieces.append(Turn(turn.speaker, turn.text[offset:end]))
            part.context.append(turn)
            part.size += end - offset + _COST_OF_A_TURN
            part.end, offset = position + end, end
        position += len(turn.text)
    part.context += injected
    part.end = position
    yield part


def cut(text: str, start: int, size: int) -> int:
    """Where a piece ends: after a paragraph, a line, a sentence or a word if there is one."""
    limit = start + size
    if limit >= len(text):
        return len(text)
    for separator in ("\n\n", "\n", ". ", "。", " "):
        if (found := text.rfind(separator, start + size // 2, limit)) >= 0:
            return found + len(separator)
    return limit
