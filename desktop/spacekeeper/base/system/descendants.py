"""A process's descendants, remembered so that they can be ended after their parents are gone."""

import time
from collections.abc import Callable
from contextlib import suppress

import psutil

GRACE_SECONDS = 1.5


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


class Descendants:
    def __init__(self, pid: int) -> None:
        self._root = psutil.Process(pid)
        self._known: set[psutil.Process] = set()

    def look(self) -> set[psutil.Process]:
        """Those that are alive now."""
        found: set[psutil.Process] = set()
        for process in (self._root, *self._known):
            if process not in found:
                with suppress(psutil.Error):
                    found.update(process.children(recursive=True))
        self._known = set(filter(is_alive, found | self._known))
        return self._known

    def end(self) -> None:
        """Ask each to end, then kill the rest."""
        self._signal_until_gone(psutil.Process.terminate)
        self._signal_until_gone(psutil.Process.kill)

    def _signal_until_gone(self, send: Callable[[psutil.Process], None]) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        told: set[psutil.Process] = set()
        while (alive := self.look()) and time.monotonic() < deadline:
            for process in alive - told:
                with suppress(psutil.Error):
                    send(process)
            told |= alive
            time.sleep(0.02)
