"""Reads with a small language model, by asking one short question about each likely sentence."""

import json
from collections.abc import Sequence

from spacekeeper.agents.conversation import Turn
from spacekeeper.assets import RESOURCES
from spacekeeper.learning.builtin.clauses import as_memory, is_dependent
from spacekeeper.learning.builtin.reader import TOO_MANY
from spacekeeper.learning.builtin.remarks import remarks
from spacekeeper.learning.checks import TYPES
from spacekeeper.learning.language_reader import MOST_CANDIDATES, data_line
from spacekeeper.learning.reader import Candidate, Dropped, Lessons, Reading, Related
from spacekeeper.models.base import LanguageModel, ModelError

_KINDS = ("fact", "preference", "decision", "request", "bug report", "progress", "chat")
_SCHEMA = {
    "type": "object",
    "properties": {"kind": {"type": "string", "enum": list(_KINDS)}},
    "required": ["kind"],
    "additionalProperties": False,
}


class QuestionReader:
    """Code cuts the sentences, quotes them and finds what they update. The model only sorts."""

    part_size = 4_000
    model = None

    def __init__(self, model: LanguageModel, lessons: Lessons) -> None:
        self._model = model
        self._system = (RESOURCES / "prompts" / "sort_sentence.md").read_text(encoding="utf-8")
        for text in lessons.rejected:
            self._system += f'{data_line(sentence=text)}\n{{"kind": "chat"}}\n'

    def read(self, turns: Sequence[Turn], related: Related) -> Reading:
        found, tokens = [], 0
        for remark in remarks(turns):
            needs_more = is_dependent(remark.text)
            if needs_more and not remark.previous:
                continue
            quote = f"{remark.previous} {remark.text}" if needs_more else remark.text
            reply = self._model.ask(self._system, data_line(sentence=quote), _SCHEMA)
            tokens += reply.tokens
            try:
                kind = json.loads(reply.text)["kind"]
            except (ValueError, TypeError, KeyError):
                message = "The model's reply was not one of the kinds that it was asked for."
                raise ModelError(
                    "malformed_reply", message, retryable=True, tokens=tokens
                ) from None
            if kind in TYPES:
                found.append(Candidate(as_memory(quote), quote, type=kind))
        dropped = [Dropped(candidate.text, TOO_MANY) for candidate in found[MOST_CANDIDATES:]]
        return Reading(found[:MOST_CANDIDATES], dropped, tokens)

    def close(self) -> None:
        self._model.close()
