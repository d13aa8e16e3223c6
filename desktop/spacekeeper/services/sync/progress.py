"""How a sync says where it is, and is told to stop."""

import time
from collections.abc import Callable
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError


class ProgressStep(NamedTuple):
    doing: str
    done: int = 0
    total: int = 0  # Zero where it is not known.


class Progress:
    def __init__(
        self,
        show: Callable[[ProgressStep], object] | None = None,
        is_cancelled: Callable[[], bool] = lambda: False,
        patience: float | None = None,
    ) -> None:
        """`patience` is the most seconds to wait for a silent remote, or for another sync."""
        self._show = show
        self._is_cancelled = is_cancelled
        self._patience = patience
        self._step, self._since = ProgressStep(""), time.monotonic()

    def at(self, doing: str, done: int = 0, total: int = 0) -> None:
        if self._is_cancelled():
            raise SpaceError("cancelled", "Cancelled. Nothing was lost.")
        if (step := ProgressStep(doing, done, total)) != self._step:
            self._step, self._since = step, time.monotonic()
        if self._show:
            self._show(step)

    def waiting(self, doing: str, done: int = 0, total: int = 0) -> None:
        self.at(doing, done, total)
        if self._patience is not None and time.monotonic() - self._since > self._patience:
            raise SpaceError("timeout", f"There was no answer within {self._patience:g} seconds.")
