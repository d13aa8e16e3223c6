"""An agent's or a model's program as a running process, with pipes that never block the caller."""

import io
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import NO_CONSOLE, module_command
from spacekeeper.base.system.descendants import Descendants
from spacekeeper.base.text.codec import decode

GUARDIAN = module_command("spacekeeper.base.system.guardian")
TICK_SECONDS = 0.05
# How long a program gets to wind up, after an interruption or the end of its input.
POLITE_SECONDS = 2.0

_CHUNK = 65_536
_KEPT_ERROR_BYTES = 16_384
_SHOWN_ERROR_LINES = 12
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Process:
    """Leaving the `with` block ends it and all its descendants."""

    def __init__(
        self, command: str | Sequence[str], folder: Path, environment: Mapping[str, str]
    ) -> None:
        """A string is a command line for the person's shell."""
        if not folder.is_dir():
            raise SpaceError("not_found", f"The folder to work in, {folder}, does not exist.")
        words = ["--shell", command] if isinstance(command, str) else ["--program", *command]
        try:
            self._guardian = subprocess.Popen(
                [*GUARDIAN, str(os.getpid()), folder, *words],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
                start_new_session=True,
                creationflags=NO_CONSOLE,
            )
        except (OSError, ValueError) as error:
            raise SpaceError("cannot_start", f"The agent could not be started: {error}") from error
        self._descendants = Descendants(self._guardian.pid)
        self._next_look = 0.0
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._output: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._errors = b""
        self._is_closed = False
        self._pumps = [
            threading.Thread(target=pump, args=(cast(io.FileIO, pipe),), daemon=True)
            for pump, pipe in [
                (self._feed, self._guardian.stdin),
                (self._collect_output, self._guardian.stdout),
                (self._collect_errors, self._guardian.stderr),
            ]
        ]
        for pump in self._pumps:
            pump.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    @property
    def exit_code(self) -> int | None:
        return self._guardian.poll()

    @property
    def last_errors(self) -> str:
        """The end of its standard error, in whole lines: a cut one could hold half a secret."""
        lines = _TERMINAL_CODE.sub("", decode(self._errors)).splitlines()
        if len(self._errors) == _KEPT_ERROR_BYTES:
            del lines[0]
        return "\n".join([line for line in lines if line.strip()][-_SHOWN_ERROR_LINES:])

    def has_complained_of(self, words: str) -> bool:
        return words.encode() in self._errors

    def explain_exit(self, title: str) -> str:
        """Call it after `end`, when all that it wrote has arrived."""
        said = f":\n{self.last_errors}" if self.last_errors else ", and gave no reason."
        return f"{title} ended with exit code {self.exit_code}{said}"

    def write(self, data: bytes) -> None:
        self._input.put(data)

    def close_input(self) -> None:
        self._input.put(None)

    def read(self) -> bytes | None:
        """The next output, which is empty if none came for a tick, and None once it has ended."""
        if time.monotonic() >= self._next_look:  # In case the guardian itself is killed.
            self._descendants.look()
            self._next_look = time.monotonic() + 1
        has_exited = self.exit_code is not None
        if has_exited:
            self._descendants.end()
        try:
            chunk = self._output.get(timeout=1 if has_exited else TICK_SECONDS)
        except queue.Empty:
            return None if has_exited else b""
        if not chunk:
            self._wait(POLITE_SECONDS)  # The pipe closes a moment before the exit code is there.
        return chunk or None

    def interrupt(self) -> None:
        """As Ctrl+C would. Windows has no such signal for a program without a console."""
        if sys.platform != "win32":
            self._guardian.send_signal(signal.SIGINT)

    def end(self, patience: float = 0) -> None:
        """Close its input, wait that long for it to leave, then end what is left."""
        if self._is_closed:
            return
        self._is_closed = True
        self.close_input()
        self._wait(patience)
        self._descendants.end()
        if self.exit_code is None:
            self._guardian.terminate()  # It may not have started the program yet.
            self._wait(2 * POLITE_SECONDS)
            self._descendants.end()
            self._guardian.kill()
        self._guardian.wait()
        for pump in self._pumps:
            pump.join(1)

    def _wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._guardian.wait(seconds)

    def _feed(self, pipe: io.FileIO) -> None:
        with suppress(OSError), pipe:  # A program need not read its input.
            while (data := self._input.get()) is not None:
                rest = memoryview(data)
                while rest:
                    rest = rest[pipe.write(rest) :]

    def _collect_output(self, pipe: io.FileIO) -> None:
        with pipe:
            while chunk := pipe.read(_CHUNK):
                self._offer(chunk)
        self._offer(b"")

    def _offer(self, chunk: bytes) -> None:
        while not self._is_closed:
            with suppress(queue.Full):
                self._output.put(chunk, timeout=TICK_SECONDS)
                break

    def _collect_errors(self, pipe: io.FileIO) -> None:
        with pipe:
            while chunk := pipe.read(_CHUNK):
                self._errors = (self._errors + chunk)[-_KEPT_ERROR_BYTES:]
