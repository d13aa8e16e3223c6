"""Reads a transcript by asking a language model."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import zip_longest
from typing import Any

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.failures import REFUSED
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.adapters.transcripts.records import texts_in
from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import well_formed
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.memory.keys import TYPES
from spacekeeper.services.learning.asker import Asker, data_line
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.reader import Candidate, Known, Reading, Related, Reviews
from spacekeeper.services.learning.revision import replaceable
from spacekeeper.services.learning.titles import LONGEST_TITLE
from spacekeeper.services.learning.words import wording

MOST_CANDIDATES = 6
MOST_SHOWN = {"memory": 12, "waiting": 8, "instructions": 8}
TOO_MANY = "The model proposed too many memories at once."

_NO_REVIEWS = Reviews()
_MEMORY_SHARE = 0.2  # Of a request; the transcript gets the rest.
_MEMORY_LENGTH = 500
_MOST_SEARCHES = 30
_QUERY_LENGTH = 1_000
_OPENING_LENGTH = 80
_MOST_CUES, _LONGEST_CUE = 6, 80

# The quote comes first, so that a small model writes the memory from it and not the reverse.
_ENTRY = {
    "quote": {"type": "string", "maxLength": 300},
    "worked": {"type": "string", "maxLength": 300},
    "text": {"type": "string", "maxLength": 600},
    "title": {"type": "string", "maxLength": LONGEST_TITLE},
    "type": {"type": "string", "enum": list(TYPES)},
    "updates": {"type": "integer"},
    "everywhere": {"type": "boolean"},
    "when": {"type": "string", "maxLength": 100},
    "cues": {
        "type": "array",
        "maxItems": _MOST_CUES,
        "items": {"type": "string", "maxLength": _LONGEST_CUE},
    },
}
SCHEMA = {
    "type": "object",
    "properties": {
        "memories": {
            "type": "array",
            "maxItems": MOST_CANDIDATES,
            "items": {
                "type": "object",
                "properties": _ENTRY,
                "required": list(_ENTRY),
                "additionalProperties": False,
            },
        }
    },
    "required": ["memories"],
    "additionalProperties": False,
}


class LanguageReader:
    def __init__(
        self,
        model: Asker,
        today: Callable[[], date] = clock.today,
        reviews: Reviews = _NO_REVIEWS,
    ) -> None:
        """`today` gives the day of the job, against which "tomorrow" is to be read."""
        self._reviews = reviews
        self._model = model
        self._today = today

    @property
    def model(self) -> Asker:
        return self._model

    @property
    def part_size(self) -> int:
        room = int(self._model.part_size * (1 - _MEMORY_SHARE))
        return max(room - sum(map(len, self._examples())), room // 2)

    def read(self, part: Part, related: Related) -> Reading:
        turns = [turn for turn in part.pieces if turn.text.strip() or turn.command]
        if not turns:
            return Reading(())
        room = int(self._model.part_size * _MEMORY_SHARE)
        shown = _shown([*turns, *part.earlier], related, room)
        prompt = self._prompt(part.earlier, turns, list(shown.values()))
        system = (RESOURCES / "prompts" / "read_job.md").read_text(encoding="utf-8")
        try:
            answer = self._model.ask(system, prompt, SCHEMA)
        except ModelError as error:
            if error.code != REFUSED:
                raise
            opening = shorten(turns[0].command or turns[0].text, _OPENING_LENGTH)
            return Reading((), [Dropped(f"The part that begins “{opening}”", error.message)])
        entries = answer.get("memories", [])
        ids = {str(number): known for number, known in enumerate(shown, 1)}
        found = [_candidate(entry, ids) for entry in entries if entry]
        too_many = [Dropped(candidate.text, TOO_MANY) for candidate in found[MOST_CANDIDATES:]]
        return Reading(found[:MOST_CANDIDATES], too_many)

    def close(self) -> None:
        self._model.close()

    def _examples(self) -> list[str]:
        lines = [data_line(rejected=text) for text in self._reviews.rejected]
        lines += [data_line(proposed=old, kept_as=new) for old, new in self._reviews.edited]
        return _tagged("reviews", lines)

    def _prompt(self, earlier: Sequence[Turn], turns: Sequence[Turn], known: Sequence[str]) -> str:
        today = self._today()
        return "\n".join(
            [
                f"Today is {today:%A}, {today.isoformat()}.",
                *self._examples(),
                *_tagged("known", known),
                *_tagged("earlier", [*map(line_for, earlier)]),
                *_tagged("digest", [*map(line_for, turns)]),
                "List what is worth keeping from this digest, if anything, as JSON.",
            ]
        )


def line_for(turn: Turn) -> str:
    if not turn.command:
        return data_line(**{turn.speaker: turn.text})
    if turn.failed:
        return data_line(failed=turn.command, output=turn.text)
    return data_line(ran=turn.command)


def _tagged(tag: str, lines: Sequence[str]) -> list[str]:
    return [f"<{tag}>", *lines, f"</{tag}>"] if lines else []


def _shown(turns: Sequence[Turn], related: Related, room: int) -> dict[Known, str]:
    """The prompt's line for each known thing. Each turn's best match comes first."""
    queries = [turn.text for turn in turns if turn.speaker == "person"]
    queries += [f"{turn.command} {turn.text}" for turn in turns if turn.failed]
    queries += [turn.text for turn in turns if turn.speaker == "assistant"]
    results = [
        [(known, query) for known in related(query) if known.kind != "remark"]
        for query in (query[:_QUERY_LENGTH] for query in queries[:_MOST_SEARCHES])
    ]
    shown: dict[Known, str] = {}
    for known, query in (hit for rank in zip_longest(*results) for hit in rank if hit):
        if (
            known in shown
            or sum(other.kind == known.kind for other in shown) == MOST_SHOWN[known.kind]
        ):
            continue
        line = data_line(id=len(shown) + 1, **{known.kind: _excerpt(known, query)})
        if len(line) <= room:
            shown[known] = line
            room -= len(line)
    return shown


def _excerpt(memory: Known, query: str) -> str:
    """A short memory whole; of a long one, the statements nearest to the query."""
    if len(memory.text) <= _MEMORY_LENGTH:
        return memory.text
    wanted = wording(query).words
    parts = [span.of(memory.text) for span in replaceable(memory.text)]
    parts.sort(key=lambda part: -len(wording(part).words & wanted))
    return "\n".join(parts[:3])[:_MEMORY_LENGTH]


def _candidate(entry: dict[str, Any], ids: dict[str, Known]) -> Candidate:
    def field(name: str) -> str:
        value = entry.get(name)
        # JSON can hold half a surrogate pair, which no file can.
        return well_formed(value) if isinstance(value, str) else ""

    known = ids.get(str(entry.get("updates")).strip("#[] "))
    return Candidate(
        text=field("text"),
        quote=field("quote"),
        title=field("title"),
        type=field("type") or "fact",
        updates=known.id if known and known.kind == "memory" else None,
        repeats=known if known and known.kind != "memory" else None,
        worked=field("worked"),
        cues=tuple(shorten(cue, _LONGEST_CUE) for cue in texts_in(entry.get("cues"))[:_MOST_CUES]),
        when=field("when").strip(" `"),
        is_general=everywhere if isinstance(everywhere := entry.get("everywhere"), bool) else None,
    )
