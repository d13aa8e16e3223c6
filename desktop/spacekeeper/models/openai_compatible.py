"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, LM Studio, vLLM and more."""

import json
from collections.abc import Mapping
from typing import Any

import httpx2
import openai

from spacekeeper.models.addresses import address_of, is_loopback
from spacekeeper.models.base import ModelChoice, Reply
from spacekeeper.models.connection import NO_KEY, Connection, body_of, objects_to
from spacekeeper.models.replies import from_completion

# A server of one's own is slow and has a small context, which some overflow in silence.
OWN_PART_SIZE, OWN_REPLY_TOKENS, OWN_SECONDS = 6_000, 4_096, 600
HOSTED_PART_SIZE, HOSTED_REPLY_TOKENS, HOSTED_SECONDS = 24_000, 8_192, 180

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
        # Both give way for good when the server objects to them.
        self._formats = ["json_schema", "json_object"]
        self._options = {
            "temperature": 0,
            "max_tokens": OWN_REPLY_TOKENS if is_own else HOSTED_REPLY_TOKENS,
        }
        auth = {"Authorization": f"Bearer {key}"} if key else {}
        seconds = timeout or (OWN_SECONDS if is_own else HOSTED_SECONDS)
        self._connection = Connection(choice, key, auth, seconds)
        self._client = openai.OpenAI(
            api_key=NO_KEY,
            base_url=url.removesuffix("/chat/completions"),
            max_retries=0,
            timeout=self._connection.timeout,
            http_client=self._connection.http,
        )

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        while True:
            request = self._request(system, prompt, schema)
            try:
                # Unparsed, as compatible servers stray from the SDK's types.
                response = self._client.post(
                    "/chat/completions", body=request, cast_to=httpx2.Response
                )
            except openai.APITimeoutError:
                raise self._connection.timed_out() from None
            except openai.APIConnectionError as error:
                raise self._connection.unreachable(error) from None
            except openai.APIStatusError as error:
                if not self._step_down(error.response):
                    raise self._connection.refused(error.response) from None
            else:
                return from_completion(body_of(response), system + prompt)

    def close(self) -> None:
        self._client.close()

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
            if objects_to(response, option):
                value = self._options.pop(option)
                if option == "max_tokens":
                    self._options["max_completion_tokens"] = value
                return True
        if self._formats and objects_to(response, *FORMAT_WORDS):
            del self._formats[0]
            return True
        return False
