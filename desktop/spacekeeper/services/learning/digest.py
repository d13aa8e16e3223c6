"""What a reader is shown of a job: the person's words, the commands, the failures, little else."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.services.learning.pasted import pasted_spans
from spacekeeper.services.learning.sentences import Span
from spacekeeper.services.learning.traps import failure_in, only_looks

GAP = " […] "


class _Ends(NamedTuple):
    """How many characters are kept at the start of a text, and at its end."""

    first: int
    last: int


_PASTE = _Ends(400, 300)
_REPLY = _Ends(500, 400)  # What the assistant says before the person speaks again.
_ASIDE = _Ends(200, 100)
_FAILURE = _Ends(200, 120)
_COMMAND = _Ends(160, 0)
_TELLING_COMMAND = _Ends(260, 0)
# The cause of a failure and the way round it are in the steps just after it.
_AFTERMATH = 4


class DigestTurn(NamedTuple):
    whole: Turn
    shown: Turn | None  # None where the digest leaves the turn out.


def digest(turns: Iterable[Turn]) -> Iterator[DigestTurn]:
    """Every turn, in order, with what is shown of it."""
    ran: set[str] = set()
    aftermath = 0
    for turn, upcoming in _with_upcoming(turns):
        if turn.speaker == "person":
            shown: Turn | None = replace(turn, text=_without_long_pastes(turn.text))
        elif turn.speaker == "assistant":
            shown = _remark(turn, is_reply="person" in upcoming, explains=aftermath > 0)
        elif turn.speaker == "tool":
            is_answered = upcoming[0] == "person"
            shown = _step(turn, is_telling=aftermath > 0 or is_answered, ran=ran)
            aftermath = _AFTERMATH if turn.failed and turn.command else aftermath - 1
        else:
            shown = None
        yield DigestTurn(turn, shown)


def _with_upcoming(turns: Iterable[Turn]) -> Iterator[tuple[Turn, list[str]]]:
    """Each turn with the next two speakers. After the job's end, it is the person's turn."""
    held: list[Turn] = []
    speakers: list[str] = []  # Of the held turns, less the injected ones.

    def release() -> tuple[Turn, list[str]]:
        turn = held.pop(0)
        if turn.speaker != "injected":
            del speakers[0]
        return turn, [*speakers, "person"][:2]

    for turn in turns:
        held.append(turn)
        speakers += [] if turn.speaker == "injected" else [turn.speaker]
        while held and (len(speakers) > 2 or held[0].speaker == "injected"):
            yield release()
    while held:
        yield release()


def _remark(turn: Turn, *, is_reply: bool, explains: bool) -> Turn | None:
    if not turn.text or not (is_reply or explains):
        return None
    return Turn("assistant", _abridged(turn.text, _REPLY if is_reply else _ASIDE))


def _step(turn: Turn, *, is_telling: bool, ran: set[str]) -> Turn | None:
    if not turn.command:
        return None
    if turn.failed:
        output = _abridged(turn.text, _FAILURE)
        cause = failure_in(turn.text)
        output = output if cause in output else f"{cause}{GAP}{output}"
        return Turn("tool", output, command=_abridged(turn.command, _TELLING_COMMAND), failed=True)
    if is_telling:
        return Turn("tool", "", command=_abridged(turn.command, _TELLING_COMMAND))
    command = _abridged(turn.command, _COMMAND)
    if command in ran or only_looks(turn.command):
        return None
    ran.add(command)
    return Turn("tool", "", command=command)


def _without_long_pastes(text: str) -> str:
    if len(text) <= sum(_PASTE):
        return text
    pastes: list[Span] = []
    for start, end in pasted_spans(text):
        # A log is found line by line, so spans with only blanks between them are one paste.
        is_joined = pastes and not text[pastes[-1].end : start].strip()
        pastes.append(Span(pastes.pop().start if is_joined else start, end))
    kept, position = [], 0
    for start, end in pastes:
        kept += [text[position:start], _abridged(text[start:end], _PASTE)]
        position = end
    return "".join([*kept, text[position:]])


def _abridged(text: str, ends: _Ends) -> str:
    """Cut between words, as half a secret would pass the mask."""
    if len(text) <= sum(ends) + len(GAP):
        return text
    first = text[: ends.first + 1].rsplit(None, 1)
    last = text[len(text) - ends.last :].split(None, 1)
    return f"{''.join(first[:1])}{GAP}{''.join(last[-1:])}".rstrip(" ")
