"""The one way to ask a language model: it masks, caps, counts, retries and parses."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from spacekeeper.adapters.models.base import LanguageModel, ModelError
from spacekeeper.base.text.codec import well_formed
from spacekeeper.services.learning.model_reply import answer_in

Mask = Callable[[str], str]

# Seconds before the second and the third attempt, unless the service names its own wait.
PAUSES = (1.0, 4.0)
_LONGEST_PAUSE = 60.0
_DATA_LINE = re.compile(r'^\{".*\}$', re.MULTILINE)


class Asker:
    """An open language model. `BackgroundModel.open_asker` makes one for a space."""

    def __init__(
        self,
        model: LanguageModel,
        *,
        masker: Callable[[], Mask],
        allow: Callable[[int], object],
        spend: Callable[[int], object],
        on_retry: Callable[[ModelError], object],
    ) -> None:
        """Before each request, `allow` gets its characters, and may forbid it by raising.

        `masker` is called as often, since a secret can be named at any time.
        """
        self._model = model
        self._masker = masker
        self._allow = allow
        self._spend = spend
        self._on_retry = on_retry
        self.tokens = 0  # Spent so far, also on requests that failed.

    @property
    def part_size(self) -> int:
        """How many characters one prompt may hold."""
        return self._model.part_size

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        """The answer, which may lack any key: `{}` if the model has nothing to say.

        `system` is our own text. All else goes into `prompt`, best through `data_line`.
        """
        for attempt, pause in enumerate(PAUSES, 2):
            try:
                return self._attempt(system, prompt, schema)
            except ModelError as error:
                if not error.retryable or (error.retry_after or 0) > _LONGEST_PAUSE:
                    raise
                note = f"{error.message} Trying again ({attempt} of {len(PAUSES) + 1})."
                self._on_retry(ModelError(error.code, note))
                time.sleep(pause if error.retry_after is None else error.retry_after)
        return self._attempt(system, prompt, schema)

    def close(self) -> None:
        self._model.close()

    def _attempt(self, system: str, prompt: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        self._allow(len(prompt))
        mask = self._masker()
        try:
            reply = self._model.ask(system, _masked(prompt, mask), schema)
        except ModelError as error:
            self._count(error.tokens)
            raise error.reworded(mask(error.message)) from None
        self._count(reply.tokens)
        answer = answer_in(reply.text, schema)
        if answer is None:
            message = "The model's reply was not in the form that it was asked for."
            raise ModelError("malformed_reply", message, retryable=True, tokens=reply.tokens)
        return answer

    def _count(self, tokens: int) -> None:
        self.tokens += tokens
        self._spend(tokens)


def data_line(**fields: object) -> str:
    """One line of JSON: no text in it can start a turn, close the fence or be a chat token."""
    line = json.dumps(fields, ensure_ascii=False).replace("</", "<\\/").replace("<|", "\\u003c|")
    return line.translate({0x85: "\\n", 0x2028: "\\n", 0x2029: "\\n"})


def _masked(prompt: str, mask: Mask) -> str:
    """Escaping hides a secret with a quote or a line break in it, so data is also masked bare."""

    def masked_line(line: re.Match[str]) -> str:
        try:
            fields = json.loads(line[0])
            masked = _masked_value(fields, mask)
        except (ValueError, RecursionError):
            return line[0]
        return line[0] if masked == fields else data_line(**masked)

    return well_formed(mask(_DATA_LINE.sub(masked_line, prompt)))


def _masked_value(value: Any, mask: Mask) -> Any:
    if isinstance(value, dict):
        return {key: _masked_value(inner, mask) for key, inner in value.items()}
    if isinstance(value, list):
        return [_masked_value(inner, mask) for inner in value]
    return mask(value) if isinstance(value, str) else value
