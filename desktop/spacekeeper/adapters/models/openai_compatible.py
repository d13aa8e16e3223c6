"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, LM Studio, vLLM and more."""

import json
from collections.abc import Mapping
from typing import Any

import httpx2

from spacekeeper.adapters.models.addresses import address_of, is_loopback
from spacekeeper.adapters.models.base import ModelChoice, Reply
from spacekeeper.adapters.models.connection import ModelConnection, body_of, objects_to
from spacekeeper.adapters.models.replies import from_completion

# A server of one's own is slow and has a small context, which some overflow in silence.
OWN_PART_SIZE, OWN_REPLY_TOKENS, OWN_SECONDS = 6_000, 4_096, 600
HOSTED_PART_SIZE, HOSTED_REPLY_TOKENS, HOSTED_SECONDS = 24_000, 8_192, 180

THINKING_WORDS = ("reasoning", "think", "effort")
FORMAT_WORDS = (
    "response_format",
    "response format",
    "schema",
    "json_object",
    "json mode",
    "grammar",
)


class OpenAICompatibleModel:
    def __init__(self, choice: ModelChoice, key: str | None, timeout: float | None = None) -> None:
        url = address_of(choice)
        is_own = is_loopback(url) or url.startswith("http:")
        self.part_size = OWN_PART_SIZE if is_own else HOSTED_PART_SIZE
        self._name = choice.name
        # These give way for good when the server objects to them.
        self._formats = ["json_schema", "json_object"]
        self._options: dict[str, object] = {
            "temperature": 0,
            "max_tokens": OWN_REPLY_TOKENS if is_own else HOSTED_REPLY_TOKENS,
        }
        if is_own:
            # Ollama's models think by default, which takes minutes and can use up the reply.
            self._options["reasoning_effort"] = "none"
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        seconds = timeout or (OWN_SECONDS if is_own else HOSTED_SECONDS)
        self._connection = ModelConnection(choice, key, seconds)

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        while True:
            request = self._request(system, prompt, schema)
            response = self._connection.post("/chat/completions", request, self._headers)
            if response.is_success:
                return from_completion(body_of(response), system + prompt)
            if not self._step_down(response):
                raise self._connection.failure(response)

    def close(self) -> None:
        self._connection.close()

    def _request(self, system: str, prompt: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self._name, **self._options}
        if self._formats:
            request["response_format"] = {"type": self._formats[0]}
        if "json_schema" in self._formats:
            named = {"name": "answer", "strict": True, "schema": dict(schema)}
            request["response_format"]["json_schema"] = named
        else:
            system += f"\n\nAnswer only with JSON of this schema: {json.dumps(dict(schema))}"
        request["messages"] = [
            {"role": "system", "content": system},
            {"role": "user", "content": prompt},
        ]
        return request

    def _step_down(self, response: httpx2.Response) -> bool:
        """Give up what the server objected to. False if there is nothing to give up."""
        for option in self._options:
            words = THINKING_WORDS if option == "reasoning_effort" else (option,)
            if objects_to(response, *words):
                value = self._options.pop(option)
                if option == "max_tokens":
                    self._options["max_completion_tokens"] = value
                return True
        if self._formats and objects_to(response, *FORMAT_WORDS):
            del self._formats[0]
            return True
        return False
