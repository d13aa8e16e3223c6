"""Taking down what a program reports, from whichever thread, with secrets masked."""

import re
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field

from spacekeeper.adapters.agents.assignment import Request, ToolCall
from spacekeeper.base.text.lines import shorten
from spacekeeper.services.runner.progress import JobStep

_LONGEST_OUTPUT = 20_000
_LONGEST_TITLE = 300
# While a message grows, only this much of its end is masked and shown.
_LONGEST_SHOWN = 50_000
_UNFINISHED_WORD = re.compile(r"[!-~]{0,4096}\Z")


@dataclass
class _Entry:
    pieces: list[str] = field(default_factory=list)
    call: ToolCall | None = None
    masked: JobStep | None = None


class Recorder:
    def __init__(self, mask: Callable[[str], str], secrets: Collection[str]) -> None:
        self.must_stop = False
        self.session = ""
        self._mask = mask
        self._secrets = secrets
        self._entries: list[_Entry] = []
        self._calls: dict[str, _Entry] = {}
        self._requests: list[tuple[Request, Future[bool]]] = []
        self._has_news = False
        self._mutex = threading.Lock()

    def resumes_as(self, session: str) -> None:
        self.session = session

    def says(self, text: str) -> None:
        with self._mutex:
            if not self._entries or self._entries[-1].call:
                self._entries.append(_Entry())
            self._entries[-1].pieces.append(text)
            self._has_news = True

    def calls(self, call: ToolCall) -> None:
        with self._mutex:
            if call.id not in self._calls:
                self._entries.append(self._calls.setdefault(call.id, _Entry()))
            entry = self._calls[call.id]
            entry.call, entry.masked = call, None
            self._has_news = True

    def asks(self, request: Request) -> Future[bool]:
        with self._mutex:
            self._requests.append((request, answer := Future[bool]()))
        return answer

    def take_requests(self) -> list[tuple[Request, Future[bool]]]:
        with self._mutex:
            requests, self._requests = self._requests, []
        return requests

    def news(self) -> tuple[JobStep, ...] | None:
        """The steps so far, if they have changed."""
        with self._mutex:
            if not self._has_news:
                return None
            self._has_news = False
            growing = self._entries[-1] if not self._entries[-1].call else None
            finished = tuple(self._step(e) for e in self._entries if e is not growing)
            text = "".join(growing.pieces) if growing else ""
        return (*finished, JobStep(self._beginning(text))) if growing else finished

    def steps(self) -> tuple[JobStep, ...]:
        """All of them, once the program has ended."""
        return tuple(map(self._step, self._entries))

    def _step(self, entry: _Entry) -> JobStep:
        if entry.masked is None:
            if call := entry.call:
                # Masked first, as a secret that is cut in two is no longer found.
                title, output = (
                    shorten(self._mask(call.title), _LONGEST_TITLE),
                    self._mask(call.output),
                )
                if len(output) > _LONGEST_OUTPUT:
                    half = _LONGEST_OUTPUT // 2
                    output = f"{output[:half]}\n[… left out …]\n{output[-half:]}"
                files = tuple(map(self._mask, call.files))
                entry.masked = JobStep(
                    output, title or "Tool", call.state, files, self._mask(call.command)
                )
            else:
                entry.masked = JobStep(self._mask("".join(entry.pieces)))
        return entry.masked

    def _beginning(self, text: str) -> str:
        """Without an end that the next piece could complete to a secret."""
        unfinished = _UNFINISHED_WORD.search(text, max(0, len(text) - 4096))
        end = unfinished.start() if unfinished else len(text)
        for secret in self._secrets:
            starts = range(max(0, len(text) - len(secret) + 1), end)
            end = next((start for start in starts if secret.startswith(text[start:])), end)
        if end <= _LONGEST_SHOWN:
            return self._mask(text[:end])
        return (
            "…" + self._mask(text[max(0, end - 2 * _LONGEST_SHOWN) : end])[-_LONGEST_SHOWN // 2 :]
        )
