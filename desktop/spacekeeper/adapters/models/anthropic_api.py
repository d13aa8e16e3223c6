"""Anthropic's Messages API."""

import os
import re
from collections.abc import Mapping
from typing import Any

from spacekeeper.adapters.models.base import ModelChoice, ModelError, Reply
from spacekeeper.adapters.models.connection import ModelConnection, body_of, objects_to
from spacekeeper.adapters.models.replies import from_message

PART_SIZE = 40_000
REPLY_TOKENS = 8_192
SECONDS = 180
API_VERSION = "2023-06-01"
WORKSPACE_HEADER, WORKSPACE_VARIABLE = "anthropic-workspace-id", "ANTHROPIC_WORKSPACE_ID"
# Structured output refuses a schema that has one of these.
_LIMITS = ("maxLength", "minLength", "maxItems", "minItems", "maximum", "minimum")


class AnthropicModel:
    part_size = PART_SIZE

    def __init__(self, choice: ModelChoice, key: str | None, timeout: float = SECONDS) -> None:
        self._name = choice.name
        self._has_structured_output = True
        self._headers = {"anthropic-version": API_VERSION} | ({"x-api-key": key} if key else {})
        self._connection = ModelConnection(choice, key, timeout)

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        while True:
            request = {
                "model": self._name,
                "max_tokens": REPLY_TOKENS,
                "system": system,
                "messages": [{"role": "user", "content": prompt}],
                **self._answer_format(schema),
            }
            response = self._connection.post("/v1/messages", request, self._headers)
            if response.is_success:
                return from_message(body_of(response), system + prompt)
            if objects_to(response, WORKSPACE_HEADER):
                self._name_workspace()
            elif self._has_structured_output and objects_to(
                response, "output_config", "format", "schema"
            ):
                self._has_structured_output = False
            else:
                raise self._connection.failure(response)

    def close(self) -> None:
        self._connection.close()

    def _name_workspace(self) -> None:
        """Only on demand: the variable may be meant for another key than ours."""
        workspace = os.environ.get(WORKSPACE_VARIABLE, "").strip()
        if WORKSPACE_HEADER in self._headers or not re.fullmatch(r"[\w-]+", workspace, re.ASCII):
            raise ModelError(
                "bad_key",
                "This key is not tied to one workspace. Save a key that is, or set "
                f"{WORKSPACE_VARIABLE} to a workspace's id from the Claude Console.",
            )
        self._headers[WORKSPACE_HEADER] = workspace

    def _answer_format(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        if self._has_structured_output:
            accepted = _with_limits_in_words(schema)
            return {"output_config": {"format": {"type": "json_schema", "schema": accepted}}}
        tool = {"name": "answer", "description": "Give your answer.", "input_schema": dict(schema)}
        return {"tools": [tool], "tool_choice": {"type": "tool", "name": tool["name"]}}


def _with_limits_in_words(schema: Mapping[str, Any]) -> dict[str, Any]:
    accepted = {key: value for key, value in schema.items() if key not in _LIMITS}
    if limits := ", ".join(f"{key}: {schema[key]}" for key in _LIMITS if key in schema):
        accepted["description"] = f"{schema.get('description', '')} ({limits})".lstrip()
    if "items" in schema:
        accepted["items"] = _with_limits_in_words(schema["items"])
    if "properties" in schema:
        properties = schema["properties"].items()
        accepted["properties"] = {key: _with_limits_in_words(inner) for key, inner in properties}
        accepted["additionalProperties"] = False
    return accepted
