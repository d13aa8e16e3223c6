"""Cutting a job's digest into parts that a reader can take, losing none of it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.text.lines import cut
from spacekeeper.services.learning.digest import digest

# What was injected early can be repeated late, so this much of it is carried along.
_MOST_INJECTED = 200_000
# These keep the work on one part bounded, when turns are very short or their output very long.
_COST_OF_A_TURN = 20
_MOST_CONTEXT = 8_000_000
_WORK_TURNS = 300
_EARLIER_TURNS, _EARLIER_LENGTH = 3, 500


@dataclass
class Part:
    pieces: list[Turn] = field(default_factory=list)  # For the reader; never injected text.
    earlier: list[Turn] = field(default_factory=list)  # The digest just before; it has been read.
    context: list[Turn] = field(default_factory=list)  # For the checks: whole and injected turns.
    work: list[Turn] = field(default_factory=list)  # The job's latest whole turns, read or not.
    size: int = 0
    end: int = 0  # How many characters of the transcript lie before the next part.

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Part":
        """For a text that is short enough to be read whole."""
        pieces = [turn for turn in turns if turn.speaker != "injected"]
        return cls(pieces=pieces, context=list(turns), work=list(turns))


def parts(turns: Iterable[Turn], start: int, size: int) -> Iterator[Part]:
    """The parts from character `start` on. The last may be empty, to reach the end."""
    injected: dict[Turn, None] = {}
    recent: deque[tuple[Turn, Turn]] = deque(maxlen=_EARLIER_TURNS)
    work: deque[Turn] = deque(maxlen=_WORK_TURNS)
    part, position, carried, held = None, 0, 0, 0
    for whole, shown in digest(turns):
        if whole.speaker == "injected" and whole not in injected and carried < _MOST_INJECTED:
            injected[whole] = None
            carried += len(whole.text)
        for piece, end in _pieces(whole, shown, position, start, size):
            if end > start and whole.speaker != "injected":
                cost = piece.size + _COST_OF_A_TURN if piece else 0
                if part and ((part.pieces and part.size + cost > size) or held > _MOST_CONTEXT):
                    part.context += injected
                    part.work = list(work)
                    yield part
                    part, held = None, 0
                part = part or _part_after(recent)
                part.pieces += [piece] if piece else []
                part.context += [] if part.context[-1:] == [whole] else [whole]
                part.size, part.end, held = part.size + cost, end, held + whole.size
            if piece:
                if recent and recent[-1][0] is whole:
                    recent.pop()
                recent.append((whole, piece))
        position += whole.size
        work.append(whole)
    part = part or Part()
    part.context += injected
    part.work, part.end = list(work), position
    yield part


def after(start: int, turns: Iterable[Turn]) -> Iterator[Turn]:
    """The turns that end after character `start`."""
    position = 0
    for turn in turns:
        position += turn.size
        if position > start or not start:
            yield turn


def _pieces(
    whole: Turn, shown: Turn | None, position: int, start: int, size: int
) -> Iterator[tuple[Turn | None, int]]:
    """Each with the place up to which the transcript is read, once the piece is."""
    offset = start - position if shown and 0 < start - position < len(shown.text) else 0
    if shown and offset:
        yield replace(shown, text=shown.text[:offset]), start
    while shown and (end := cut(shown.text, offset, size)) < len(shown.text):
        yield replace(shown, text=shown.text[offset:end]), position + end
        offset = end
    yield shown and replace(shown, text=shown.text[offset:]), position + whole.size


def _part_after(recent: Iterable[tuple[Turn, Turn]]) -> Part:
    return Part(
        earlier=[replace(piece, text=piece.text[-_EARLIER_LENGTH:]) for _, piece in recent],
        context=[whole for whole, _ in recent],
    )
