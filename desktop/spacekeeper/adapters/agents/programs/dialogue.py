"""Talking with a program in JSON lines, while a person decides its requests or stops it."""

import json
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from spacekeeper.adapters.agents.assignment import Ending, Reporter, Request, ToolCall
from spacekeeper.adapters.agents.programs.wording import headline
from spacekeeper.adapters.transcripts.records import Record
from spacekeeper.base.system.process import POLITE_SECONDS, Process
from spacekeeper.base.text.codec import decode

GREETING_SECONDS = 90
LONGEST_LINE_MB = 64
# Wrappers print banners and warnings. Past this many in a row, it is no protocol.
MOST_STRAY_LINES = 1_000
_KEPT_OF_A_STRAY_LINE = 4_096


class CutShortError(Exception):
    """The job is over, though the program has not finished its turn."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending.error)
        self.ending = ending


class Dialogue:
    def __init__(self, title: str, process: Process, reporter: Reporter) -> None:
        self.title = title
        self.reporter = reporter
        # How to ask it to stop. Until there is a way, Stop does not wait.
        self.interrupt: Callable[[], object] | None = None
        self._process = process
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._stray: list[bytes] = []
        self._greeting_deadline = time.monotonic() + GREETING_SECONDS
        self._stop_deadline = math.inf
        self._held: dict[str, tuple[Future[bool], Callable[[bool], Record]]] = {}
        self._speaking: str | None = None

    @property
    def is_stopping(self) -> bool:
        return self._stop_deadline < math.inf

    def send(self, message: Record) -> None:
        self._process.write(json.dumps(message).encode() + b"\n")

    def receive(self) -> Record:
        while (message := self.poll()) is None:
            pass
        return message

    def poll(self) -> Record | None:
        """The next message, if one comes within a tick."""
        self._heed_person()
        if time.monotonic() > self._greeting_deadline:
            raise self.nonsense(f"it did not answer within {GREETING_SECONDS} seconds")
        if not self._lines:
            self._read()
        return self._parse(self._lines.popleft()) if self._lines else None

    def say(self, message_id: str, text: str) -> None:
        if text:
            is_next = self._speaking not in (None, message_id)
            self._speaking = message_id
            self.reporter.says("\n\n" + text if is_next else text)

    def call(self, call: ToolCall) -> None:
        self._speaking = None
        self.reporter.calls(call)

    def hold(self, key: object, request: Request, answer: Callable[[bool], Record]) -> None:
        """Send `answer(is_approved)` once a person has decided."""
        if not self.is_stopping:
            self.withdraw(key)
            self._held[repr(key)] = self.reporter.asks(request), answer

    def withdraw(self, key: object) -> None:
        if held := self._held.pop(repr(key), None):
            held[0].cancel()

    def withdraw_all(self) -> None:
        while self._held:
            self._held.popitem()[1][0].cancel()

    def failure(self, error: str) -> CutShortError:
        return CutShortError(Ending("stopped") if self.is_stopping else Ending("failed", error))

    def nonsense(self, cause: str) -> CutShortError:
        said = decode(self._stray[0]) if self._stray else self._process.last_errors
        return self.failure(
            f"{self.title} does not speak the expected protocol: {cause}. "
            "Check how it is started, and that it is up to date."
            + (f" It said: {headline(said)}" if said else "")
        )

    def _heed_person(self) -> None:
        if self.reporter.must_stop and not self.is_stopping:
            self._stop_deadline = time.monotonic() + (POLITE_SECONDS if self.interrupt else 0)
            self.withdraw_all()
            if self.interrupt:
                self.interrupt()
        if time.monotonic() >= self._stop_deadline:
            raise CutShortError(Ending("stopped"))
        for key, (decision, answer) in list(self._held.items()):
            if decision.done():
                del self._held[key]
                self.send(answer(not decision.cancelled() and decision.result()))

    def _read(self) -> None:
        chunk = self._process.read()
        if chunk is None and not self._unfinished:
            self._process.end()
            if self._stray and not self._process.exit_code:
                raise self.nonsense("it printed other text, and ended")
            raise self.failure(self._process.explain_exit(f"Before it had finished, {self.title}"))
        self._unfinished += b"\n" if chunk is None else chunk
        if chunk is None or b"\n" in chunk:
            *lines, rest = bytes(self._unfinished).split(b"\n")
            self._lines.extend(line for line in lines if line.strip())
            self._unfinished = bytearray(rest)
        elif len(self._unfinished) > LONGEST_LINE_MB * 1_000_000:
            raise self.nonsense(f"one message is over {LONGEST_LINE_MB} MB")

    def _parse(self, line: bytes) -> Record | None:
        try:
            message = json.loads(decode(line))
        except (ValueError, RecursionError):
            message = None
        if isinstance(message, dict) and not {"type", "id", "method"}.isdisjoint(message):
            self._greeting_deadline = math.inf
            self._stray.clear()
            return message
        self._stray.append(line[:_KEPT_OF_A_STRAY_LINE])
        if len(self._stray) > MOST_STRAY_LINES:
            raise self.nonsense("it keeps printing other text")
        return None


def converse(
    title: str, process: Process, reporter: Reporter, talk: Callable[[Dialogue], Ending]
) -> Ending:
    """Let `talk` lead the dialogue. However it goes, no process or open request is left."""
    dialogue = Dialogue(title, process, reporter)
    with process:
        try:
            ending = talk(dialogue)
        except CutShortError as cut:
            return cut.ending
        finally:
            dialogue.withdraw_all()
        process.end(POLITE_SECONDS)  # It saves its conversation on the way out.
    if dialogue.is_stopping:
        return Ending("stopped", tokens=ending.tokens)
    return ending
