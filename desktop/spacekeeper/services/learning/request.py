"""The parts of a prompt that may be its request, wherever that stands among pasted text."""

import re

from spacekeeper.services.learning.pasted import without_pasted
from spacekeeper.services.learning.sentences import sentences

_SHORT = 300
_LONGEST_PART = 400
_AT_EACH_END = 100_000
_VARYING = re.compile(r"\b[\da-f-]{8,}\b|\d+")


def parts_of(prompt: str) -> tuple[list[str], list[str]]:
    """What the person wrote, and what they pasted. Lines that differ only in figures come once."""
    if len(prompt := prompt.strip()) <= _SHORT:
        several = _sentences(prompt)
        return [prompt, *(several if len(several) > 2 else ())], []
    if len(prompt) > 2 * _AT_EACH_END:
        prompt = f"{prompt[:_AT_EACH_END]}\n{prompt[-_AT_EACH_END:]}"
    everything, own = _sentences(prompt), set(_sentences(without_pasted(prompt)))
    # Nothing marks where some pastes end, and a request most often stands at an end.
    own |= {*everything[:1], *everything[-1:]}
    return [s for s in everything if s in own], [s for s in everything if s not in own]


def _sentences(text: str) -> list[str]:
    # Line by line, as a request after a log would be taken for the rest of its last line.
    found = (span.of(line) for line in text.splitlines() for span in sentences(line))
    # An endless line has its request at an end too.
    ends = (end for each in found for end in (each[:_LONGEST_PART], each[-_LONGEST_PART:]))
    return list({_VARYING.sub("", each): each for each in ends}.values())
