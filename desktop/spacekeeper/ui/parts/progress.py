"""Long work with a progress bar and Cancel."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.progress import Progress, ProgressStep
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.session.tasks import Tasks
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import column, row

Result = TypeVar("Result")
_SECONDS_BETWEEN_STEPS = 0.05


class ProgressRow(QWidget):
    """Hidden while nothing runs."""

    _stepped = Signal(object)

    def __init__(self, session: Session | None = None) -> None:
        super().__init__()
        if session:
            session.stopping.connect(self.cancel)
        self.is_busy = False
        self._cancelled, self._last_step = threading.Event(), ("", 0.0)
        self._doing, self.bar = ElidedLabel("", "meta"), QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        cancel = Button("Cancel", run=self.cancel)
        row((column(self._doing, self.bar, gap=6), 1), cancel, gap=16, on=self)
        self._stepped.connect(self._show_step, Qt.ConnectionType.QueuedConnection)
        self.hide()

    def begin(self, doing: str = "Starting") -> Progress:
        self.is_busy = True
        self._cancelled.clear()
        self._show_step(ProgressStep(doing))
        self.show()
        return Progress(self.report, self.is_cancelled)

    def end(self) -> None:
        self.is_busy = False
        self.hide()

    def run(
        self,
        tasks: Tasks,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[SpaceError], object],
        doing: str = "Starting",
    ) -> None:
        """Unless something is running already."""

        def finish(result: Result) -> None:
            self.end()
            done(result)

        def fail(error: SpaceError) -> None:
            self.end()
            failed(error)

        if not self.is_busy:
            progress = self.begin(doing)
            tasks.run("slow", self, lambda: work(progress), finish, fail)

    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def report(self, step: ProgressStep) -> None:
        now, (doing, then) = time.monotonic(), self._last_step
        if step.doing != doing or now > then + _SECONDS_BETWEEN_STEPS:
            self._last_step = (step.doing, now)
            self._stepped.emit(step)

    def _show_step(self, step: ProgressStep) -> None:
        self._doing.setText(f"{step.doing}…")
        self.bar.setRange(0, step.total)
        self.bar.setValue(step.done)
