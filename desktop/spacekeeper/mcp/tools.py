"""How a tool is declared, what it is given, and the arguments that several share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Concatenate

from pydantic import AfterValidator, Field

from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome

_MOST_RESULTS = 50

Query = Annotated[str, Field(description="Words, or a question")]
Limit = Annotated[
    int,
    Field(ge=1, description=f"The most results to return; at most {_MOST_RESULTS} come"),
    AfterValidator(lambda limit: min(limit, _MOST_RESULTS)),
]
StartLine = Annotated[int, Field(ge=1, description="The first line to return")]


@dataclass(frozen=True)
class Written:
    receipt: str
    status: str
    id: str
    message: str
    warnings: list[str]


@dataclass(frozen=True)
class Call:
    """One call of a tool: the space as it is now, and the call's place in the server's session."""

    space: Space
    session: str
    number: int

    def receipt(self, paths: Iterable[str] = (), how: str = "fetched") -> str:
        """Note what this call hands out. Put what it returns first in the result."""
        return self.space.past_jobs.note_call(self.session, self.number, how, paths)

    def written(self, outcome: Outcome) -> Written:
        if outcome.status == "proposed":
            message = "It waits for a person's review, and has no effect until then."
            self.space.past_jobs.note_proposal(
                self.session, self.number, self.space.inbox.get(outcome.id)
            )
        else:
            message = "It is in effect." if outcome.revision else "Nothing needed changing."
        return Written(self.receipt(), outcome.status, outcome.id, message, [*outcome.warnings])


Handler = Callable[Concatenate[Call, ...], object]


@dataclass(frozen=True)
class Tool:
    """A handler, whose name, docstring and types are what agents are told of it."""

    run: Handler
    is_read_only: bool


class Tools(list[Tool]):
    """A module's tools, and whether a space has a use for them."""

    def __init__(self, are_used: Callable[[Space], object] = lambda _space: True) -> None:
        super().__init__()
        self.are_used = are_used

    def reads(self, run: Handler) -> None:
        self.append(Tool(run, is_read_only=True))

    def writes(self, run: Handler) -> None:
        self.append(Tool(run, is_read_only=False))
