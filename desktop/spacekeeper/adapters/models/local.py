"""A GGUF language model, run on this computer by llama.cpp."""

import json
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacekeeper.adapters.models.base import ModelError, Reply
from spacekeeper.adapters.models.downloads import HubFile
from spacekeeper.adapters.models.replies import from_completion
from spacekeeper.base.program import module_command
from spacekeeper.base.system.process import Process

# Apache-2.0, multilingual, and small enough for a laptop with 8 GB.
DEFAULT_MODEL = HubFile(
    "unsloth/Qwen3.5-4B-GGUF",
    "Qwen3.5-4B-Q4_K_M.gguf",
    2_740_000_000,
    revision="e87f176479d0855a907a41277aca2f8ee7a09523",
)
DEFAULT_MODEL_NAME = "Qwen3.5 4B"

REPLY_TOKENS = 2_048
# Leaves room for the instructions and the reply even at 1.5 tokens a character.
PART_SIZE = 8_000
SECONDS = 1_200
RUNTIME = module_command("spacekeeper.adapters.models.llama_runtime")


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

    def __init__(self, path: Path, timeout: float = SECONDS) -> None:
        check_gguf(path)
        self._path = path
        self._timeout = timeout
        self._runtime: Process | None = None
        self.address = ""  # The runtime's locked port, once the first request has started it.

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
        body = self._exchange(self._runtime or self._start(), json.dumps(request) + "\n")
        if body is None:
            raise ModelError(
                "unavailable",
                f"{self._path.name} stopped while it worked. The computer may be out of memory: "
                "close other programs, or choose a smaller model.",
                retryable=True,
            )
        if "choices" not in body:
            cause = body.get("error", body).get("message")
            raise ModelError(
                "model_failed", f"{self._path.name} failed ({cause}). Choose another model."
            )
        return from_completion(body, system + prompt)

    def close(self) -> None:
        """Free the model's memory. From another thread, this also ends a request."""
        runtime, self._runtime = self._runtime, None
        if runtime:
            runtime.end()

    def _start(self) -> Process:
        model = self._path.absolute()
        self._runtime = runtime = Process([*RUNTIME, str(model)], model.parent, os.environ)
        greeting = self._exchange(runtime, "")
        if greeting is None:
            raise ModelError(
                "bad_model_file",
                f"{self._path.name} could not be loaded. It may be incomplete, too large for "
                "this computer's memory, or of a kind that this version cannot run.",
            )
        self.address = greeting["address"]
        return runtime

    def _exchange(self, runtime: Process, line: str) -> Any:
        """The runtime's next answer, or None if it has died."""
        answer, deadline = bytearray(), time.monotonic() + self._timeout
        runtime.write(line.encode())
        while (chunk := runtime.read()) is not None:
            answer += chunk
            if answer.endswith(b"\n"):
                return json.loads(answer)
            if time.monotonic() > deadline:
                self.close()
                message = f"{self._path.name} did not answer in time. Choose a smaller model."
                raise ModelError("timeout", message, retryable=True)
        if self._runtime is not runtime:
            raise ModelError("model_failed", "The model was stopped.", retryable=True)
        self.close()
        return None
