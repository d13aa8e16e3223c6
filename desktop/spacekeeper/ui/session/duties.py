"""The window as a host of the supervisor's duties: its one timer, and what it does when told."""

import threading
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.supervisor.duty import DueJob, ModelWork, Notice, Order
from spacekeeper.services.supervisor.timetable import Slot, timetable
from spacekeeper.space import Space
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.running_jobs import RunningJobs
from spacekeeper.ui.session.tasks import Lane, Tasks

_LONGEST_SLEEP = 3600


class Duties(QObject):
    """Runs each duty when it is due, and never twice at once. Duties are named as in the table."""

    said = Signal(str, object)
    warned = Signal(str)
    notified = Signal(str)
    model_ended = Signal()
    ran = Signal(str)

    def __init__(self, space: Space, tasks: Tasks, running: RunningJobs, parent: QObject) -> None:
        super().__init__(parent)
        self._space, self._tasks, self._running = space, tasks, running
        self._slots: dict[str, Slot] = {}
        self._begun: set[str] = set()
        self._held: dict[QObject, str] = {}
        self._children: dict[str, ChildCommand] = {}
        self._failures_shown: set[str] = set()
        self._stopped = threading.Event()
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.run_due)

    def start(self) -> None:
        self._slots = timetable(self._space.supervisor.duties("window"))
        self.note_change()  # For whatever has changed since the space was opened.

    def run_due(self) -> None:
        for slot in self._free_slots():
            if not slot.seconds_left():
                self._begin(slot)
        seconds = min([_LONGEST_SLEEP, *(slot.seconds_left() for slot in self._free_slots())])
        self._timer.start(int(seconds * 1000) + 1)

    def note_change(self) -> None:
        for slot in self._slots.values():
            slot.note_change()
        self.run_due()

    def try_again(self, name: str) -> None:
        """After what stood in its way may have been mended."""
        if name in self._slots:
            self._slots[name].try_again()
            self.run_due()

    def hold(self, name: str, holder: QObject) -> None:
        """It does not run until each that holds it has let go."""
        self._held[holder] = name
        self._end_child(name)

    def let_go(self, holder: QObject) -> None:
        self.try_again(self._held.pop(holder, ""))

    def start_model(self, name: str, work: ModelWork) -> None:
        if name not in self._children and name not in self._held.values():
            child = self._children[name] = ChildCommand(self, self._space.path, *work.command)
            child.answered.connect(partial(self._take_answer, name, work))
            child.failed.connect(partial(self._take_failure, name, work))
            child.start()

    def stop(self) -> None:
        self._stopped.set()
        self._slots.clear()
        for name in list(self._children):
            self._end_child(name)

    def _free_slots(self) -> list[Slot]:
        busy = {*self._begun, *self._held.values(), *self._children}
        return [slot for name, slot in self._slots.items() if name not in busy]

    def _begin(self, slot: Slot) -> None:
        slot.begin()
        self._begun.add(slot.duty.name)
        lane: Lane = "slow" if slot.duty.is_slow else "write"
        work = partial(
            self._space.supervisor.run, slot.duty, "window", slot.tried, self._stopped.is_set
        )
        carry_out = partial(self._carry_out, slot.duty.name)
        self._tasks.run(lane, self, work, carry_out, lambda error: carry_out([error]))

    def _carry_out(self, name: str, orders: list[Order]) -> None:
        for order in orders:
            if isinstance(order, DueJob):
                self._running.start(order.thread, order.run)
            elif isinstance(order, ModelWork):
                self.start_model(name, order)
            elif isinstance(order, Notice):
                self.notified.emit(order.text)
            elif order.message not in self._failures_shown:
                self._failures_shown.add(order.message)
                self._tasks.failed.emit(order)
        self._begun.remove(name)
        self.ran.emit(name)
        self.run_due()

    def _take_answer(self, name: str, work: ModelWork, answer: dict[str, Any]) -> None:
        self._end_child(name)
        self.said.emit(work.summary(answer), None)
        if warnings := answer.get("warnings"):
            self.warned.emit(" ".join(warnings))
        self.model_ended.emit()

    def _take_failure(self, name: str, work: ModelWork, error: SpaceError) -> None:
        self._end_child(name)
        if work.record_failure:
            self._tasks.run("write", self, partial(work.record_failure, self._space, error))
        else:
            self._tasks.failed.emit(error)
        self.model_ended.emit()

    def _end_child(self, name: str) -> None:
        if child := self._children.pop(name, None):
            child.stop()
            child.deleteLater()
