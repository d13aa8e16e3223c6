"""What every background model has in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from spacekeeper.base.errors import SpaceError

# Called with (bytes done, bytes in all). It cancels a download by raising.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class ModelChoice:
    """The background model as `space.toml` names it. It never holds a key."""

    kind: str
    url: str = ""
    name: str = ""
    file: str = ""  # A GGUF file; empty for the default local model.


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int


class ModelError(SpaceError):
    """A failed request. `retryable` says whether asking again can help."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        retryable: bool = False,
        retry_after: float | None = None,
        tokens: int = 0,
    ) -> None:
        super().__init__(code, message)
        self.retryable = retryable
        self.retry_after = retry_after
        self.tokens = tokens  # Spent on the request although it failed.

    def reworded(self, message: str) -> "ModelError":
        return ModelError(
            self.code,
            message,
            retryable=self.retryable,
            retry_after=self.retry_after,
            tokens=self.tokens,
        )


class LanguageModel(Protocol):
    @property
    def part_size(self) -> int:
        """How many characters of transcript fit one request, in any script."""

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        """Make one attempt to get JSON of this schema. Only `Asker` calls it."""

    def close(self) -> None: ...
