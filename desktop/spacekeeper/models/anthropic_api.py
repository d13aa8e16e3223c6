"""Anthropic's Messages API."""

from collections.abc import Mapping
from typing import Any

import anthropic
import httpx2

from spacekeeper.models.base import ModelChoice, Reply
from spacekeeper.models.connection import NO_KEY, Connection, body_of, objects_to
from spacekeeper.models.replies import from_message

PART_SIZE = 40_000
REPLY_TOKENS = 8_192
SECONDS = 180


class AnthropicModel:
    part_size = PART_SIZE

    def __init__(self, choice: ModelChoice, key: str | None, timeout: float = SECONDS) -> None:
        self._name = choice.name
        self._has_structured_output = True
        self._connection = Connection(choice, key, {"X-Api-Key": key} if key else {}, timeout)
        self._client = anthropic.Anthropic(
            api_key=NO_KEY,
            base_url=self._connection.url,
            max_retries=0,
            timeout=self._connection.timeout,
            http_client=self._connection.http,
            open_telemetry=False,
        )

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        request = {
            "model": self._name,
            "max_tokens": REPLY_TOKENS,
            "system": system,
            "messages": [{"role": "user", "content": prompt}],
            **self._answer_format(dict(schema)),
        }
        try:
            response = self._client.post("/v1/messages", body=request, cast_to=httpx2.Response)
        except anthropic.APITimeoutError:
            raise self._connection.timed_out() from None
        except anthropic.APIConnectionError as error:
            raise self._connection.unreachable(error) from None
        except anthropic.APIStatusError as error:
            about_format = objects_to(error.response, "output_config", "format", "schema")
            if not (about_format and self._has_structured_output):
                raise self._connection.refused(error.response) from None
        else:
            return from_message(body_of(response), system + prompt)
        self._has_structured_output = False
        return self.ask(system, prompt, schema)

    def close(self) -> None:
        self._client.close()

    def _answer_format(self, schema: dict[str, Any]) -> dict[str, Any]:
        if self._has_structured_output:
            # This moves the limits that the API refuses, such as maxLength, into descriptions.
            accepted = anthropic.transform_schema(schema)
            return {"output_config": {"format": {"type": "json_schema", "schema": accepted}}}
        tool = {"name": "answer", "description": "Give your answer.", "input_schema": schema}
        return {"tools": [tool], "tool_choice": {"type": "tool", "name": tool["name"]}}
