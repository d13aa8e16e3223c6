"""Reads a transcript by asking a language model."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import zip_longest
from typing import Any

from spacekeeper.agents.conversation import Turn
from spacekeeper.assets import RESOURCES
from spacekeeper.learning.asker import Asker, data_line
from spacekeeper.learning.checks import TYPES
from spacekeeper.learning.reader import Candidate, Dropped, Known, Lessons, Reading, Related
from spacekeeper.learning.revising import replaceable
from spacekeeper.learning.titles import LONGEST_TITLE
from spacekeeper.learning.wording import wording
from spacekeeper.models.base import ModelError
from spacekeeper.models.failures import REFUSED
from spacekeeper.text.lines import shorten

MOST_CANDIDATES = 6
MOST_MEMORIES = 12
TOO_MANY = "The model proposed too many memories at once."

_NO_LESSONS = Lessons()
_MEMORY_SHARE = 0.2  # Of a request; the transcript gets the rest.
_MEMORY_LENGTH = 500
_MOST_SEARCHES = 30
_QUERY_LENGTH = 1_000
_OPENING_LENGTH = 80

# The quote comes first, so that a small model writes the memory from it and not the reverse.
_ENTRY = {
    "quote": {"type": "string", "maxLength": 300},
    "text": {"type": "string", "maxLength": 600},
    "title": {"type": "string", "maxLength": LONGEST_TITLE},
    "type": {"type": "string", "enum": list(TYPES)},
    "updates": {"type": "integer"},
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
        today: Callable[[], date] = date.today,
        lessons: Lessons = _NO_LESSONS,
    ) -> None:
        """`today` gives the day of the job, against which "tomorrow" is to be read."""
        self._lessons = lessons
        self._model = model
        self._today = today

    @property
    def model(self) -> Asker:
        return self._model

    @property
    def part_size(self) -> int:
        room = int(self._model.part_size * (1 - _MEMORY_SHARE))
        return max(room - sum(map(len, self._examples())), room // 2)

    def read(self, turns: Sequence[Turn], related: Related) -> Reading:
        turns = [turn for turn in turns if turn.speaker != "injected" and turn.text.strip()]
        if not turns:
            return Reading(())
        shown = _shown_memories(turns, related, int(self._model.part_size * _MEMORY_SHARE))
        system = (RESOURCES / "prompts" / "read_job.md").read_text(encoding="utf-8")
        try:
            answer = self._model.ask(system, self._prompt(turns, list(shown.values())), SCHEMA)
        except ModelError as error:
            if error.code != REFUSED:
                raise
            part = f"The part that begins “{shorten(turns[0].text, _OPENING_LENGTH)}”"
            return Reading((), [Dropped(part, error.message)])
        entries = answer.get("memories", [])
        ids = {str(number): memory_id for number, memory_id in enumerate(shown, 1)}
        found = [_candidate(entry, ids) for entry in entries if entry]
        too_many = [Dropped(candidate.text, TOO_MANY) for candidate in found[MOST_CANDIDATES:]]
        return Reading(found[:MOST_CANDIDATES], too_many)

    def close(self) -> None:
        self._model.close()

    def _examples(self) -> list[str]:
        lines = [data_line(rejected=text) for text in self._lessons.rejected]
        lines += [data_line(proposed=old, kept_as=new) for old, new in self._lessons.edited]
        return ["<reviews>", *lines, "</reviews>"] if lines else []

    def _prompt(self, turns: Sequence[Turn], memories: Sequence[str]) -> str:
        today = self._today()
        return "\n".join(
            [
                f"Today is {today:%A}, {today.isoformat()}.",
                *self._examples(),
                "<memories>",
                *memories,
                "</memories>",
                "<transcript>",
                *(data_line(speaker=turn.speaker, text=turn.text) for turn in turns),
                "</transcript>",
                "List what is worth keeping from this transcript, if anything, as JSON.",
            ]
        )


def _shown_memories(turns: Sequence[Turn], related: Related, room: int) -> dict[str, str]:
    """The prompt's line for each memory, by its id. Each turn's best match comes first."""
    spoken = [turn for who in ("person", "assistant") for turn in turns if turn.speaker == who]
    queries = [turn.text[:_QUERY_LENGTH] for turn in spoken[:_MOST_SEARCHES]]
    results = [[(memory, query) for memory in related(query)] for query in queries]
    shown: dict[str, str] = {}
    for memory, query in (hit for rank in zip_longest(*results) for hit in rank if hit):
        if memory.id in shown or len(shown) == MOST_MEMORIES:
            continue
        line = data_line(id=len(shown) + 1, text=_excerpt(memory, query))
        if len(line) <= room:
            shown[memory.id] = line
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


def _candidate(entry: dict[str, Any], ids: dict[str, str]) -> Candidate:
    def field(name: str) -> str:
        value = entry.get(name)
        # JSON can hold half a surrogate pair, which no file can.
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    return Candidate(
        text=field("text"),
        quote=field("quote"),
        title=field("title"),
        type=field("type") or "fact",
        updates=ids.get(str(entry.get("updates")).strip("#[] ")),
    )
