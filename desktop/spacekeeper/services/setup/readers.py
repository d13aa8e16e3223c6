"""The models on this machine that could read jobs, and what reading would cost."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.adapters.models.addresses import is_loopback
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.catalog import describe
from spacekeeper.adapters.models.discovery import find_local_servers
from spacekeeper.adapters.models.kinds import KINDS, OWN_AGENTS
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError
from spacekeeper.services.learning.earlier import characters_in, tokens_for

_SAMPLED, _SAMPLED_BYTES = 12, 15_000_000
_MAKERS = {"claude-code": "Anthropic", "codex": "OpenAI"}
_STAYS = "Nothing leaves this computer."


@dataclass(frozen=True)
class Reader:
    choice: ModelChoice
    title: str
    goes_to: str  # Where the text goes, and who pays.
    is_free: bool = False  # It counts no tokens.


def readers(in_use: ModelChoice | None = None) -> tuple[Reader, ...]:
    """The space's own, the person's agents, local servers, then the built-in one."""
    found = _on_this_machine()
    if not in_use:
        return found
    own = next((each for each in found if each.choice == in_use), None) or _described(in_use)
    return own, *(each for each in found if each is not own)


def _described(choice: ModelChoice) -> Reader:
    title = describe(choice)
    if choice.kind == "local" or (choice.kind == "openai" and is_loopback(choice.url)):
        return Reader(choice, title, _STAYS)
    return Reader(choice, title, f"Jobs go to {title}, with secrets masked, at your cost.")


def _on_this_machine() -> tuple[Reader, ...]:
    sent = "Jobs go to {} through your own login, with secrets masked, and count against your plan."
    own = [
        Reader(ModelChoice(kind), KINDS[kind].title, sent.format(_MAKERS.get(kind, "its maker")))
        for kind in OWN_AGENTS
        if is_installed(PROGRAMS[kind])
    ]
    local = [
        Reader(ModelChoice("openai", server.url, name), f"{name} ({server.program})", _STAYS)
        for server in find_local_servers()
        for name in server.models
    ]
    basic = f"{_STAYS} It downloads 23 MB, and finds repeated failures but little else."
    return (*own, *local, Reader(ModelChoice("builtin"), "Built in", basic, is_free=True))


def tokens_to_read(jobs: Sequence[EarlierJob]) -> int:
    """For one of these jobs, on average. A few are read through, spread over all sizes."""
    by_size, size = sorted(jobs, key=lambda job: job.size), 0
    tokens: list[int] = []
    for job in by_size[:: max(len(by_size) // _SAMPLED, 1)]:
        if size + job.size > _SAMPLED_BYTES and tokens:
            break
        with suppress(SpaceError):
            tokens.append(tokens_for(sum(characters_in(open_transcript(job.path, job.session)))))
            size += job.size
    return sum(tokens) // max(len(tokens), 1)
