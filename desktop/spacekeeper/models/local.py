"""A GGUF language model, run in this process by llama.cpp."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacekeeper.models.base import ModelError, Reply
from spacekeeper.models.downloads import HubFile
from spacekeeper.models.replies import from_completion

# Apache-2.0, multilingual, and small enough for a laptop with 8 GB.
DEFAULT_MODEL = HubFile("unsloth/Qwen3.5-4B-GGUF", "Qwen3.5-4B-Q4_K_M.gguf", 2_740_000_000)
DEFAULT_MODEL_NAME = "Qwen3.5 4B"

CONTEXT_TOKENS = 16_384
REPLY_TOKENS = 2_048
# Leaves room for the instructions and the reply even at 1.5 tokens a character.
PART_SIZE = 8_000
SILENT = -1


def check_gguf(path: Path) -> None:
    if not path.is_file():
        raise ModelError("model_not_found", f"There is no model file at {path}.")
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ModelError("bad_model_file", f"{path} cannot be read: {error.strerror}.") from error
    if magic != b"GGUF":
        raise ModelError("bad_model_file", f"{path.name} is not a model in the GGUF format.")


class LocalModel:
    part_size = PART_SIZE

    def __init__(self, path: Path) -> None:
        check_gguf(path)
        self._path = path
        self._server: Any = None

    @property
    def address(self) -> str:
        """The loopback port that the runtime always opens. Nobody has its key."""
        return str(self._loaded().listening_address)

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        request = {
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": prompt},
            ],
            "temperature": 0,
            "max_tokens": REPLY_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": {"schema": dict(schema)}},
            # On a CPU, thinking first would take minutes and use up the reply.
            "chat_template_kwargs": {"enable_thinking": False},
        }
        try:
            body = self._loaded().handle_chat_completions(request)
        except (RuntimeError, ValueError) as error:
            raise self._failed(error) from error
        if "choices" not in body:
            raise self._failed(body.get("error", body).get("message"))
        return from_completion(body, system + prompt)

    def close(self) -> None:
        self._server = None  # The runtime stops with its last reference.

    def _failed(self, cause: object) -> ModelError:
        return ModelError(
            "model_failed", f"{self._path.name} failed ({cause}). Choose another model."
        )

    def _loaded(self) -> Any:
        if self._server is None:
            self._server = _start(self._path)
        return self._server


def _start(path: Path) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = 1
    params.cache_ram_mib = 0  # Else it keeps gigabytes of earlier prompts.
    params.verbosity = SILENT
    params.ui = False
    # Without a key, any program or web page on this computer could use the port.
    params.api_keys = [secrets.token_hex()]
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(
            "bad_model_file",
            f"{path.name} could not be loaded. It may be incomplete, too large for this "
            "computer's memory, or of a kind that this version cannot run.",
        ) from error
