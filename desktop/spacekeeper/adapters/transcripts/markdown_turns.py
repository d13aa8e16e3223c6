"""Gathers the lines of a Markdown history into turns."""

from collections.abc import Iterable, Iterator

from spacekeeper.adapters.transcripts.conversation import Speaker, Turn

# A line, or None, which ends a turn even if the same speaker goes on.
Line = tuple[Speaker, str] | None

_LONGEST_TURN = 2_000_000


def gather(lines: Iterable[Line]) -> Iterator[Turn]:
    speaker: Speaker = "injected"
    held: list[str] = []
    size = 0
    for line in lines:
        if line is None or line[0] != speaker or size > _LONGEST_TURN:
            if text := "\n".join(held).strip():
                yield Turn(speaker, text)
            held, size = [], 0
        if line:
            speaker = line[0]
            held.append(line[1])
            size += len(line[1]) + 8
    if text := "\n".join(held).strip():
        yield Turn(speaker, text)
