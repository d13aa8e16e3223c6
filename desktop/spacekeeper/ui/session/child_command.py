"""Running one of our own commands in a process of its own.

Models run this way: loading one holds Python's lock for up to a second, takes memory that a
thread would never give back, and can crash.
"""

import json
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, Signal

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import PROGRAM
from spacekeeper.base.text.codec import decode


class ChildCommand(QObject):
    answered = Signal(object)  # The command's JSON.
    failed = Signal(object)

    def __init__(self, parent: QObject, space: Path, *words: str) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.setProgram(PROGRAM[0])
        self._process.setArguments([*PROGRAM[1:], *words, f"--space={space}", "--json"])
        self._process.setStandardInputFile(QProcess.nullDevice())
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._fail_to_start)

    def is_running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self) -> None:
        if not self.is_running():
            self._process.start()

    def stop(self) -> None:
        """Killing is safe at any point: the queue and the write path both outlive a crash."""
        self.blockSignals(True)
        self._process.kill()
        self._process.waitForFinished(1000)
        self.blockSignals(False)

    def _finish(self, exit_code: int) -> None:
        try:
            answer = json.loads(bytes(self._process.readAllStandardOutput().data()))
        except ValueError:
            said = decode(bytes(self._process.readAllStandardError().data()))
            cause = said.strip().rpartition("\n")[2] or f"exit code {exit_code}"
            self.failed.emit(SpaceError("crashed", f"The background model stopped: {cause}"))
            return
        if "error" in answer:
            self.failed.emit(SpaceError(**answer["error"]))
        else:
            self.answered.emit(answer)

    def _fail_to_start(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.failed.emit(SpaceError("crashed", self._process.errorString()))
